-- What to tell the user when the data do not determine a maximum-likelihood fit.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"

local PARTS = require("plateau.model.spec").PARTS

local diagnosis = {}

---The likelihood-ratio test of no cure in a model without incidence covariates, whose null law is an equal mixture of
---zero and chi-square(1). With covariates there is no such law, and chi-square on all their degrees is a rough guide.
---@param result plateau.MleResult
---@param incidence_terms? integer
---@return number? p
---@return number? statistic
function diagnosis.boundary_test(result, incidence_terms)
  if not result.loglik_without_cure then
    return nil
  end
  local statistic = math.max(0, 2 * (result.loglik - result.loglik_without_cure))
  local df = 1 + (incidence_terms or 0)
  return statistic > 0 and core.chi2_tail(statistic, df) / (df == 1 and 2 or 1) or 1, statistic
end

local TROUBLES = {
  { "omitted", "Omitted %s from %s: constant, or collinear with earlier terms." },
  {
    "incidence",
    "The data do not identify %s in %s: some patients are fitted as certainly cured or certainly not (separation). "
      .. "Drop terms or merge levels.",
  },
  {
    "latency",
    "The data do not identify %s in %s: too few events show when some group fails. Drop terms or merge levels.",
  },
  { "unstable", "The data barely identify %s in %s (near separation or near collinearity). Drop or combine terms." },
}

---The terms of a part that have each of the troubles above.
---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param terms table
---@param part plateau.Part
---@return table<string, string[]>
local function troubled_terms(result, parameters, terms, part)
  local names = { omitted = {}, unstable = {}, [part] = {} }
  for j, parameter in ipairs(parameters) do
    if parameter.part == part and parameter.column > 0 then
      local variance = result.covariance[(j - 1) * #parameters + j]
      local trouble = not result.estimated[j] and "omitted"
        or part == "incidence" and result.outcome == "no_cure" and "told elsewhere"
        or not covariance.identified(variance) and part
        or covariance.unstable(result.estimate[j], variance) and "unstable"
      table.insert(names[trouble] or {}, terms[part].forced[parameter.column].name)
    end
  end
  return names
end

---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param terms table
---@return string[]
local function term_warnings(result, parameters, terms)
  local warnings = {}
  for _, part in ipairs(PARTS) do
    local names = troubled_terms(result, parameters, terms, part)
    for _, trouble in ipairs(TROUBLES) do
      local some = names[trouble[1]] or {}
      warnings[#warnings + 1] = some[1] and trouble[2]:format(table.concat(some, ", "), part)
    end
  end
  return warnings
end

---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param family string
---@param explained boolean a term has been blamed already, which takes the rate at the means with it
---@return string?
local function baseline_warning(result, parameters, family, explained)
  for j, parameter in ipairs(parameters) do
    local at_limit = parameter.name == "q" and family == "gengamma" and not result.estimated[j]
    local open = parameter.name and not (explained and parameter.name == "log_rate")
    if at_limit or open and not covariance.identified(result.covariance[(j - 1) * #parameters + j]) then
      local name = at_limit and ("q, which was held at %g"):format(result.estimate[j]) or parameter.name
      return ("The data do not identify the baseline's %s; use a simpler latency model."):format(name)
    end
  end
end

---Whether the data leave it open that no one is cured, with the covariates or without.
---@param result plateau.MleResult
---@param null plateau.MleResult
---@param parameters plateau.Parameter[]
---@return boolean
local function lacks_plateau(result, null, parameters)
  local incidence_terms = #list.filter(parameters, function(parameter, j)
    return parameter.part == "incidence" and parameter.column > 0 and result.estimated[j]
  end)
  local p = result.outcome == "maximum" and diagnosis.boundary_test(result, incidence_terms) or 1
  return result.outcome == "no_cure"
    or null.outcome == "no_cure"
    or math.min(p, diagnosis.boundary_test(null) or 1) >= 0.05
end

local AT_BOUNDARY = "The cure fraction is at its boundary of zero: the data show no plateau, so the incidence part is "
  .. "not identified. The latency estimates are those of the model without cure."
diagnosis.NEAR_BOUNDARY = "The cure fraction cannot be told from its boundary of zero: the data show no clear "
  .. "plateau, so the incidence part is unreliable. Run curetest, and compare with the model without cure."

---@class plateau.Maximized
---@field job plateau.MleJob
---@field result plateau.MleResult
---@field null plateau.MleResult the same model without covariates
---@field parameters plateau.Parameter[] what each position of the result stands for

---@param found plateau.Maximized
---@param terms table the design's
---@param final boolean whether this is the model that the user gets, and not only its forced-in terms
---@return string[]
function diagnosis.warnings(found, terms, final)
  local result, parameters = found.result, found.parameters
  local warnings = term_warnings(result, parameters, terms)
  warnings[#warnings + 1] = final and baseline_warning(result, parameters, found.job.family, #warnings > 0) or nil
  if found.job.cure and lacks_plateau(result, found.null, parameters) then
    table.insert(warnings, 1, final and result.outcome == "no_cure" and AT_BOUNDARY or diagnosis.NEAR_BOUNDARY)
  end
  return warnings
end

return diagnosis
