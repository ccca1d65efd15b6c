local plateau = require "plateau"

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
plateau.km(d, { by = "event" })
plateau.curetest(d, { replicates = 100 })
plateau.km(d:generate("arm", "x1 > 0"), { by = "arm", rmst = true })
