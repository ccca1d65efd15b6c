-- plateau.phtest: whether a model's hazard ratios stay the same over time.

local captions = require "plateau.data.captions"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local estimates = require "plateau.model.effects.estimates"
local examined = require "plateau.workflow.checks.examined"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local periods = require "plateau.workflow.checks.periods"
local residuals = require "plateau.workflow.residuals"
local result = require "plateau.base.result"
local terms = require "plateau.data.terms"
local vector = require "plateau.data.vector"

---One coefficient over time, as the means of its scaled Schoenfeld residuals in groups of events.
---@class plateau.Drift
---@field term string
---@field effect string
---@field estimate number the model's, for all times
---@field time number[]
---@field value number[]
---@field lower number[]
---@field upper number[]

---@class plateau.Phtest
---@field transform string
---@field periods? integer how many the Wald test has; nil for the score test
---@field cure boolean
---@field robust? boolean
---@field global plateau.Wald
---@field table plateau.Frame `term`, `chi2`, `df`, `df_residual` if the law is Fisher's, and `p` of each variable
---@field columns plateau.Frame the same of each coefficient
---@field drifts plateau.Drift[]
---@field labels? table<string, string>
---@field time_caption string
local Phtest = result.class "phtest"

local phtest = {}

local MANY_EVENTS = 5000
local MOST_DRIFT_POINTS, EVENTS_A_POINT = 8, 20

---@type plateau.Option[]
phtest.options = {
  {
    name = "transform",
    type = "string",
    choices = { "km", "identity", "log", "rank" },
    default = "km",
    help = "The scale of time on which a hazard ratio may drift; km is one minus the Kaplan-Meier curve.",
  },
  examined.where,
}

---@param found plateau.CoxResult
---@return plateau.Quantity[] one for each latency column, with a mean of zero if hazards are proportional
local function trend_scores(found)
  local known = { covariance = found.trend_variance, degrees = found.trend_degrees and core.array(found.trend_degrees) }
  return list.map(found.trend_score, function(score, j)
    return { { value = score, gradient = { [j] = 1 }, known = known } }
  end)
end

---Trends from a larger model, in which each coefficient drifts from period to period. A test on residuals alone would
---forget that no one knows who is cured.
---@param own plateau.Examined
---@param transform string
---@return plateau.Quantity[]
---@return integer periods
local function trend_coefficients(own, transform)
  local split, problem = periods.split(own, transform), {}
  for part in pairs(own.design.terms) do
    problem[part] = { forced = core.gather(own.design.problem[part].forced, own.seen.n, split.places) }
  end
  local drifting = list.map(fitted.standardized(own.fit.terms.latency, problem.latency.forced), function(values)
    return vector.of({ "multiply", values, split.trend }, split.outcome.n)
  end)
  problem.outcome, problem.latency.forced = split.outcome, list.concat(problem.latency.forced, drifting)
  local robust, few = own.fit.inference.robust, own.fit.events < MANY_EVENTS
  local job = { robust = robust or few, influence = robust or few, places = split.places }
  local found, parameters = examined.maximize(own, problem, job)
  local matrix = robust and found.robust or found.covariance
  local rows = covariance.rows(matrix, #parameters, list.range(#parameters))
  local known = { method = "likelihood", parameters = parameters, covariance = rows }
  -- A drift rests on the few patients with late events, which makes its variance noisy even without a sandwich.
  known.degrees = found.influence and list.map(found.influence, covariance.degrees_of_sum)
  return list.map(drifting, function(_, j)
    local at = assert(covariance.position(known, { part = "latency", column = #drifting + j }))
    local open = found.status[at] ~= "estimated" and "not identified" or nil
    return { { value = found.estimate[at], gradient = { [at] = 1 }, known = known, open = open } }
  end),
    split.count
end

---@param trends plateau.Quantity[]
---@param names string[] one for each; those that share a name are tested together
---@return plateau.Frame
local function tests_by(trends, names)
  local records = list.map(list.unique(names), function(name)
    local some = list.filter(trends, function(_, j)
      return names[j] == name
    end)
    return options.merge(estimates.wald(some), { term = name })
  end)
  return frame.from_records({ "term", "chi2", "df", "df_residual", "p" }, records)
end

---@param own plateau.Examined
---@param solved? plateau.CoxResult
---@return plateau.Drift[]
local function drifts(own, solved)
  local events = vector.where(own.seen.event, own.seen.n)
  events = vector.at(events, core.order_rows({ vector.at(own.seen.time, events) }, #events))
  local n, count = #events, math.max(2, math.min(MOST_DRIFT_POINTS, #events // EVENTS_A_POINT))
  local groups = core.group_rows({ vector.of({ "ceil", { "divide", { "multiply", vector.ROW, count }, n } }, n) }, n)
  local weight = vector.of(own.seen.weight and vector.at(own.seen.weight, events) or 1, n)
  local function mean(values)
    local sums = core.aggregate(vector.of({ "multiply", values, weight }, n), groups, "sum")
    return vector.of({ "divide", sums, core.aggregate(weight, groups, "sum") }, groups.count)
  end
  local function limit(centre, variance, side)
    local reach = { "multiply", { "sqrt", variance }, side * covariance.critical_value() }
    return core.array(vector.of({ "add", centre, reach }, groups.count))
  end
  local share = mean { "divide", weight, vector.at(core.aggregate(weight, groups, "sum"), groups.of) }
  return list.map(residuals.schoenfeld(own, true, solved), function(one)
    local values, slope = vector.at(one.values, events), fitted.slope(one.term)
    local spread = core.aggregate(values, nil, "sd")[1]
    local centre, variance = mean(values), { "multiply", share, spread ^ 2 }
    return {
      term = one.term.name,
      effect = terms.effect(one.term),
      estimate = slope,
      time = core.array(mean(vector.at(own.seen.time, events))),
      value = core.array(centre),
      lower = limit(centre, variance, -1),
      upper = limit(centre, variance, 1),
    }
  end)
end

---@param fit plateau.Fit
---@param d plateau.Frame
---@param given? table see `phtest.options`
---@return plateau.Phtest
function phtest.run(fit, d, given)
  local settings = options.check(phtest.options, given, "phtest")
  local own, latency, transform = examined.of(fit, d, settings.where, "phtest"), fit.terms.latency, settings.transform
  local known = fitted.inference(fit, "phtest")
  if families.of(fit).ratio ~= "hazard" then
    errors.raise(
      "phtest: the %s model has time ratios, and does not assume proportional hazards",
      families.of(fit).title
    )
  elseif #latency == 0 or own.partial and known.flat then
    errors.raise "phtest: the model needs latency terms, and all of them identified"
  end
  local job = { trend = transform, robust = known.robust, schoenfeld = true }
  local solved = own.partial and examined.partial(own, job) or nil
  local trends, count
  if solved then
    trends = trend_scores(solved)
  else
    trends, count = trend_coefficients(own, transform)
  end
  local has_residuals, found = errors.attempt(drifts, own, solved)
  return setmetatable({
    transform = transform,
    periods = count,
    cure = fit.cure,
    robust = known.robust,
    global = estimates.wald(trends),
    table = tests_by(trends, list.map(latency, terms.effect)),
    columns = tests_by(trends, list.pluck(latency, "name")),
    drifts = has_residuals and found or {},
    labels = fit.labels,
    time_caption = captions.time(d),
  }, Phtest)
end

return phtest
