-- Confidence limits for an unpenalized model's predictions, by the delta method on scales that keep them between 0 and
-- 1: log odds for the chances of cure, and log(-log) for survival.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"

local intervals = {}

---Each gives the lower and upper limit for a row.
---@class plateau.Limits
---@field cured? fun(row: integer): number, number
---@field survival? fun(row: integer, time: number): number, number only with a parametric baseline, as is the next
---@field cured_given_survival? fun(row: integer, time: number): number, number

---The log survival of the susceptible, and its gradient.
---@param model plateau.Fit
---@param risk number
---@param of_risk plateau.Gradient
---@param time number
---@return number
---@return plateau.Gradient
local function log_latency(model, risk, of_risk, time)
  local baseline, gradient = model.baseline, {}
  if time == 0 then
    return 0, gradient
  end
  local scaled = baseline.shape * math.log(baseline.rate * time)
  local function at(q)
    return core.latency_log_survival(baseline.family, scaled + risk, q)
  end
  local value, slope = at(baseline.q)
  for j, parameter in ipairs(model.inference.parameters) do
    gradient[j] = parameter.name == "q" and (at(baseline.q + 1e-4) - at(baseline.q - 1e-4)) / 2e-4
      or slope * (parameter.name == "log_rate" and baseline.shape or parameter.name and scaled or of_risk[j] or 0)
  end
  return value, gradient
end

---@param model plateau.Fit with `inference`
---@param found plateau.Predictors
---@param level number
---@return plateau.Limits
function intervals.new(model, found, level)
  local known, reach = assert(model.inference), covariance.reach(level)

  local function of_predictor(part, row)
    return covariance.of_predictor(known, part, function(column)
      local term = model.terms[part][column]
      return term.sd > 0 and (found.columns[part][column][row] - term.mean) / term.sd or 0
    end)
  end

  ---How far the limits reach for a * log odds + b * log latency.
  local function margin(row, a, b, of_latency)
    local gradient = of_predictor("incidence", row)
    for j in ipairs(known.parameters) do
      gradient[j] = a * (gradient[j] or 0) + b * (of_latency[j] or 0)
    end
    return reach * covariance.se(known, gradient)
  end

  local function cured_limits(log_odds, width)
    if width == math.huge then
      return 0, 1
    end
    return 1 / (1 + math.exp(log_odds + width)), 1 / (1 + math.exp(log_odds - width))
  end

  local limits = {}
  function limits.cured(row)
    return cured_limits(found.log_odds[row], margin(row, 1, 0, {}))
  end
  if not covariance.position(known, { name = "log_rate" }) then
    return limits
  end

  function limits.cured_given_survival(row, time)
    local value, gradient = log_latency(model, found.risk[row], of_predictor("latency", row), time)
    return cured_limits(found.log_odds[row] + value, margin(row, 1, 1, gradient))
  end

  function limits.survival(row, time)
    local value, gradient = log_latency(model, found.risk[row], of_predictor("latency", row), time)
    local cured, latency = 1 / (1 + math.exp(found.log_odds[row])), math.exp(value)
    local survival = cured + (1 - cured) * latency
    if time == 0 or survival == 0 or survival >= 1 then
      -- Rounding hides the slope here, so the limits are the value itself if the predictors are identified at all.
      local identified = time == 0 or margin(row, cured > 0 and 1 or 0, 1, of_predictor("latency", row)) < math.huge
      return identified and math.min(survival, 1) or 0, identified and math.min(survival, 1) or 1
    end
    local scale = (1 - cured) / (survival * math.log(survival))
    local power = math.exp(margin(row, scale * cured * (latency - 1), scale * latency, gradient))
    return survival ^ power, survival ^ (1 / power)
  end
  return limits
end

return intervals
