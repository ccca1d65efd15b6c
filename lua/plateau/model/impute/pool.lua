-- One model from those of several imputations, by Rubin's rules.

local baseline = require "plateau.model.baseline"
local coefficients = require "plateau.model.effects.coefficients"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local estimates = require "plateau.model.effects.estimates"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local pool = {}

local AVERAGED = { "terms", "intercept", "baseline", "competing", "details", "loglik", "cure_fraction" }

---The mean of each number in tables of one shape. One that is the same in all stays exactly as it is.
---@param values any[]
---@return any
local function average(values)
  local first = values[1]
  if type(first) == "table" then
    local mean = {}
    for key in pairs(first) do
      mean[key] = average(list.pluck(values, key))
    end
    return mean
  end
  local varies = type(first) == "number" and #list.without(values, { first }) > 0
  return varies and core.moments({ core.vector(values) }, #values)[1] or first
end

---A fit's parameters as if it had been standardized by the pooled means and standard deviations.
---@param fit plateau.Fit
---@param common table<plateau.Part, plateau.FittedTerm[]>
---@return plateau.Value[]
local function restandardized(fit, common)
  -- With each variable measured from its pooled mean, the values "at zero" are those at these means.
  local moved = {}
  for _, part in ipairs(PARTS) do
    moved[part] = list.map(fit.terms[part], function(term, j)
      return options.merge(term, { mean = term.mean - common[part][j].mean })
    end)
  end
  local named = {}
  for _, coefficient in ipairs(coefficients.of(fitted.new(options.merge(fit, { terms = moved })), "impute")) do
    named[coefficient.part .. ":" .. coefficient.name] = coefficient
  end
  return list.map(fit.inference.parameters, function(parameter)
    local term = parameter.part and common[parameter.part][parameter.column]
    local own = named[(parameter.part or "baseline") .. ":" .. (parameter.name or term and term.name or "_cons")]
    return estimates.sum({ own }, { term and term.sd or 1 })
  end)
end

---@param fits plateau.Fit[]
---@param quantities plateau.Quantity[] one for each parameter
---@return plateau.Inference
local function inference_of(fits, quantities)
  local first = fits[1].inference --[[@as plateau.Inference]]
  local made =
    { method = first.method, parameters = first.parameters, robust = first.robust, clusters = first.clusters }
  made.imputations, made.covariance, made.between, made.flat = #fits, {}, {}, {}
  made.boundary, made.replicates = first.boundary, first.replicates and first.replicates * #fits
  made.degrees = first.degrees
  for j, one in ipairs(quantities) do
    made.covariance[j], made.between[j] = {}, {}
    for k = 1, j do
      local total, between = estimates.covariance(one, quantities[k])
      made.covariance[j][k], made.covariance[k][j], made.between[j][k], made.between[k][j] =
        total, total, between, between
    end
  end
  -- What any imputation leaves open stays open.
  for _, fit in ipairs(fits) do
    made.flat = #(fit.inference.flat or {}) > #made.flat and fit.inference.flat or made.flat
  end
  return made
end

---@param fits plateau.Fit[]
local function refuse_unlike(fits)
  local shapes = list.map(fits, function(fit)
    local names = list.map(fit.inference.parameters, function(parameter)
      return parameter.name or parameter.part .. parameter.column
    end)
    return table.concat(
      list.concat(names, list.pluck(list.concat(fit.terms.incidence, fit.terms.latency), "name")),
      " "
    )
  end)
  if #list.unique(shapes) > 1 then
    errors.raise "impute: some imputations omit a term or have no cure, and others not; use fewer terms or no cure"
  end
end

---@param fits plateau.Fit[] of one specification
---@param filled { variable: string, count: integer }[]
---@return plateau.Fit
function pool.of(fits, filled)
  refuse_unlike(fits)
  local made = options.merge(fits[1], { filled = filled })
  for _, field in ipairs(AVERAGED) do
    made[field] = average(list.pluck(fits, field))
  end
  local by_fit = list.map(fits, function(fit)
    return restandardized(fit, made.terms)
  end)
  local parameters, numbers = fits[1].inference.parameters, {}
  local quantities = list.map(parameters, function(parameter, j)
    local quantity = list.pluck(by_fit, j)
    local mean = average(list.pluck(quantity, "value"))
    if parameter.name then
      numbers[parameter.name] = not quantity[1].open and mean or nil
    elseif parameter.column > 0 then
      made.terms[parameter.part][parameter.column].coefficient = mean
    elseif not quantity[1].open then
      made.intercept = mean
    end
    return quantity
  end)
  if not families.of(made).step_baseline then
    local job = baseline.job(made.spec, made.baseline)
    made.baseline = baseline.of_numbers(
      made.spec,
      list.map(core.baseline_names(job.model), function(name, k)
        return numbers[name] or job.baseline[k]
      end)
    )
  end
  made.inference = inference_of(fits, quantities)
  local records = list.concat(table.unpack(list.pluck(fits, "warning_records")))
  local first = list.positions(list.pluck(records, "code"))
  return warnings.attach(
    fitted.new(made),
    list.filter(records, function(record, k)
      return first[record.code] == k
    end)
  )
end

return pool
