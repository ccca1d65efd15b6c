-- A model's predictions for each row of a frame.

local baselines = require "plateau.model.baselines"
local core = require "plateau.core"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local terms = require "plateau.data.terms"

local predict = {}

---@type plateau.Option[]
predict.options = {
  {
    name = "times",
    type = "numbers",
    min = 0,
    help = "Also predict survival, and cure given survival, at these times.",
  },
}

---@param d plateau.Frame
---@param some plateau.FittedTerm[]
---@return plateau.Vector
local function centred_predictor(d, some)
  local means = list.map(some, function(term)
    return term.mean
  end)
  return core.combine(terms.columns(d, some), d:nrow(), core.vector(list.map(some, fitted.slope)), core.vector(means))
end

---Each row's chance of being susceptible and its latency risk. A row that lacks any of the model's variables has NaN.
---@param model plateau.Fit
---@param d plateau.Frame
---@return number[] susceptible
---@return number[] risk
function predict.predictors(model, d)
  if model.recipe then
    d = require("plateau.data.recipe").apply(model.recipe, d, model:variables())
  end
  local incidence, latency = centred_predictor(d, model.terms.incidence), centred_predictor(d, model.terms.latency)
  local susceptible, risk = {}, {}
  for row = 1, d:nrow() do
    local missing = 0 * (incidence[row] + latency[row])
    susceptible[row] = missing + (model.cure and 1 / (1 + math.exp(-model.intercept - incidence[row])) or 1)
    risk[row] = missing + latency[row]
  end
  return susceptible, risk
end

---@param model plateau.Fit
---@param d plateau.Frame
---@param given? { times: number[]|number? }
---@return plateau.Frame
function predict.run(model, d, given)
  frame.check(d, "predict")
  local times = options.check(predict.options, given, "predict").times or {}
  local susceptible, risk = predict.predictors(model, d)
  local names, columns = {}, {}
  local function add(name, value_of)
    names[#names + 1], columns[#columns + 1] = name, list.map(susceptible, value_of)
  end
  if model.cure then
    add("susceptible", function(pi)
      return pi
    end)
    add("cured", function(pi)
      return 1 - pi
    end)
  end
  add("risk", function(_, row)
    return risk[row]
  end)
  local latency = baselines.of(model.baseline).survival
  for _, time in ipairs(list.unique(times)) do
    add(("survival_%.14g"):format(time), function(pi, row)
      return 1 - pi + pi * latency(model.baseline, risk[row], time)
    end)
    local survival = columns[#columns]
    if model.cure then
      add(("cured_%.14g"):format(time), function(pi, row)
        return (1 - pi) / survival[row]
      end)
    end
  end
  return frame.new(names, columns)
end

return predict
