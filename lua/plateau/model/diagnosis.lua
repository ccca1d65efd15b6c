-- The warnings for a fit that the data do not determine.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local designs = require "plateau.model.design"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local splines = require("plateau.data.terms").splines
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local diagnosis = {}

---A model that cures fewer has no cure fraction to speak of.
diagnosis.LEAST_CURE = 0.01

---The likelihood-ratio test of no cure in a model without incidence covariates, whose null law is an equal mixture of
---zero and chi-square(1). With covariates there is no such law, and chi-square on all their degrees is a rough guide.
---@param result { loglik: number, loglik_without_cure: number? }
---@param incidence_terms integer
---@param mean_weight? number
---@return number p
local function boundary_test(result, incidence_terms, mean_weight)
  if not result.loglik_without_cure then
    return 1
  end
  local statistic = math.max(0, 2 * (result.loglik - result.loglik_without_cure)) / (mean_weight or 1)
  local df = 1 + incidence_terms
  return statistic > 0 and core.chi2_tail(statistic, df) / (df == 1 and 2 or 1) or 1
end

---Whether the data leave it open that no one is cured, with the covariates or without.
---@param found plateau.Maximized
---@param design plateau.Design
---@return boolean
local function lacks_plateau(found, design)
  local terms, weight = #design.terms.incidence.forced - #design.omitted.incidence, design.problem.outcome.weight
  local mean_weight = weight and core.moments({ weight }, design.n)[1]
  local p = found.stop == "maximum" and boundary_test(found, terms, mean_weight) or 1
  return found.stop == "no_cure"
    or found.null.stop == "no_cure"
    or math.min(p, boundary_test(found.null, 0, mean_weight)) >= 0.05
end

---@param found plateau.Maximized
---@param design plateau.Design
---@param final boolean whether this is the model that the user gets, and not only its forced-in terms
---@return plateau.Warning[]
function diagnosis.of_maximum(found, design, final)
  local all, size = {}, #found.parameters
  if found.parameters[1].column == 0 and lacks_plateau(found, design) then
    all[1] = warnings.new(final and found.stop == "no_cure" and "fit.at_boundary" or "fit.near_boundary")
  end
  local by_trouble, blamed = {}, false
  for j, parameter in ipairs(found.parameters) do
    local status, part = found.status[j], parameter.part
    local term = part and (part == "shape" and design.shape.terms or design.terms[part].forced)[parameter.column]
    local trouble = status == "unidentified" and "not_identified"
      or status == "estimated"
        and not splines({ term })[1]
        and covariance.unstable(found.estimate[j], found.covariance[(j - 1) * size + j])
        and "unstable"
    if trouble and term and not (part == "incidence" and found.stop == "no_cure") then
      local warning = by_trouble[trouble .. part]
        or warnings.new("fit." .. trouble, { names = {}, part = part, firth = final or nil })
      all[#all + 1] = not warning.names[1] and warning or nil
      by_trouble[trouble .. part], blamed = warning, true
      table.insert(warning.names, term.name)
    elseif final and parameter.name and status ~= "estimated" and not (blamed and found.parameters[j - 1].part) then
      -- A term that is not identified takes the baseline's level at the means with it.
      local held_at = status == "limit" and found.estimate[j] or nil
      return list.append(
        all,
        { warnings.new("fit.baseline_not_identified", { name = parameter.name, held_at = held_at }) }
      )
    end
  end
  return all
end

---Adds to a design's warnings what a Weibull fit of its forced-in terms says about them and about the plateau.
---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Design
function diagnosis.examine(design, spec)
  local robust = design.problem.outcome.weight ~= nil
  local found =
    mle.maximize(design.problem, { model = "weibull", cure = spec.cure, robust = robust, threads = spec.threads })
  return warnings.attach(design, design.warning_records, diagnosis.of_maximum(found, design, false))
end

---The warnings for a point of the penalized solver's or of GMIFS, apart from those that the design has.
---@param design plateau.Design
---@param spec plateau.Spec
---@param estimate plateau.Estimate
---@return plateau.Warning[]
function diagnosis.of_point(design, spec, estimate)
  local drifted = spec.cure and designs.mean_cure(design, spec, estimate) < diagnosis.LEAST_CURE
  local all = { drifted and warnings.new "fit.drifted" or nil }
  for _, part in ipairs(not estimate.unidentified and {} or drifted and { "latency" } or PARTS) do
    local names = list.map(list.keys(estimate.unidentified[part]), function(number)
      return (designs.column(design, part, number)).name
    end)
    for _, warning in ipairs(design.warning_records) do
      names = warning.code == "fit.not_identified" and warning.part == part and list.without(names, warning.names)
        or names
    end
    all[#all + 1] = names[1] and warnings.new("fit.not_identified", { names = names, part = part, penalized = true })
  end
  return all
end

return diagnosis
