-- How far each row moves the coefficients of a Cox cure model. A row's efficient score is the slope of its likelihood
-- while the step baseline follows the coefficients, which central differences give.

local baseline = require "plateau.model.baseline"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local penalized = require "plateau.model.engines.penalized"
local vector = require "plateau.data.vector"

local STEP = 0.01

---Each row's log-likelihood, with the baseline that is best for these predictors.
---@param own plateau.Examined
---@param at { incidence: plateau.Vector, latency: plateau.Vector }
---@return plateau.Vector
local function row_values(own, at)
  local seen, spec = own.seen, own.fit.spec
  local found = core.likelihood(seen, options.merge(at, { model = families.model(spec) }))
  local job = options.merge(baseline.job(spec, baseline.of_numbers(spec, found.baseline, found.knots)), at)
  local function log_survival(times)
    return times and { "log", core.predict(options.merge(job, { quantity = "survival", times = times })).value } or 0
  end
  local events = vector.where(seen.event, seen.n)
  local step = core.scatter(core.group_rows({ vector.at(seen.time, events) }, #events).of, events, seen.n)
  local hazard = vector.at(found.baseline, step)
  local before =
    vector.at(found.baseline, vector.of({ "choose", { "above", step, 1 }, { "subtract", step, 1 }, 0 / 0 }, seen.n))
  local density = vector.fold("add", {
    { "negate", { "log", { "add", 1, { "exp", { "negate", at.incidence } } } } },
    { "log", { "subtract", hazard, { "otherwise", before, 0 } } },
    at.latency,
    { "negate", { "multiply", hazard, { "exp", at.latency } } },
  })
  local value = { "subtract", { "choose", seen.event, density, log_survival(seen.time) }, log_survival(seen.entry) }
  return vector.of({ "multiply", value, seen.weight or 1 }, seen.n)
end

---@param own plateau.Examined
---@param at { incidence: plateau.Vector, latency: plateau.Vector } the fitted predictors
---@return plateau.Parameter[]
---@return plateau.Vector[] influence on each, standardized
return function(own, at)
  local n, problem, spec = own.seen.n, own.design.problem, own.fit.spec
  -- The fit's own covariance may be a bootstrap's, and not the inverse of the information.
  local point = penalized.paths({ problem }, penalized.grid(problem, spec), spec)[1].points[1]
  local parameters = list.concat({ { part = "incidence", column = 0 } }, point.covered)
  local scores = list.map(parameters, function(parameter)
    local part, j =
      parameter.part, --[[@as plateau.Part]]
      parameter.column
    local column = j == 0 and 1 or fitted.standardized({ own.fit.terms[part][j] }, { problem[part].forced[j] })[1]
    local function moved(by)
      return row_values(
        own,
        options.merge(at, { [part] = vector.of({ "add", at[part], { "multiply", column, by } }, n) })
      )
    end
    return vector.of({ "divide", { "subtract", moved(STEP), moved(-STEP) }, 2 * STEP }, n)
  end)
  return parameters,
    list.map(covariance.rows(point.covariance, #parameters, list.range(#parameters)), function(row)
      return core.combine(scores, n, core.vector(row))
    end)
end
