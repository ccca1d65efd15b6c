-- A model's predictions for each row of a frame.

local baselines = require "plateau.model.baselines"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local intervals = require "plateau.model.intervals"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local mismatch = require "plateau.model.mismatch"
local missing = require "plateau.model.missing"
local options = require "plateau.base.options"
local recipe = require "plateau.data.recipe"
local terms = require "plateau.data.terms"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local predict = {}

---@type plateau.Option[]
predict.options = {
  {
    name = "times",
    type = "numbers",
    min = 0,
    below = math.huge,
    help = "Also predict survival, and cure given survival, at these times.",
  },
  { name = "intervals", type = "boolean", help = "Add confidence limits; by default if the model is unpenalized." },
  covariance.level,
}

---In a row that lacks any of the model's variables, both predictors are NaN.
---@class plateau.Predictors
---@field log_odds number[] of being susceptible; infinite if no one is cured
---@field risk number[]
---@field columns table<plateau.Part, plateau.Vector[]> the terms' values
---@field note? string if gaps were filled
---@field warning? string if they seem to be on other scales than in training

---@param model plateau.Fit
---@param d plateau.Frame
---@return plateau.Predictors
local function linear_predictors(model, d)
  if model.recipe then
    d = recipe.apply(model.recipe, d, model:variables())
  end
  local found, centred = { log_odds = {}, risk = {}, columns = {} }, {}
  for _, part in ipairs(PARTS) do
    found.columns[part] = terms.columns(d, model.terms[part])
  end
  found.warning = mismatch.of_variables(
    list.concat(model.terms.incidence, model.terms.latency),
    list.concat(found.columns.incidence, found.columns.latency),
    d:nrow()
  )
  local lacking, filled = missing.fill_new(model, found.columns, d:nrow())
  found.note = filled > 0 and warnings.words(warnings.new("fit.filled", { rows = filled })) or nil
  for _, part in ipairs(PARTS) do
    local some = model.terms[part]
    local slopes, means = core.vector(list.map(some, fitted.slope)), core.vector(list.pluck(some, "mean"))
    centred[part] = core.combine(found.columns[part], d:nrow(), slopes, means)
  end
  local more = methods.of(model.spec).predictors
  for part, values in pairs(more and more(model, found.columns, d:nrow()) or {}) do
    centred[part] = core.combine({ centred[part], values }, d:nrow(), core.vector { 1, 1 })
  end
  local boundary = model.inference and model.inference.boundary
  local intercept = model.cure and not boundary and model.intercept or math.huge
  for row = 1, d:nrow() do
    local gap = 0 * (centred.incidence[row] + centred.latency[row]) + (lacking and lacking[row] or 0)
    found.log_odds[row] = gap + intercept + centred.incidence[row]
    found.risk[row] = gap + centred.latency[row]
  end
  return found
end

---@param log_odds number
---@return number
local function logistic(log_odds)
  return 1 / (1 + math.exp(-log_odds))
end

---Each row's chance of being susceptible and its latency risk. A row that lacks any of the model's variables has NaN.
---@param model plateau.Fit
---@param d plateau.Frame
---@return number[] susceptible
---@return number[] risk
---@return string? warning
function predict.predictors(model, d)
  local found = linear_predictors(model, d)
  return list.map(found.log_odds, logistic), found.risk, found.warning
end

---@param model plateau.Fit
---@param d plateau.Frame
---@param given? table see `predict.options`
---@return plateau.Frame
function predict.run(model, d, given)
  frame.check(d, "predict")
  local settings = options.check(predict.options, given, "predict")
  local known = (settings.intervals or given and given.level) and inference.required(model, "predict")
    or model.inference
  local found = linear_predictors(model, d)
  local limits = known and settings.intervals ~= false and intervals.new(model, found, settings.level) or {}

  local names, columns = {}, {}
  local function add(name, value_of, limits_of, time)
    local values = list.map(found.risk, function(risk, row)
      return risk == risk and value_of(row) or risk
    end)
    names[#names + 1], columns[#columns + 1] = name, values
    if limits_of then
      local lower, upper = list.concat(values), list.concat(values)
      for row, value in ipairs(values) do
        if value == value then
          lower[row], upper[row] = limits_of(row, time)
        end
      end
      list.append(names, { name .. "_lower", name .. "_upper" })
      list.append(columns, { lower, upper })
    end
    return values
  end
  local function susceptible(row)
    return logistic(found.log_odds[row])
  end
  local function cured(row)
    return logistic(-found.log_odds[row])
  end

  if model.cure then
    add("susceptible", susceptible)
    add("cured", cured, limits.cured)
  end
  add("risk", function(row)
    return found.risk[row]
  end)
  local latency = baselines.of(model.baseline).survival
  local own = methods.of(model.spec).at_time
  for _, time in ipairs(own and list.unique(settings.times or {}) or {}) do
    local z = known and settings.intervals ~= false and covariance.reach(settings.level) or nil
    local more, vectors = own(model, d, { risk = core.vector(found.risk), columns = found.columns.latency }, time, z)
    list.append(names, more)
    list.append(columns, vectors)
  end
  for _, time in ipairs(not own and list.unique(settings.times or {}) or {}) do
    local survival = add(("survival_%.14g"):format(time), function(row)
      return math.min(1, cured(row) + susceptible(row) * latency(model.baseline, found.risk[row], time))
    end, limits.survival, time)
    if model.cure then
      add(("cured_%.14g"):format(time), function(row)
        return cured(row) > 0 and cured(row) / survival[row] or 0
      end, limits.cured_given_survival, time)
    end
  end
  return frame
    .new(names, columns)
    :derive { notes = list.concat({ found.warning and "Warning: " .. found.warning }, { found.note }) }
end

return predict
