-- A dense or blended model as text: what it found, its strongest terms and, for a signature, its formula and price.

local families = require "plateau.model.families"
local fit_penalized = require "plateau.report.fit.penalized"
local fitted = require "plateau.model.fitted"
local learned = require "plateau.report.wording.learned"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local DIGITS = 5

---@param fit plateau.Fit
---@param part plateau.Part
---@param constant number
---@return string
local function sum(fit, part, constant)
  local slopes, words = fit:coef(part), { text.number(constant, DIGITS) }
  for _, term in ipairs(fit.terms[part]) do
    local slope = slopes[term.name]
    local name = term.name:find "[^%w_.]" and ("(%s)"):format(term.name) or term.name
    words[#words + 1] = slope
      and ("%s %s*%s"):format(slope < 0 and "-" or "+", text.number(math.abs(slope), DIGITS), name)
  end
  return table.concat(words, " ")
end

-- By the pieces of the model. S is the survival of the latency alone.
local CURED = { mixture = "1 / (1 + exp(a))", nonmixture = "1 / (1 + exp(a))", promotion = "exp(-exp(a))" }
local SURVIVAL =
  { none = "S", mixture = "cured + (1 - cured) * S", nonmixture = "cured^(1 - S)", promotion = "cured^(1 - S)" }
local LAWS = { extreme = "exp(-exp(%s))", logistic = "1 / (1 + exp(%s))", normal = "1 - normal(%s)" }

---@param fit plateau.Fit
---@return string
local function formula(fit)
  local pieces, at_zero, lines = families.model(fit.spec), fitted.predictor_at_zero(fit.terms.latency), {}
  lines[1] = fit.cure and "a = " .. sum(fit, "incidence", fit:coef("incidence")._cons) or nil
  lines[#lines + 1] = "b = " .. sum(fit, "latency", at_zero)
  lines[#lines + 1] = fit.cure and "cured = " .. CURED[pieces.cure] or nil
  local law, own = LAWS[pieces.law], fit.baseline
  if law and (pieces.baseline == "loglinear" or pieces.baseline == "exponential") then
    local clock = ("%s*log(%s*t) + b"):format(text.number(own.shape, DIGITS), text.number(own.rate, DIGITS))
    list.append(lines, { "S = " .. law:format(clock), "survival to time t = " .. SURVIVAL[pieces.cure] })
  else
    lines[#lines + 1] = "survival needs the saved model's baseline; use predict"
  end
  local title = fit.recipe and "Formula, on the variables as the recipe leaves them" or "Formula"
  return title
    .. "\n"
    .. table.concat(
      list.map(lines, function(line)
        return text.wrap("  " .. line, "      ")
      end),
      "\n"
    )
end

---@param price plateau.SignaturePrice
---@return string
local function price_table(price)
  local function row(name, scores)
    return { name, text.fixed(scores.auc, 3), text.fixed(scores.brier, 3) }
  end
  local rows = { row("Signature", price.short), row("Full model", price.full) }
  local title = "Held-out price, for an event by time %s; each fold chooses its own genes\n"
  return title:format(text.number(price.horizon)) .. text.table({ "Model", "AUC (IPCW)", "Brier score" }, rows)
end

---@param fit plateau.Fit
---@return string
return function(fit)
  local sections = { text.wrap(learned.found(fit)), fit_penalized(fit) }
  if fit.details.price then
    list.append(sections, { formula(fit), price_table(fit.details.price) })
  end
  return table.concat(sections, "\n\n")
end
