-- How well a model ranks the patients of a cohort.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local forecast = require "plateau.model.forecast"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local predict = require "plateau.model.predict"
local result = require "plateau.base.result"
local time_unit = require "plateau.model.time_unit"
local warnings = require "plateau.base.warnings"

---A metric that the model or the cohort cannot give is nil.
---@class plateau.Score
---@field n integer rows scored
---@field events integer
---@field dropped integer rows without an outcome or a prediction
---@field cutoff? number
---@field harrell_c? number
---@field cure_c? number
---@field auc? number
---@field auc_permuted? number the same AUC for predictions dealt to patients at random
---@field warnings string[]
local Score = result.class "score"

local score = {}

---@type plateau.Option[]
score.options = {
  {
    name = "cutoff",
    type = "number",
    above = 0,
    help = "Those censored later count as cured; the model's by default.",
  },
}

---@param value number?
---@return number?
local function known(value)
  return value == value and value or nil
end

---@param model plateau.Fit
---@param d plateau.Frame with a declared outcome
---@param given? { cutoff: number? }
---@return plateau.Score
function score.run(model, d, given)
  frame.check(d, "score")
  local settings = options.check(score.options, given, "score")
  local cutoff = settings.cutoff or model.cutoff
  d = time_unit.align(model, d)
  local observed = forecast.check_outcome(d, "score")
  local time, event = core.array(observed.time), core.array(observed.event)
  local susceptible, risk, warning = predict.predictors(model, d)
  local rows = list.filter(list.range(d:nrow()), function(row)
    return known(time[row] + risk[row])
  end)
  local events = #list.filter(rows, function(row)
    return event[row] == 1
  end)
  if events == 0 then
    errors.raise("score: none of the %d rows with an outcome and a prediction has an event; check stset", #rows)
  end

  -- C-Mix has no latency covariates: its only ranking is the chance of being susceptible.
  local has_latency = families.of(model).has_latency
  local vectors =
    { observed.time, observed.event, core.vector(has_latency and risk or susceptible), core.vector(susceptible) }
  -- A fixed order makes the permutations, too, independent of the frame's.
  rows = core.sort_rows({ vectors[1], vectors[2], vectors[4] }, d:nrow(), rows)
  local taken = core.take(vectors, d:nrow(), rows)
  local cohort = {
    time = taken[1],
    event = taken[2],
    risk = taken[3],
    susceptible = model.cure and taken[4] or nil,
    cutoff = cutoff,
  }
  local metrics = core.metrics(cohort)
  local found = {
    n = #rows,
    events = events,
    dropped = d:nrow() - #rows,
    cutoff = cutoff,
    harrell_c = known(metrics.harrell_c),
    cure_c = has_latency and known(metrics.cure_c) or nil,
    auc = known(metrics.auc),
    auc_permuted = known(metrics.auc) and forecast.permuted_auc(cohort),
  }
  warnings.attach(
    found,
    { warning and warnings.new("validate.variables", { words = warning }) },
    { cutoff and not settings.cutoff and time_unit.doubt(model, d, rows) or nil }
  )
  return setmetatable(found, Score)
end

return score
