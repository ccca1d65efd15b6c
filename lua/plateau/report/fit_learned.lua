-- A dense or blended model as text: what it found, its strongest terms and, for a signature, its formula and price.

local fit_penalized = require "plateau.report.fit_penalized"
local learned = require "plateau.report.learned"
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
    words[#words + 1] = slope
      and ("%s %s*%s"):format(slope < 0 and "-" or "+", text.number(math.abs(slope), DIGITS), term.name)
  end
  return table.concat(words, " ")
end

---@param fit plateau.Fit
---@return string
local function formula(fit)
  local at_zero, lines = require("plateau.model.fitted").predictor_at_zero(fit.terms.latency), {}
  lines[1] = fit.cure and "a = " .. sum(fit, "incidence", fit:coef("incidence")._cons) or nil
  lines[#lines + 1] = "b = " .. sum(fit, "latency", at_zero)
  lines[#lines + 1] = fit.cure and "chance of cure = 1 / (1 + exp(a))" or nil
  if fit.baseline.family == "weibull" then
    lines[#lines + 1] = ("survival to time t%s = exp(-(%s*t)^%s * exp(b))"):format(
      fit.cure and ", if not cured" or "",
      text.number(fit.baseline.rate, DIGITS),
      text.number(fit.baseline.shape, DIGITS)
    )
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
  local rows = list.map({ { "Signature", price.short }, { "Full model", price.full } }, function(row)
    return { row[1], text.fixed(row[2].auc, 3), text.fixed(row[2].brier, 3) }
  end)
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
