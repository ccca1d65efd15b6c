local core = require "plateau.core"
local plateau = require "plateau"

local d = plateau.simulate { n = 24, p = 3, signals = 1, forced = 1 }
d = d:generate("x4", "event * (x1 > 0)")
plateau.scan(d, { latency = "z1", candidates = "x*", cure = false, fdr = 0.9 })

local genes = core.score_genes(d:vectors { "x1", "x2", "x4" }, {}, d.size, {})
local sets = { { members = { 1, 3 }, weights = core.vector { 1, -1 } } }
local squares = core.scan(genes, { { residual = d.columns.event.values, spread = d.columns.z1.values } }, {})[1].square
core.set_scores(genes, sets, {})
core.test_sets(genes, sets, { squares }, { competitive = true })
core.find_modules(genes, { hubs = { 1, 2 }, most = 2, fewest = 1, correlation = 0.1 })
core.leading_components(genes, 2)
