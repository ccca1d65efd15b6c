-- The baseline of any family in which covariates stretch time: u = shape * log(rate * t) + risk has a fixed law.

local core = require "plateau.core"

local accelerated = {}

---@param baseline table
---@param risk number
---@param t number
---@return number
function accelerated.survival(baseline, risk, t)
  local u = baseline.shape * math.log(baseline.rate * t) + risk
  return math.exp(core.latency_log_survival(baseline.family, u, baseline.q))
end

---@param baseline table
---@param risk_at_zero number
---@return table
function accelerated.report(baseline, risk_at_zero)
  return { shape = baseline.shape, rate = baseline.rate * math.exp(risk_at_zero / baseline.shape), q = baseline.q }
end

return accelerated
