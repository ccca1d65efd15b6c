-- Cohorts with a known truth. The defaults are the design of Fu et al. (2022).

local Truth = require "plateau.workflow.simulate.truth"
local covariates = require "plateau.workflow.simulate.covariates"
local effects = require "plateau.workflow.simulate.effects"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local observation = require "plateau.workflow.simulate.observation"
local options = require "plateau.base.options"

local PARTS = require "plateau.model.parts"

local M = {}

---@type plateau.Option[]
M.options = {
  { name = "n", type = "integer", default = 400, min = 2, max = 100000000, help = "Patients." },
  { name = "p", type = "integer", default = 500, min = 0, max = 10000000, help = "Candidates, named x1, x2, ..." },
  {
    name = "amplitude",
    type = "numbers",
    default = { 1 },
    above = 0,
    max = 100,
    help = "Size of a signal's coefficient for a covariate with standard deviation 0.5; several are used in turn.",
  },
  {
    name = "signals",
    type = { "integer", "table" },
    min = 0,
    help = "Candidates with an effect in each part (10), or { incidence = , latency = }.",
  },
  { name = "same_signs", type = "boolean", default = false, help = "Give both parts the same signals and signs." },
  {
    name = "intercept",
    type = "number",
    default = 0.5,
    min = -100,
    max = 100,
    help = "Mean incidence intercept: 0.5 cures about 40%, and 1.5 about 25%.",
  },
  { name = "cure", type = "number", min = 0, below = 1, help = "Expected cure fraction; sets the intercept." },
  {
    name = "distribution",
    type = "string",
    default = "weibull",
    choices = { "weibull", "lognormal", "loglogistic", "gengamma", "gompertz", "promotion" },
    help = "The law of the latency, or a promotion-time model.",
  },
  { name = "shape", type = "number", default = 1, min = 0.01, max = 100, help = "Shape of the latency." },
  { name = "rate", type = "number", default = 2, above = 0, max = 1e100, help = "Rate of the latency." },
  {
    name = "q",
    type = "number",
    default = 2,
    min = 0.001,
    max = 10,
    help = "The generalized gamma's Q; 1 is the Weibull.",
  },
  {
    name = "follow_up",
    type = "number",
    default = 20,
    above = 0,
    max = 1e100,
    help = "Longest follow-up; censoring is uniform up to it.",
  },
  { name = "least_follow_up", type = "number", default = 0, min = 0, help = "Shortest follow-up." },
  {
    name = "forced",
    type = { "integer", "varlist" },
    min = 0,
    max = 10000,
    help = "Number of forced-in covariates z1, z2, ... (2), or with `data` their names (none).",
  },
  {
    name = "forced_effect",
    type = "number",
    default = 0.3,
    min = 0,
    max = 100,
    help = "Mean size of the forced-in coefficients.",
  },
  {
    name = "block_size",
    type = "integer",
    default = 50,
    min = 1,
    max = 10000000,
    help = "Candidates in each correlated block.",
  },
  {
    name = "correlation",
    type = "number",
    default = 0.2,
    min = 0,
    max = 1,
    help = "Correlation of neighbours inside a block.",
  },
  {
    name = "blocks",
    type = "string",
    default = "decaying",
    choices = { "decaying", "equal" },
    help = "Whether that correlation decays with distance or holds for every pair.",
  },
  {
    name = "factors",
    type = "integer",
    default = 0,
    min = 0,
    max = 10000,
    help = "Latent factors behind all candidates.",
  },
  {
    name = "factor_share",
    type = "number",
    default = 0.3,
    min = 0,
    max = 1,
    help = "Share of each candidate's variance that the factors explain.",
  },
  {
    name = "margin",
    type = "string",
    default = "normal",
    choices = { "normal", "counts", "heavy" },
    help = "Candidates are Gaussian, skewed counts or heavy-tailed.",
  },
  { name = "confounded", type = "integer", default = 0, min = 0, help = "Candidates that are correlated with z1." },
  { name = "confounding", type = "number", default = 0.8, min = -1, max = 1, help = "Their correlation with z1." },
  { name = "data", type = "table", help = "A frame whose covariates are used, so that only the outcome is drawn." },
  {
    name = "candidates",
    type = "varlist",
    help = "The candidates in `data`; by default every other numeric variable.",
  },
}
list.append(M.options, list.concat(observation.options, { options.seed, options.threads }))

---Options that describe drawn covariates, and so cannot apply to the user's.
local DRAWN_ONLY =
  { "n", "p", "block_size", "correlation", "blocks", "factors", "factor_share", "margin", "confounded", "confounding" }

---The options with their defaults, or an error if they do not go together.
---@param given? table
---@return table
function M.check(given)
  local settings = options.check(M.options, given, "simulate")
  for _, name in ipairs(DRAWN_ONLY) do
    if given and given.data and given[name] then
      errors.raise("simulate: option '%s' describes drawn covariates, so it cannot go with 'data'", name)
    end
  end
  local idle = {
    intercept = settings.cure and "cannot go with 'cure', which sets it",
    q = settings.distribution ~= "gengamma" and 'needs distribution = "gengamma"',
    competing = settings.visits and "cannot go with 'visits'",
    background = settings.visits and "cannot go with 'visits'",
    treatment = settings.distribution ~= "weibull" and 'needs distribution = "weibull"'
      or (settings.visits or settings.sampling) and "cannot go with 'visits' or 'sampling'",
    treatment_effect = not settings.treatment and "needs 'treatment'",
    cluster_sd = not settings.clusters and "needs 'clusters'",
    confounding = not (given and given.confounded) and "needs 'confounded'",
    factor_share = not (given and given.factors) and "needs 'factors'",
  }
  for _, name in ipairs(list.keys(idle)) do
    if idle[name] and given and given[name] then
      errors.raise("simulate: option '%s' %s", name, idle[name])
    end
  end
  if #settings.amplitude == 0 then
    errors.raise "simulate: option 'amplitude' needs at least one number"
  elseif settings.least_follow_up > settings.follow_up then
    errors.raise "simulate: option 'least_follow_up' can be at most 'follow_up'"
  end
  return settings
end

---@param given? table
---@return plateau.Frame data with its outcome declared, and the truth as its field `truth`
---@return plateau.Truth
function M.run(given)
  local settings = M.check(given)
  local drawn = (settings.data and covariates.borrow or covariates.draw)(settings)
  local n = settings.data and drawn.data.size or settings.n
  local truth = setmetatable({
    signals = {},
    coefficients = {},
    forced = drawn.forced_variables,
    candidates = drawn.candidates,
    blocks = drawn.blocks,
    distribution = settings.distribution,
    shape = settings.shape,
    rate = settings.rate,
    several_rows = settings.treatment and true,
    seed = settings.seed,
  }, Truth)
  local all = {}
  for _, part in ipairs(PARTS) do
    -- A promotion-time model has one predictor, which sets both the chance of cure and the hazard.
    local source = settings.distribution == "promotion" and "incidence" or part
    local signals = effects.signals(drawn, settings, source)
    all[part] = list.concat(effects.forced(drawn, settings, source), signals)
    truth.signals[part] = list.map(signals, function(effect)
      return effect.term.name
    end)
    truth.coefficients[part] = {}
    for _, effect in ipairs(all[part]) do
      truth.coefficients[part][effect.term.name] = effect.coefficient
    end
  end
  truth.intercept = effects.intercept(all.incidence, n, settings)
  local d, cured = observation.draw(drawn.data, {
    incidence = effects.predictor(all.incidence, n, truth.intercept),
    latency = effects.predictor(all.latency, n, 0),
  }, settings)
  truth.cured = cured
  return d:derive { truth = truth }, truth
end

return M
