-- The wording of an unpenalized model's results, which the terminal and the HTML report share.

local captions = require "plateau.data.captions"
local families = require "plateau.model.families"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local terms = require "plateau.data.terms"
local text = require "plateau.base.text"

local estimates = {}

estimates.interval = text.interval

---A curve falls to zero whenever the patient followed longest has an event, and then estimates no cure fraction.
---@param curve plateau.SurvivalCurve
---@return string
function estimates.plateau(curve)
  return curve.plateau > 0 and text.fixed(curve.plateau, 3) or "not seen"
end

---"p = 0.012", "p < 1e-300".
---@param p number
---@return string
function estimates.p(p)
  local shown = text.p_value(p)
  return shown:find "^<" and "p < " .. shown:sub(2) or "p = " .. shown
end

---The ratio and its limits, with as many digits as tell them apart. A number that is no logarithm stands for itself.
---@param line plateau.Estimated
---@return string[]
function estimates.ratio_cells(line)
  if line.unstable or line.of_spline then
    return { line.unstable and "(unstable)" or "", "", "" }
  end
  local values = line.ratio and { line.ratio, line.ratio_lower, line.ratio_upper }
    or { line.coefficient, line.lower, line.upper }
  local width = values[2] and math.abs(values[3] / values[2] - 1) or 1
  local digits = width < 0.01 and math.min(9, 2 - math.floor(math.log(width + 1e-12, 10))) or 4
  return list.map({ 1, 2, 3 }, function(k)
    return values[k] and (("%#." .. digits .. "g"):format(values[k]):gsub("%.$", "")) or "."
  end)
end

---@param fit plateau.Fit
---@param part plateau.Part|"shape"|"baseline"
---@return string title
---@return string ratio the heading of its ratios
function estimates.part(fit, part)
  if part == "baseline" then
    return "Baseline, at covariates of zero" .. (fit.terms.shape and ", with the shape's at their means" or ""), "Value"
  elseif part == "shape" then
    return "Shape: a positive coefficient means events that lie closer together in time.", "Shape ratio"
  elseif part == "incidence" and inference.ratio_kind(fit, "incidence") == "causes" then
    return "Incidence: minus the log of the chance of cure. A positive coefficient means fewer cures.", "Haz. ratio"
  elseif part == "incidence" then
    return "Incidence: odds of not being cured. A positive coefficient means fewer cures.", "Odds ratio"
  end
  local kind = inference.ratio_kind(fit, "latency")
  local title = "Latency: %s%s. A positive coefficient means earlier events."
  return title:format(
    kind == "time" and "time to the event"
      or families.of(fit).subdistribution and "hazard of the cumulative incidence"
      or "hazard",
    fit.spec.cure == true and " if not cured" or fit.cure and " of one latent cause" or ""
  ),
    kind == "time" and "Time ratio" or families.of(fit).subdistribution and "Subhaz. ratio" or "Haz. ratio"
end

---@param fit plateau.Fit
---@return string
function estimates.fit_statistics(fit)
  local parts, test, known = {}, inference.overall_test(fit), fit.inference or {}
  if test then
    parts[1] = ("LR chi2(%d) = %.2f against no covariates, %s."):format(test.df, test.chi2, estimates.p(test.p))
  end
  local described = methods.of(fit.spec).describe
  if families.of(fit).step_baseline and not described then
    parts[#parts + 1] = "Ties by Breslow's method."
  elseif inference.ratio_kind(fit, "latency") == "time" and fit.terms.latency[1] then
    parts[#parts + 1] = "A time ratio is exp(-coefficient / shape)."
  end
  if known.imputations then
    local filled = list.map(fit.filled, function(one)
      return ("%s (%d)"):format(one.variable, one.count)
    end)
    local pooled = "Pooled over %d imputations by Rubin's rules (seed %d), with Student's law%s. Values imputed: %s."
    local robust = known.robust and " and robust standard errors" or ""
    parts[#parts + 1] = pooled:format(known.imputations, fit.spec.seed, robust, text.some(filled, 20))
    return table.concat(parts, " ")
  elseif known.profile then
    parts[#parts + 1] = "Firth's penalty: the terms' intervals and p-values are from the penalized profile likelihood."
    return table.concat(parts, " ")
  elseif described and families.of(fit).step_baseline then
    return table.concat(parts, " ")
  elseif known.robust then
    parts[#parts + 1] = ("Robust standard errors%s."):format(
      known.clusters and ", over " .. text.count(known.clusters, "cluster") or ""
    )
  elseif known.method == "likelihood" and families.of(fit).step_baseline then
    parts[#parts + 1] = "Standard errors from the profile likelihood."
  elseif known.method == "likelihood" then
    local aic, bic = inference.information(fit)
    parts[#parts + 1] = ("AIC %.2f, BIC %.2f, with %s."):format(aic, bic, text.count(fit.parameters, "parameter"))
  elseif known.method == "bootstrap" then
    local failed = (known.failures or 0) > 0 and ("; %d more failed"):format(known.failures) or ""
    local samples = text.count(known.replicates, "bootstrap sample")
    parts[#parts + 1] = ("Standard errors from %s (seed %d%s)."):format(samples, fit.spec.seed, failed)
  else
    parts[#parts + 1] = "No standard errors were computed."
  end
  return table.concat(parts, " ")
end

---@param fit plateau.Fit
---@return string? nil if it has no spline
function estimates.knots(fit)
  local function sentence(whose, knots)
    return ("Knots of %s: %s."):format(
      whose,
      table.concat(
        list.map(knots, function(knot)
          return text.number(knot)
        end),
        ", "
      )
    )
  end
  local said = list.map(terms.splines(list.concat(fit.terms.incidence, fit.terms.latency)), function(term)
    return sentence(text.plain(captions.term(fit.labels, term.variable)), term.knots)
  end)
  said[#said + 1] = fit.spec.knots and sentence("time", fit.spec.knots)
  return said[1] and table.concat(list.unique(said), " ")
end

---@param fit plateau.Fit with cure
---@param level? number
---@return string[]
function estimates.cure_fractions(fit, level)
  if fit.inference and fit.inference.boundary then
    return { "Cure fraction: 0, at its boundary" }
  end
  local lines = list.map(inference.cure_fractions(fit, level), function(fraction)
    local value = estimates.interval(fraction.value, fraction.lower, fraction.upper)
    local whose, note =
      fraction.label and " " .. fraction.label or "", fraction.lower and (" (%g%% interval)"):format(level or 95) or ""
    return ("Cure fraction%s%s: %s"):format(whose, note, value)
  end)
  if fit.terms.incidence[1] then
    table.insert(lines, 1, ("Cure fraction, averaged over the patients: %.3f"):format(fit.cure_fraction))
  end
  return lines
end

return estimates
