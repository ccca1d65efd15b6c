local plateau = require "plateau"

local d = plateau.simulate { n = 20, p = 3, signals = 1, forced = 1 }
plateau.fit(d, { latency = "z1", candidates = "x*", method = "ridge", max_genes = 1 })
