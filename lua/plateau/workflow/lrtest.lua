-- plateau.lrtest: the likelihood-ratio test of one unpenalized model within another.

local captions = require "plateau.data.captions"
local core = require "plateau.core"
local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local result = require "plateau.base.result"
local terms = require "plateau.data.terms"
local warnings = require "plateau.base.warnings"

---@class plateau.Lrtest: plateau.Warned
---@field chi2 number
---@field df integer
---@field p number
---@field boundary boolean it tests a cure fraction of zero, so the law is half zero and half chi-square(1)
---@field models { loglik: number, parameters: integer, aic: number, bic: number }[] the smaller first
---@field tested string[] what only the larger model has
local Lrtest = result.class "lrtest"

local lrtest = {}

---@type plateau.Option[]
lrtest.options = {}

---@param small plateau.Fit
---@param large plateau.Fit
local function check_same_rows(small, large)
  if small.n ~= large.n then
    local message = "lrtest: the models use %d and %d rows; fit both on the rows that have every variable"
    errors.raise(message, small.n, large.n)
  elseif not fitted.same_sample(small, large) then
    errors.raise "lrtest: the models have different patients, outcomes or time units; fit both on the same data"
  end
end

---Whether the other term's effect holds the first's variable in that form. A factor holds it in any form.
---@param one plateau.Term
---@param other plateau.Term
---@return boolean
local function holds(one, other)
  if one.variable ~= other.variable or other.levels then
    return one.variable == other.variable
  elseif one.piece then
    return other.piece ~= nil and not list.without(one.knots, other.knots)[1]
  end
  return not other.piece and (not one.levels or #one.levels == 2)
end

---The effects that a model has and the other does not hold. The cells of a product hold its margins.
---@param some plateau.Term[]
---@param others plateau.Term[]
---@return plateau.Term[]
local function unheld(some, others)
  return list.filter(some, function(term)
    local own = terms.simple { term }
    return not list.filter(others, function(other)
      local factors = list.filter(terms.simple { other }, function(factor)
        local is_base = other.factors and factor.levels and factor.level == factor.levels[1]
        return not is_base or list.positions(list.pluck(own, "variable"))[factor.variable]
      end)
      return #factors == #own and effects.paired(own, factors, holds)
    end)[1]
  end)
end

---The effects that only the larger model has.
---@param small plateau.Fit
---@param large plateau.Fit
---@param part plateau.Part|"shape"
---@return string[]
local function extra_terms(small, large, part)
  local few, many = small.terms[part] or {}, large.terms[part] or {}
  local stray = unheld(few, many)[1]
  if stray then
    local message = "lrtest: the models are not nested, as only the smaller has '%s' in %s; compare by AIC"
    errors.raise(message, terms.effect(stray), part)
  end
  local in_small = list.positions(list.map(few, terms.effect))
  return list.unique(list.map(unheld(many, few), function(term)
    return ("%s%s in %s"):format(
      captions.term(large.labels, terms.effect(term)),
      term.levels and in_small[term.variable] and " as a factor" or "",
      part
    )
  end))
end

---@param small plateau.Fit
---@param large plateau.Fit
---@return string[]
local function differences(small, large)
  local tested = list.concat(extra_terms(small, large, "incidence"), extra_terms(small, large, "latency"))
  list.append(tested, extra_terms(small, large, "shape"))
  if small.cure and large.cure and small.spec.cure ~= large.spec.cure then
    errors.raise "lrtest: the models have different kinds of cure, so they are not nested; compare them by AIC"
  end
  for _, setting in ipairs(small.cure == large.cure and { "ties", "strata" } or {}) do
    if small.spec[setting] ~= large.spec[setting] then
      errors.raise("lrtest: the models differ in %s, so their likelihoods cannot be compared", setting)
    end
  end
  local knots, more = small.spec.knots, large.spec.knots
  if knots and more and (list.without(knots, more)[1] or knots[1] ~= more[1] or knots[#knots] ~= more[#more]) then
    errors.raise "lrtest: the larger spline lacks the smaller's knots or boundaries; give times, or compare by AIC"
  end
  tested[#tested + 1] = knots and more and #more > #knots and "more knots" or nil
  if small.model ~= large.model then
    if not list.positions(families.of(small).within or {})[large.model] then
      errors.raise("lrtest: %s is no special case of %s; compare them by AIC", small.model, large.model)
    end
    tested[#tested + 1] = ("%s against %s latency"):format(large.model, small.model)
  end
  if small.cure ~= large.cure then
    if small.cure or #tested > 0 or families.of(large).step_baseline then
      errors.raise "lrtest: a test of cure needs two parametric models that differ in nothing else; see curetest"
    end
    tested[1] = "a cure fraction"
  end
  return tested
end

---@param model plateau.Fit
---@return table
local function summary(model)
  local aic, bic = inference.information(model)
  return { loglik = model.loglik, parameters = model.parameters, aic = aic, bic = bic }
end

---@param model plateau.Fit
---@return boolean
local function is_regular(model)
  return #(model.inference.flat or {}) == 0
end

---@param small plateau.Fit
---@param large plateau.Fit in either order
---@return plateau.Lrtest
function lrtest.run(small, large)
  if result.kind(small) ~= "fit" or result.kind(large) ~= "fit" then
    errors.raise "lrtest: give two models from plateau.fit"
  elseif small.penalized or large.penalized then
    fitted.inference(small.penalized and small or large, "lrtest")
  elseif small.filled or large.filled then
    errors.raise "lrtest: a model that was pooled over imputations has no likelihood; use test"
  elseif small.spec.firth or large.spec.firth then
    errors.raise "lrtest: Firth's penalty differs between the models, so their likelihoods cannot be compared"
  elseif small.inference.robust or large.inference.robust then
    errors.raise "lrtest: with weights or clusters a likelihood ratio has no chi-square law; use the z tests"
  end
  if small.parameters > large.parameters then
    small, large = large, small
  end
  check_same_rows(small, large)
  local tested, df, chi2 =
    differences(small, large), large.parameters - small.parameters, 2 * (large.loglik - small.loglik)
  if df == 0 then
    errors.raise("lrtest: both models have %d parameters, so there is nothing to test", small.parameters)
  elseif chi2 < -1e-4 then
    errors.raise "lrtest: the larger model fits worse, so it missed its maximum or its data differ; use fewer terms"
  end
  local boundary = small.cure ~= large.cure
  chi2 = math.max(chi2, 0)
  local regular = boundary or is_regular(small) and is_regular(large)
  local test = setmetatable({
    chi2 = chi2,
    df = df,
    p = chi2 > 0 and core.chi2_tail(chi2, df) / (boundary and 2 or 1) or 1,
    boundary = boundary,
    tested = tested,
    models = { summary(small), summary(large) },
  }, Lrtest)
  return warnings.attach(test, { not regular and warnings.new "fit.irregular_test" or nil })
end

return lrtest
