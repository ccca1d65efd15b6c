-- A fitted model as text: what was fitted, its coefficients, and its warnings.

local list = require "plateau.base.list"
local names = require "plateau.report.names"
local text = require "plateau.base.text"

---@param fit plateau.Fit
---@return string
local function heading(fit)
  local method = fit.method == "gmifs" and "GMIFS"
    or fit.method == "mle" and "maximum likelihood"
    or fit.spec.penalty and "the " .. names.of(fit.spec.penalty) .. " penalty"
    or "penalized likelihood"
  local sample = { text.count(fit.n, "patient"), text.count(fit.events, "event") }
  if fit.dropped > 0 then
    sample[#sample + 1] = text.count(fit.dropped, "row") .. " dropped for missing values"
  end
  if fit.excluded > 0 then
    sample[#sample + 1] = text.count(fit.excluded, "row") .. " excluded by stset"
  end
  return ("%s %s, by %s\n%s"):format(
    names.capitalized(fit.model),
    fit.cure and "mixture cure model" or "model without cure",
    method,
    text.wrap(("%s; log-likelihood %s"):format(table.concat(sample, ", "), text.fixed(fit.loglik, 3)))
  )
end

---@param fit plateau.Fit
---@param level? number of the intervals, in percent
---@return string
return function(fit, level)
  local body = require(fit.tuning and "plateau.report.fit_penalized" or "plateau.report.fit_unpenalized")(fit, level)

  return table.concat(list.concat({ heading(fit), body }, text.warnings(fit.warnings)), "\n\n")
end
