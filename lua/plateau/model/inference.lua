-- Standard errors, tests and intervals of an unpenalized model, on the variables' own scales.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local PARTS = require "plateau.model.parts"

local inference = {}

---One line of the table of estimates. Only a line whose status is "estimated" has numbers.
---@class plateau.Estimated
---@field part "incidence"|"latency"|"baseline"
---@field term string
---@field status? "estimated"|"base"|"omitted"|"not identified"
---@field coefficient? number
---@field se? number
---@field z? number
---@field p? number
---@field lower? number
---@field upper? number
---@field ratio? number odds, hazard or time ratio; for log_shape and log_rate, the shape and the rate
---@field ratio_lower? number
---@field ratio_upper? number
---@field unstable? boolean it has numbers, but they tell nothing, so it has no ratio

local INTERCEPT = { part = "incidence", column = 0 }

---What a part's ratios measure.
---@param model plateau.Fit
---@param part plateau.Part
---@return "odds"|"hazard"|"time"
function inference.ratio_kind(model, part)
  return part == "incidence" and "odds" or families.of(model).ratio
end

---@param model plateau.Fit
---@param owner string
---@return plateau.Inference
function inference.required(model, owner)
  if model.penalized then
    errors.raise(
      "%s: a penalized model has no standard errors or p-values, since the same data chose its terms; use select",
      owner
    )
  elseif not model.inference then
    errors.raise("%s: this model was fitted without standard errors", owner)
  end
  return model.inference
end

---The gradient of a part's predictor for a patient whose terms are zero, except perhaps one that is 1.
---@param model plateau.Fit
---@param part plateau.Part
---@param one? integer
---@return plateau.Gradient
local function at_zero(model, part, one)
  return covariance.of_predictor(model.inference, part, function(column)
    local term = model.terms[part][column]
    return term.sd > 0 and ((column == one and 1 or 0) - term.mean) / term.sd or 0
  end)
end

---@param line plateau.Estimated
---@param value number
---@param se number?
---@param reach number
---@return plateau.Estimated
local function fill(line, value, se, reach)
  line.status = se == math.huge and "not identified" or "estimated"
  if line.status == "estimated" then
    line.coefficient, line.se, line.ratio = value, se, math.exp(value)
  end
  if line.se then
    line.lower, line.upper = value - reach * se, value + reach * se
    line.ratio_lower, line.ratio_upper = math.exp(line.lower), math.exp(line.upper)
  end
  if line.se and line.part ~= "baseline" then
    line.z = value / se
    line.p = 2 * core.normal_cdf(-math.abs(line.z))
  end
  return line
end

---Where covariates stretch time, a coefficient multiplies every survival time by exp(-coefficient / shape).
---@param model plateau.Fit
---@param line plateau.Estimated
---@param gradient plateau.Gradient of the coefficient
---@param reach number
local function to_time_ratio(model, line, gradient, reach)
  gradient[covariance.position(model.inference, { name = "log_shape" })] = -line.coefficient
  local value, se = -line.coefficient / model.shape, covariance.se(model.inference, gradient) / model.shape
  line.ratio, line.ratio_lower, line.ratio_upper =
    math.exp(value), math.exp(value - reach * se), math.exp(value + reach * se)
end

---@param line plateau.Estimated
---@param known plateau.Inference
---@param position integer
---@param standardized number
local function mark_unstable(line, known, position, standardized)
  if line.se and covariance.unstable(standardized, known.covariance[position][position]) then
    line.unstable, line.ratio, line.ratio_lower, line.ratio_upper = true, nil, nil, nil
  end
end

---@param model plateau.Fit
---@param reach number
---@return plateau.Estimated
local function intercept_line(model, reach)
  local known = model.inference
  local se = known and covariance.se(known, at_zero(model, "incidence"))
  local line = fill({ part = "incidence", term = "_cons" }, model:coef("incidence")._cons, se, reach)
  if known then
    mark_unstable(line, known, covariance.position(known, INTERCEPT) --[[@as integer]], model.intercept)
  end
  return line
end

---@param model plateau.Fit
---@param part plateau.Part
---@param column integer
---@param reach number
---@return plateau.Estimated
local function term_line(model, part, column, reach)
  local term, known = model.terms[part][column], model.inference
  local line = { part = part, term = term.name, status = "omitted" }
  if not known then
    return term.coefficient ~= 0 and fill(line, fitted.slope(term), nil, reach) or line
  end
  local position = covariance.position(known, { part = part, column = column })
  if position and term.sd > 0 then
    fill(line, fitted.slope(term), covariance.se(known, { [position] = 1 }) / term.sd, reach)
    if line.se and inference.ratio_kind(model, part) == "time" then
      to_time_ratio(model, line, { [position] = 1 / term.sd }, reach)
    end
    mark_unstable(line, known, position, term.coefficient)
  end
  return line
end

---@param model plateau.Fit
---@param reach number
---@return plateau.Estimated[]
local function baseline_lines(model, reach)
  local known, lines = model.inference or { parameters = {} }, {}
  local function add(name, value, gradient)
    lines[#lines + 1] = fill({ part = "baseline", term = name }, value, covariance.se(known, gradient), reach)
    return lines[#lines]
  end
  local rate = covariance.position(known, { name = "log_rate" })
  if not rate then
    return lines
  end
  local shape, q = covariance.position(known, { name = "log_shape" }), covariance.position(known, { name = "q" })
  local shift, gradient = fitted.predictor_at_zero(model.terms.latency) / model.shape, { [rate] = 1 }
  for position, slope in pairs(at_zero(model, "latency")) do
    gradient[position] = slope / model.shape
  end
  if shape then
    gradient[shape] = -shift
    add("log_shape", math.log(model.shape), { [shape] = 1 })
  end
  add("log_rate", math.log(model.baseline.rate) + shift, gradient)
  if q then
    local line = add("q", model.baseline.q, { [q] = 1 })
    line.ratio, line.ratio_lower, line.ratio_upper = nil, nil, nil
  end
  return lines
end

---Every term, with each factor's base level, then the baseline. Without a covariance there are only coefficients.
---@param model plateau.Fit
---@param level? number
---@return plateau.Estimated[]
function inference.lines(model, level)
  local reach, lines = covariance.reach(level or covariance.level.default), {}
  for _, part in ipairs(PARTS) do
    for column, term in ipairs(model.terms[part]) do
      if term.levels and term.level == term.levels[2] then
        lines[#lines + 1] = { part = part, term = term.variable .. "=" .. term.levels[1], status = "base" }
      end
      lines[#lines + 1] = term_line(model, part, column, reach)
    end
    if part == "incidence" and model.cure then
      lines[#lines + 1] = intercept_line(model, reach)
    end
  end
  return list.append(lines, baseline_lines(model, reach))
end

---Standard errors by name, as `coef` gives the coefficients. That of a term that is not identified is infinite.
---@param model plateau.Fit
---@param part plateau.Part|"baseline" the baseline's are those of log_shape, log_rate and q
---@param given? { standardized: boolean? }
---@return table<string, number>
function inference.se(model, part, given)
  if part ~= "baseline" then
    fitted.check_part(part --[[@as plateau.Part]], "se")
  end
  local known, values = inference.required(model, "se"), {}
  if options.check(fitted.coef_options, given, "se").standardized then
    for j, parameter in ipairs(known.parameters) do
      if (parameter.part or "baseline") == part then
        local name = parameter.name or parameter.column == 0 and "_cons" or model.terms[part][parameter.column].name
        values[name] = covariance.se(known, { [j] = 1 })
      end
    end
    return values
  end
  for _, line in ipairs(inference.lines(model)) do
    if line.part == part then
      values[line.term] = line.status == "not identified" and math.huge or line.se
    end
  end
  return values
end

---@type plateau.Option[]
inference.table_options = { covariance.level }

local COLUMNS =
  { "part", "term", "coefficient", "se", "z", "p", "lower", "upper", "ratio", "ratio_lower", "ratio_upper", "status" }

---The printed table as a frame.
---@param model plateau.Fit
---@param given? { level: number? }
---@return plateau.Frame
function inference.table(model, given)
  inference.required(model, "estimates")
  local level = options.check(inference.table_options, given, "estimates").level
  return frame.from_records(COLUMNS, inference.lines(model, level))
end

---@class plateau.CureFraction
---@field label? string whose it is; nil for everyone's
---@field value number
---@field lower? number
---@field upper? number

---A cure fraction and its interval from the log odds of being susceptible.
---@param log_odds number
---@param se number?
---@param level? number
---@return plateau.CureFraction
function inference.cure_fraction(log_odds, se, level)
  local function cured(shift)
    return 1 / (1 + math.exp(log_odds + shift))
  end
  local margin = se and se < math.huge and se * covariance.reach(level or covariance.level.default) or nil
  return { value = cured(0), lower = margin and cured(margin), upper = margin and cured(-margin) }
end

---The cure fraction of everyone, of each level if incidence is one factor, or else of a patient at the means.
---@param model plateau.Fit
---@param confidence? number in percent
---@return plateau.CureFraction[]
function inference.cure_fractions(model, confidence)
  local some, known = model.terms.incidence, model.inference
  local levels = some[1] and some[1].levels
  if not levels or #some ~= #levels - 1 then
    local se = known and covariance.se(known, { [covariance.position(known, INTERCEPT)] = 1 })
    local fraction = inference.cure_fraction(model.intercept, se, confidence)
    fraction.label = some[1] and "at the covariates' means"
    return (fraction.lower or not some[1]) and { fraction } or {}
  end
  return list.map(levels, function(level, k)
    local log_odds = model:coef("incidence")._cons + (k > 1 and fitted.slope(some[k - 1]) or 0)
    local se = known and covariance.se(known, at_zero(model, "incidence", k - 1))
    local fraction = inference.cure_fraction(log_odds, se, confidence)
    fraction.label = ("with %s=%s"):format(some[1].variable, level)
    return fraction
  end)
end

---@param model plateau.Fit
---@return number aic
---@return number bic
function inference.information(model)
  return 2 * (model.parameters - model.loglik), math.log(model.n) * model.parameters - 2 * model.loglik
end

---The likelihood-ratio test of all covariates at once.
---@param model plateau.Fit
---@return { chi2: number, df: integer, p: number }?
function inference.overall_test(model)
  local null = model.inference and not model.inference.boundary and model.inference.null
  if not null or model.parameters <= null.parameters then
    return nil
  end
  local chi2, df = math.max(0, 2 * (model.loglik - null.loglik)), model.parameters - null.parameters
  return { chi2 = chi2, df = df, p = core.chi2_tail(chi2, df) }
end

return inference
