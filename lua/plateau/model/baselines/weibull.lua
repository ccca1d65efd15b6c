-- Cumulative hazard (rate * t) ^ shape * exp(risk). The exponential model has shape 1.

local weibull = {}

---@param baseline plateau.Baseline
---@param risk number
---@param time number
---@return number
function weibull.survival(baseline, risk, time)
  return math.exp(-math.exp(baseline.shape * math.log(baseline.rate * time) + risk))
end

---@param baseline plateau.Baseline
---@param risk_at_zero number
---@return table<string, number>
function weibull.report(baseline, risk_at_zero)
  return { shape = baseline.shape, rate = baseline.rate * math.exp(risk_at_zero / baseline.shape) }
end

return weibull
