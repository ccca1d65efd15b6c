-- What to tell the user when the data do not determine a maximum-likelihood fit.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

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

local TROUBLES = { "omitted", "not_identified", "unstable" }

---The terms of a part that have each of the troubles above.
---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param terms table
---@param part plateau.Part
---@return table<string, string[]>
local function troubled_terms(result, parameters, terms, part)
  local names = { omitted = {}, unstable = {}, not_identified = {} }
  for j, parameter in ipairs(parameters) do
    if parameter.part == part and parameter.column > 0 then
      local variance = result.covariance[(j - 1) * #parameters + j]
      local trouble = not result.estimated[j] and "omitted"
        or part == "incidence" and result.outcome == "no_cure" and "told elsewhere"
        or not covariance.identified(variance) and "not_identified"
        or covariance.unstable(result.estimate[j], variance) and "unstable"
      table.insert(names[trouble] or {}, terms[part].forced[parameter.column].name)
    end
  end
  return names
end

---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param terms table
---@return plateau.Warning[]
local function term_warnings(result, parameters, terms)
  local found = {}
  for _, part in ipairs(PARTS) do
    local names = troubled_terms(result, parameters, terms, part)
    for _, trouble in ipairs(TROUBLES) do
      found[#found + 1] = names[trouble][1] and warnings.new("fit." .. trouble, { names = names[trouble], part = part })
    end
  end
  return found
end

---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param job plateau.MleJob
---@param explained boolean a term has been blamed already, which takes the rate at the means with it
---@return plateau.Warning?
local function baseline_warning(result, parameters, job, explained)
  for j, parameter in ipairs(parameters) do
    local at_limit = parameter.name == "q" and job.family == "gengamma" and not result.estimated[j]
    local open = parameter.name and not (explained and parameter.name == "log_rate")
    if at_limit or open and not covariance.identified(result.covariance[(j - 1) * #parameters + j]) then
      local held_at = at_limit and result.estimate[j] or nil
      return warnings.new("fit.baseline_not_identified", { name = parameter.name, held_at = held_at })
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

---@class plateau.Maximized
---@field job plateau.MleJob
---@field result plateau.MleResult
---@field null plateau.MleResult the same model without covariates
---@field parameters plateau.Parameter[] what each position of the result stands for

---@param found plateau.Maximized
---@param terms table the design's
---@param final boolean whether this is the model that the user gets, and not only its forced-in terms
---@return plateau.Warning[]
function diagnosis.warnings(found, terms, final)
  local result, parameters = found.result, found.parameters
  local all = term_warnings(result, parameters, terms)
  all[#all + 1] = final and baseline_warning(result, parameters, found.job, #all > 0) or nil
  if found.job.cure and lacks_plateau(result, found.null, parameters) then
    table.insert(
      all,
      1,
      warnings.new(final and result.outcome == "no_cure" and "fit.at_boundary" or "fit.near_boundary")
    )
  end
  return all
end

return diagnosis
