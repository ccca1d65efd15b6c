local plateau = require "plateau"

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
d:append(d):generate("e", "exp(x1)"):filter("e", { log_cpm = true, impute = "median", rank_normal = true })
