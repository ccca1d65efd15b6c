-- The uncertainty of an unpenalized estimate, whether from the likelihood or the bootstrap.

local core = require "plateau.core"

---A coefficient, by `part` and `column` (0 is the intercept), or a baseline parameter, by `name`.
---@class plateau.Parameter
---@field part? plateau.Part
---@field column? integer
---@field name? "log_rate"|"log_shape"|"q"

---@class plateau.Inference
---@field method "likelihood"|"bootstrap"
---@field parameters plateau.Parameter[] those that were estimated
---@field covariance number[][] on the estimate's scale: standardized, with the intercept and the rate at the means
---@field boundary? boolean the cure fraction is zero
---@field null? { loglik: number, parameters: integer } the same model without covariates
---@field replicates? integer bootstrap samples that were fitted
---@field failures? integer and that were not

local covariance = {}

---Whether the data determine a quantity with this variance, on a scale where effects are of order one.
---Where the likelihood is flat, variances are of order 1e8.
---@param variance number
---@return boolean
function covariance.identified(variance)
  return variance < 1e4
end

---The variance of a function of the parameters, by the delta method.
---@param inference plateau.Inference
---@param slope fun(parameter: plateau.Parameter): number? the function's derivative; nil is zero
---@return number
function covariance.variance(inference, slope)
  local positions, slopes, sum = {}, {}, 0
  for j, parameter in ipairs(inference.parameters) do
    local value = slope(parameter) or 0
    if value ~= 0 then
      positions[#positions + 1], slopes[#slopes + 1] = j, value
    end
  end
  for a, j in ipairs(positions) do
    local row = inference.covariance[j]
    for b, k in ipairs(positions) do
      sum = sum + slopes[a] * slopes[b] * row[k]
    end
  end
  return math.max(sum, 0)
end

---@type plateau.Option
covariance.level =
  { name = "level", type = "number", default = 95, min = 10, below = 100, help = "Confidence level, in percent." }

---How many standard errors an interval reaches to each side.
---@param level number in percent
---@return number
function covariance.reach(level)
  return core.normal_quantile(0.5 + level / 200)
end

return covariance
