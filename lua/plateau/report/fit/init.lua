-- A fitted model as text: what was fitted, its coefficients, and its warnings.

local estimates = require "plateau.report.wording.estimates"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local names = require "plateau.report.wording.names"
local terms = require "plateau.data.terms"
local text = require "plateau.base.text"

local CURES = {
  [true] = "mixture cure model",
  [false] = "model without cure",
  promotion = "promotion-time cure model",
  nonmixture = "non-mixture cure model",
}

---What the outcome makes of the model's survival.
---@param fit plateau.Fit
---@return string
local function meaning(fit)
  local said =
    { fit.outcome.background and "Survival is relative to the general population's, and hazards are in excess of it." }
  said[#said + 1] = fit.competing
    and (
      "%s: the model is of the event's own hazard, and of "
      .. "survival if nothing competed. Predictions add its cumulative incidence."
    ):format(text.count(fit.competing.events, "competing event"))
  return table.concat(said, " ")
end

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
    CURES[fit.spec.cure],
    type(title) == "function" and title(fit) or title,
    text.wrap(table.concat(sample, ", ") .. (fit.filled and "" or "; log-likelihood " .. text.fixed(fit.loglik, 3)))
  )
end

---Terms keep the names that commands take, so the labels of those forced in follow the table. A journal's has them.
---@param fit plateau.Fit
---@return string?
local function legend(fit)
  local said, labels = {}, not text.journal and fit.labels or {}
  for _, part in ipairs(fitted.parts(fit)) do
    for _, term in ipairs(fit.terms[part]) do
      for _, name in ipairs(term.forced and terms.variables { term } or {}) do
        said[#said + 1] = labels[name] and text.plain(name .. " is " .. labels[name])
      end
    end
  end
  return said[1] and "Labels: " .. table.concat(list.unique(said), "; ") .. "."
end

---@param fit plateau.Fit
---@param level? number of the intervals, in percent
---@return string
return function(fit, level)
  local method, sections = methods.of(fit.spec), { heading(fit) }
  local line = method.describe and method.describe(fit)
  sections[2] = line and text.wrap(line)
  sections[#sections + 1] = meaning(fit) ~= "" and text.wrap(meaning(fit)) or nil
  local body = method.report or fit.penalized and "penalized" or "unpenalized"
  sections[#sections + 1] = require("plateau.report.fit." .. body)(fit, level)
  local notes = list.concat({ legend(fit) }, { estimates.knots(fit) })
  sections[#sections + 1] = notes[1] and text.wrap(table.concat(notes, " "))
  return table.concat(list.append(sections, text.warnings(fit.warnings)), "\n\n")
end
