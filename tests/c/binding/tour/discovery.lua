-- Not through plateau.scan, which closes its genes before the calls are repeated.
local core = require "plateau.core"
local plateau = require "plateau"
local value = require "plateau.data.outcome.value"

local d = plateau.simulate({ n = 24, p = 2, signals = 1, forced = 1 }):generate("x3", "event * (x1 > 0)")
local outcome, forced = value.new { time = d.columns.time.values, event = d.columns.event.values }, d.columns.z1.values
local residuals = core.null_residuals(outcome, { predictor = forced, horizon = core.reliable_horizon(outcome) })

local genes = core.score_genes(d:vectors { "x1", "x2", "x3" }, { forced }, d.size, {})
local scores = core.scan(genes, { { residual = residuals.hazard, spread = outcome.event } }, {})[1]
core.q_values(core.combine_p({ core.two_sided(scores.z) }, 3, core.vector { 1 }))
core.gene_steps(genes)
core.gene_effects(genes, { 1, 3 }, outcome, {
  forced = { forced },
  start = core.vector { 0 },
  z = scores.z,
  patient = require("plateau.base.list").range(d.size),
  robust = true,
})

local sets = { { members = { 1, 3 }, weights = core.vector { 1, -1 } } }
core.set_scores(genes, sets, {})
core.test_sets(genes, sets, { scores.square }, { z = { scores.z } })
core.find_modules(genes, { hubs = { 1, 2 }, most = 2, fewest = 1, correlation = 0.1 })
core.leading_components(genes, 2)
