-- The survival of the susceptible. Each family names its module here.

---Plain numbers that describe the latency of a patient at the training means.
---@class plateau.Baseline
---@field family string
---@field [string] any

---@class plateau.BaselineFamily
---@field survival fun(baseline: plateau.Baseline, risk: number, time: number): number
---@field report fun(baseline: plateau.Baseline, risk_at_zero: number): table<string, number> at covariates of zero

local baselines = {}

local MODULES =
  { weibull = "weibull", cox = "cox", lognormal = "accelerated", loglogistic = "accelerated", gengamma = "accelerated" }

---@param baseline plateau.Baseline
---@return plateau.BaselineFamily
function baselines.of(baseline)
  return (require("plateau.model.baselines." .. MODULES[baseline.family]))
end

return baselines
