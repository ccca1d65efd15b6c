local plateau = require "plateau"

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
plateau.simulate { n = 30, p = 2, signals = 1, factors = 1, margin = "counts", distribution = "gengamma" }
plateau.select(d, { latency = "z1", candidates = "x*", draws = 2, rounds = 2 })
plateau.select(d, { latency = "z1", candidates = "x*", steps = 5 })
plateau.knockoffs(d, { candidates = "x*", forced = "z1", knockoffs = "shrinkage" })
plateau.knockoffs(d, { candidates = "x*", knockoffs = "copula", groups = 0.1, copies = 2 })
plateau.select(d, { candidates = "x*", stable = true, knockoffs = "copula", groups = 0.1, draws = 1, rounds = 1 })
require("plateau.core").winsorize_wild(d:vectors { "time" }, 30, {})
