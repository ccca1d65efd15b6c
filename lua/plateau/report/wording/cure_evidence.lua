-- The wording and tables of `curetest`, which the terminal and the HTML report share.

local estimates = require "plateau.report.wording.estimates"
local list = require "plateau.base.list"
local names = require "plateau.report.wording.names"
local text = require "plateau.base.text"

local evidence = {}

local FEW_EVENTS = 30

---@param fraction plateau.CureFraction
---@return string
function evidence.fraction(fraction)
  if fraction.value == 0 and not fraction.upper then
    return "0 (boundary)"
  end
  return estimates.interval(fraction.value, fraction.lower, fraction.upper)
end

---@param test plateau.Curetest
---@return string headline
---@return string reason
local function judgement(test)
  local p = estimates.p(test.best.p)
  if test.verdict == "no cure" then
    local rival = "A %s model in which no one is cured fits about as well (%s). Either few are cured, or follow-up is "
      .. "too short to show it."
    return "The data do not support a cure model.",
      test.events == test.n and "Every patient had the event."
        or test.best.p < 0.05 and "The cure fraction is below 2.5%, too small to model."
        or rival:format(names.of(test.best.noncure), p):gsub("^A e", "An e")
  end
  local better = ("A cure model fits better than any model without cure (%s)"):format(p)
  if test.verdict == "supported" then
    return "The data support a cure model.", better .. ", and follow-up is long enough to show the plateau."
  end
  local effect = test.supported and "depends somewhat on the latency model" or "rests on extrapolation"
  local tail = ", but the fitted tail is still falling when follow-up ends (r = %.2f), so the cure fraction %s."
  local late = tail:format(test.receus.uncured_share, effect)
  return test.supported and "The data support a cure model, though follow-up is only just long enough."
    or "The data do not support a cure model: follow-up is too short.",
    better .. late
end

---@param test plateau.Curetest
---@return string headline
---@return string reason
function evidence.verdict(test)
  local headline, reason = judgement(test)
  local few = test.events < FEW_EVENTS
    and (" With only %s, these tests are rough."):format(text.count(test.events, "event"))
  return headline, reason .. (few or "")
end

---@param test plateau.Curetest
---@return string[] header
---@return string[][] rows
function evidence.tests(test)
  local rows, late, receus = {}, test.follow_up, test.receus
  local function add(question, name, statistic, p)
    rows[#rows + 1] = p and { question, name, statistic, type(p) == "string" and p or text.p_value(p) } or nil
  end
  add(
    "Is anyone cured?",
    "* Best cure model against best without",
    "LR " .. text.fixed(test.best.statistic, 2),
    test.best.p
  )
  local null = ", simulated " .. names.of(test.best.noncure) .. " null"
  if test.simulated.best then
    add("", "Maller-Zhou" .. null, "plateau " .. text.fixed(test.plateau.value, 3), test.simulated.best)
  end
  local statistic = receus.cure and ("r %.3f, cure %.3f"):format(receus.uncured_share, receus.cure_fraction)
  local decision = receus.accepted and "yes" or test.verdict == "marginal follow-up" and "borderline" or "no"
  add("Is follow-up enough?", "* RECeUS, " .. names.of(receus.family), statistic or "no cure by AIC", decision)
  add("", "Maller-Zhou" .. null, "N " .. late.N, late.p)
  return { "Question", "Test", "Statistic", "p" }, rows
end

---@param test plateau.Curetest
---@return string[] header
---@return string[][] rows
function evidence.families(test)
  return { "Latency", "AIC with cure", "AIC without", ("Cure fraction (%g%% interval)"):format(test.level), "r" },
    list.map(test.families, function(fit)
      local with, without = text.fixed(fit.aic_cure, 2), text.fixed(fit.aic_noncure, 2)
      local fraction = evidence.fraction(fit.cure_fraction)
      return { names.of(fit.family), with, without, fraction, text.fixed(fit.uncured_share, 3) }
    end)
end

---@param test plateau.Curetest
---@return string
function evidence.headline_method(test)
  local sentence = "The cure fraction is that of the best cure model, the %s. Its %g%% interval spans every law that "
    .. "fits nearly as well%s."
  return sentence:format(
    names.of(test.best.cure),
    test.level,
    test.curve ~= "net survival" and ", and the curve's late height" or ""
  )
end

---@param test plateau.Curetest
---@return string
function evidence.key(test)
  local key = "The verdict rests on the tests marked *. A small p favours a cure model. RECeUS wants a cure fraction "
    .. "above 0.025 with r below 0.05; r is the survival of the susceptible over everyone's when follow-up ends. "
    .. "The verdict allows r up to 0.15, with a caution. "
    .. "The last event is at %s; %s followed beyond it, up to %s."
  local simulated = (" Simulated tests use %s (seed %d)."):format(text.count(test.replicates, "cohort"), test.seed)
  local late = test.follow_up
  return key:format(
    text.number(late.last_event),
    text.count(late.beyond, "patient is", "patients are"),
    text.number(late.longest)
  ) .. (test.simulated.best and simulated or "")
end

return evidence
