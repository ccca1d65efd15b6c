-- A fitted model as text: what was fitted, its coefficients, and its warnings.

local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local names = require "plateau.report.names"
local text = require "plateau.base.text"

---@param fit plateau.Fit
---@return string
local function heading(fit)
  local title = methods.of(fit.spec).title
  local sample = {
    text.count(fit.patients or fit.n, "patient") .. (fit.patients and " in " .. text.count(fit.n, "row") or ""),
    text.count(fit.events, "event"),
  }
  if fit.dropped > 0 then
    sample[#sample + 1] = text.count(fit.dropped, "row") .. " dropped for missing values"
  end
  if fit.imputed and fit.imputed.cells > 0 then
    sample[#sample + 1] = text.count(fit.imputed.cells, "missing candidate value") .. " set to the mean"
  end
  if fit.excluded > 0 then
    sample[#sample + 1] = text.count(fit.excluded, "row") .. " excluded by stset"
  end
  return ("%s %s, by %s\n%s"):format(
    names.capitalized(fit.model),
    fit.cure and "mixture cure model" or "model without cure",
    type(title) == "function" and title(fit) or title,
    text.wrap(("%s; log-likelihood %s"):format(table.concat(sample, ", "), text.fixed(fit.loglik, 3)))
  )
end

---@param fit plateau.Fit
---@param level? number of the intervals, in percent
---@return string
return function(fit, level)
  local method, sections = methods.of(fit.spec), { heading(fit) }
  local line = method.describe and method.describe(fit)
  sections[2] = line and text.wrap(line)
  local body = method.report or fit.penalized and "fit_penalized" or "fit_unpenalized"
  sections[#sections + 1] = require("plateau.report." .. body)(fit, level)
  return table.concat(list.append(sections, text.warnings(fit.warnings)), "\n\n")
end
