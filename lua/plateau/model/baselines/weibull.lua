-- Cumulative hazard (rate * t) ^ shape * exp(risk). The exponential model has shape 1.

local accelerated = require "plateau.model.baselines.accelerated"

local weibull = { report = accelerated.report }

---@param baseline plateau.Baseline
---@param risk number
---@param time number
---@return number
function weibull.survival(baseline, risk, time)
  return math.exp(-math.exp(baseline.shape * math.log(baseline.rate * time) + risk))
end

return weibull
