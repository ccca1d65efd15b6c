-- A small simulated cohort, and a specification for each kind of model that can be saved.
local column = require "plateau.data.column"
local plateau = require "plateau"

local models = {}

function models.cohort()
  local d = plateau.simulate { n = 120, p = 4, signals = 1, block_size = 2, amplitude = 1.5, seed = 3 }
  local arms, counts = {}, {}
  for row, value in ipairs(d:column "x4") do
    arms[row], counts[row] = ({ "A", "B", 'é "C"' })[row % 3 + 1], math.floor(50 * math.exp(value))
  end
  return d:with({ "arm", "count" }, { column.texts(arms), column.numbers(counts) })
end

models.SPECS = {
  weibull = { incidence = "i.arm z1", latency = "z2" },
  no_cure = { model = "exponential", cure = false, latency = "z1" },
  lognormal = { model = "lognormal", latency = "z1" },
  loglogistic = { model = "loglogistic", latency = "z1" },
  gengamma = { model = "gengamma", latency = "z1" },
  cox = { model = "cox", latency = "z1", bootstrap = 10 },
  tuned = { candidates = "x*", max_steps = 5, folds = 2 },
  recipe = { candidates = "count", steps = 20, recipe = { log2 = true, impute = "mean", rank_normal = true } },
  lasso = { candidates = "x*", lambda = 0.03 },
  cox_lasso = { candidates = "x*", model = "cox", lambda = 0.03 },
  cmix = { candidates = "x*", model = "cmix", lambda = 0.03 },
  scincrm = { candidates = "x*", model = "scincrm", lambda = 0.03 },
}

return models
