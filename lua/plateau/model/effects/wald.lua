-- fit:test, fit:lincom and fit:vce.

local coefficients = require "plateau.model.effects.coefficients"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local estimates = require "plateau.model.effects.estimates"
local frame = require "plateau.data.frame"
local hypotheses = require "plateau.model.effects.hypotheses"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

---@class plateau.WaldTest: plateau.Wald, plateau.Warned
---@field captions table<string, string> for each constraint, with the labels
---@field constraints string[] each is zero under the hypothesis
---@field table plateau.Frame
local Test = result.class "wald_test"

---@class plateau.Lincom: plateau.QuantitySummary
---@field name string
---@field caption string the same with the labels
---@field level number
---@field ratio_kind? string if its coefficients are all of one part
---@field ratio? number
---@field ratio_lower? number
---@field ratio_upper? number
---@field table plateau.Frame
local Lincom = result.class "lincom"

local wald = {}

---@type plateau.Option[]
wald.lincom_options = { covariance.level }

---@type plateau.Option[]
wald.vce_options = { { name = "correlation", type = "boolean", help = "Give correlations in place of covariances." } }

---@param linear plateau.Linear
---@param known plateau.Coefficient[]
---@return plateau.Value
---@return plateau.Coefficient[] used
local function value_of(linear, known)
  local used, weights = {}, {}
  for _, place in ipairs(list.keys(linear)) do
    if place > 0 and linear[place] ~= 0 then
      used[#used + 1], weights[#used + 1] = known[place], linear[place]
    end
  end
  return estimates.sum(used, weights, linear[0]), used
end

---@param model plateau.Fit
---@param hypothesis string|string[] terms that are all zero, or equations
---@return plateau.WaldTest
function wald.test(model, hypothesis)
  local known, constraints = coefficients.of(model, "test"), {}
  local sources = type(hypothesis) == "table" and hypothesis[1] and hypothesis or { hypothesis or "" }
  for _, source in
    ipairs(sources --[[@as string[] ]])
  do
    list.append(constraints, hypotheses.constraints(source, known, "test"))
  end
  local shown = list.map(constraints, function(linear)
    return hypotheses.show(linear, known)
  end)
  local test = estimates.wald(list.map(constraints, function(linear)
    return { (value_of(linear, known)) }
  end)) --[[@as plateau.WaldTest]]
  local untested = list.map(test.untested, function(k)
    return shown[k]
  end)
  if test.df == 0 then
    errors.raise "test: nothing of that can be tested: it is omitted, not identified, or zero by definition"
  end
  test.captions = {}
  for k, linear in ipairs(constraints) do
    test.captions[shown[k]] = hypotheses.caption(linear, known, model.labels)
  end
  test.constraints = list.unique(list.without(shown, untested))
  test.table = frame.from_records({ "chi2", "df", "p" }, { test })
  local left_out = untested[1] and warnings.new("effects.untested", { constraints = untested })
  return warnings.attach(setmetatable(test, Test), { left_out })
end

---@param model plateau.Fit
---@param expression string
---@param given? { level: number? }
---@return plateau.Lincom
function wald.lincom(model, expression, given)
  local level, known = options.check(wald.lincom_options, given, "lincom").level, coefficients.of(model, "lincom")
  local linear = hypotheses.combination(expression, known, "lincom")
  local value, used = value_of(linear, known)
  local made =
    options.merge(estimates.summarize({ value }, level), { name = hypotheses.show(linear, known), level = level })
  made.caption = hypotheses.caption(linear, known, model.labels)
  local parts = list.unique(list.pluck(used, "part"))
  if #parts == 1 and list.positions(PARTS)[parts[1]] and not list.positions(list.pluck(used, "name"))["_cons"] then
    made.ratio_kind = coefficients.ratio_kind(model, parts[1])
    estimates.add_ratio(made, { coefficients.log_ratio(model, parts[1], value) }, level)
  end
  made.table =
    frame.from_records(list.words "name estimate se lower upper p ratio ratio_lower ratio_upper status", { made })
  return setmetatable(made, Lincom)
end

---The covariance of the coefficients. The row and column of one that is not identified are missing.
---@param model plateau.Fit
---@param given? { correlation: boolean? }
---@return plateau.Frame
function wald.vce(model, given)
  local as_correlation = options.check(wald.vce_options, given, "vce").correlation
  local known = list.filter(coefficients.of(model, "vce"), function(coefficient)
    return next(coefficient.gradient)
  end)
  local scales = list.map(known, function(coefficient)
    local se = estimates.summarize({ coefficient }).se
    return se and (as_correlation and se or 1) or 0 / 0
  end)
  local names = list.map(known, function(coefficient)
    return coefficient.part .. ":" .. coefficient.name
  end)
  local columns = list.map(known, function(one, j)
    return list.map(known, function(other, k)
      return estimates.covariance({ one }, { other }) / (scales[j] * scales[k])
    end)
  end)
  return frame.new(list.concat({ "name" }, names), list.concat({ names }, columns))
end

return wald
