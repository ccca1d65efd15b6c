-- The tuning and coefficients of a penalized model. It has no p-values, which selection would invalidate.

local families = require "plateau.model.families"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local names = require "plateau.report.wording.names"
local recipe = require "plateau.data.recipe"
local text = require "plateau.base.text"

local MOST_SHOWN, MOST_EXPORTED = 15, 200

local RULES = { ["1se"] = ", one-standard-error rule", ["1sd"] = ", one-standard-deviation rule" }

local WORDING = {
  odds = { title = "odds of not being cured", ratio = "Odds ratio per SD" },
  causes = { title = "minus the log of the chance of cure", ratio = "Hazard ratio per SD" },
  hazard = { title = "hazard", ratio = "Hazard ratio per SD" },
  time = { title = "time to the event", ratio = "Time ratio per SD" },
}

---@param fit plateau.Fit
---@return string
local function choice(fit)
  local point = list.map(list.keys(fit.chosen), function(name)
    return name .. " " .. text.number(fit.chosen[name])
  end)
  local how = not fit.criterion and "as given" or "chosen by " .. names.of(fit.criterion)
  if fit.tuning.columns.score then
    local spec = fit.spec
    local parts = spec.holdout and ("%.0f%% held out"):format(100 * spec.holdout) or spec.folds .. " folds"
    how = ("%s (%s%s, seed %d)"):format(how, parts, RULES[spec.rule] or "", spec.seed)
  end
  return text.wrap(("At %s, %s."):format(table.concat(point, ", "), how))
end

---The forced-in terms, then the strongest candidates.
---@param fit plateau.Fit
---@param part plateau.Part
---@return string
local function coefficients(fit, part)
  local forced, chosen = {}, {}
  for _, term in ipairs(fit.terms[part]) do
    table.insert(term.forced and forced or chosen, term)
  end
  table.sort(chosen, function(a, b)
    local first, second = math.abs(a.coefficient), math.abs(b.coefficient)
    return first > second or first == second and a.name < b.name
  end)
  local slopes, most = fit:coef(part), text.journal and MOST_EXPORTED or MOST_SHOWN
  ---@type (string[]|string)[]
  local rows = list.map(list.concat(forced, list.first(chosen, most)), function(term)
    local name = term.forced and term.name .. " (forced in)" or term.name
    local slope = text.number(slopes[term.name] or 0)
    return { name, slope, text.fixed(term.coefficient, 3), text.fixed(inference.ratio_per_sd(fit, part, term), 3) }
  end)
  if #chosen > most then
    rows[#rows + 1] = ("... and %d smaller (estimates table, or fit:coef in Lua)"):format(#chosen - most)
  end
  if slopes._cons then
    rows[#rows + 1] = { "_cons", text.number(slopes._cons) }
  end
  local wording = WORDING[inference.ratio_kind(fit, part)]
  local title = part == "incidence" and "Incidence: " .. wording.title
    or fit.cure and ("Latency: %s %s"):format(
      wording.title,
      fit.spec.cure == true and "if not cured" or "of one latent cause"
    )
    or wording.title:gsub("^%l", string.upper)
  title = ("%s (%d of %s)"):format(title, #chosen, text.count(fit.offered[part], "candidate"))
  local header = { "Term", "Coefficient", "Per SD", wording.ratio }
  return #rows == 0 and title or title .. "\n" .. text.table(header, rows)
end

---@param fit plateau.Fit
---@return string
return function(fit)
  local facts = {}
  if fit.cure then
    facts[1] = ("Mean predicted cure fraction %.3f; cutoff %s."):format(fit.cure_fraction, text.number(fit.cutoff, 3))
  end
  if fit.shape and fit.rate then
    local shape, rate = text.number(fit.shape), text.number(fit.rate)
    facts[#facts + 1] = ("Shape %s; rate %s at covariates of zero."):format(shape, rate)
  end
  if fit.withheld and fit.withheld[1] then
    facts[#facts + 1] = ("Forced into one part, and no candidate for the other unless named: %s."):format(
      text.some(fit.withheld)
    )
  end
  facts[#facts + 1] = "A positive coefficient is bad for the patient. These terms are tuned to predict, and many "
    .. "may be false: cureselect (plateau.select in Lua) controls the false discovery rate."
  local history = { fit.recipe and fit.recipe.log[1] and text.wrap(recipe.describe(fit.recipe)) }
  history[#history + 1] = fit.chosen and choice(fit)
  local sections = { history[1] and table.concat(history, "\n") }
  sections[#sections + 1] = fit.cure and coefficients(fit, "incidence") or nil
  sections[#sections + 1] = families.of(fit).has_latency and coefficients(fit, "latency") or nil
  sections[#sections + 1] = text.wrap(table.concat(facts, " "))
  return table.concat(sections, "\n\n")
end
