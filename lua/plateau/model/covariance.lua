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

---Whether a standardized estimate is finite but tells nothing, as under near separation or near collinearity.
---@param value number
---@param variance number
---@return boolean
function covariance.unstable(value, variance)
  return variance > 9 and value ^ 2 < 9 * variance
end

---The derivatives of a function of the parameters, by their positions; an absent one is zero.
---@alias plateau.Gradient table<integer, number>

---Where a parameter stands, or nil if it was not estimated.
---@param inference plateau.Inference
---@param wanted plateau.Parameter
---@return integer?
function covariance.position(inference, wanted)
  for j, parameter in ipairs(inference.parameters) do
    if parameter.part == wanted.part and parameter.column == wanted.column and parameter.name == wanted.name then
      return j
    end
  end
end

---The standard error of a function of the parameters, by the delta method. It is infinite if the data do not determine
---the function: if its variance is far more than its identified parameters could give.
---@param inference plateau.Inference
---@param gradient plateau.Gradient
---@return number
function covariance.se(inference, gradient)
  local matrix, variance, explained = inference.covariance, 0, 0
  for j, row in ipairs(matrix) do
    local slope = gradient[j] or 0
    if slope ~= 0 then
      local sum = 0
      for k = 1, #row do
        sum = sum + row[k] * (gradient[k] or 0)
      end
      variance = variance + slope * sum
      explained = explained + (covariance.identified(row[j]) and math.abs(slope) * math.sqrt(row[j]) or 0)
    end
  end
  return covariance.identified(variance - explained ^ 2) and math.sqrt(math.max(variance, 0)) or math.huge
end

---The gradient of a part's linear predictor.
---@param inference plateau.Inference
---@param part plateau.Part
---@param standardized fun(column: integer): number the patient's value of each term
---@return plateau.Gradient
function covariance.of_predictor(inference, part, standardized)
  local gradient = {}
  for j, parameter in ipairs(inference.parameters) do
    if parameter.part == part then
      gradient[j] = parameter.column == 0 and 1 or standardized(parameter.column)
    end
  end
  return gradient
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
