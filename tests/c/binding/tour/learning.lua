local plateau = require "plateau"

local d = plateau.simulate { n = 20, p = 3, signals = 1, forced = 1 }
plateau.fit(d, { latency = "z1", candidates = "x*", method = "ridge", max_genes = 1 })
plateau.fit(d, { candidates = "x*", method = "boost", trees = 1 }):predict(d)

local core = require "plateau.core"
core.sketch_rows(d:vectors { "time" }, d.size, { bits = 10, stride = 1, buckets = 4 })
