local plateau = require "plateau"

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
plateau.validate(plateau.fit(d, { latency = "z1" }), d, { bootstrap = 0 })
