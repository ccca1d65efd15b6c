-- Maximum likelihood for a parametric model without candidates.

local core = require "plateau.core"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local PARTS = require "plateau.model.parts"

local mle = {}

---@param result plateau.MleResult
---@return boolean
function mle.succeeded(result)
  return result.outcome == "maximum" or result.outcome == "no_cure"
end

---@param result plateau.MleResult
---@return integer
function mle.parameter_count(result)
  return #list.filter(result.estimated, function(estimated)
    return estimated
  end)
end

---The baseline and the incidence intercept, both at the means.
---@param job plateau.MleJob
---@param result plateau.MleResult
---@return table baseline
---@return number? intercept
function mle.baseline(job, result)
  local rate_at = 2 + #(job.problem.incidence and job.problem.incidence.forced or {})
  local values = result.estimate
  return {
    family = job.family == "exponential" and "weibull" or job.family,
    rate = math.exp(values[rate_at]),
    shape = math.exp(values[rate_at + 1]),
    q = (job.family == "gengamma" or job.family == "gamma") and values[#values] or nil,
  },
    job.cure and values[1] or nil
end

---What each position of a result stands for.
---@param terms table
---@return plateau.Parameter[]
local function all_parameters(terms)
  local parameters = { { part = "incidence", column = 0 } }
  for _, part in ipairs(PARTS) do
    if part == "latency" then
      list.append(parameters, { { name = "log_rate" }, { name = "log_shape" } })
    end
    for column in ipairs(terms[part] and terms[part].forced or {}) do
      parameters[#parameters + 1] = { part = part, column = column }
    end
  end
  return list.append(parameters, { { name = "q" } })
end

---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@return plateau.Inference
local function inference_of(result, parameters)
  local kept = list.filter(list.range(#parameters), function(j)
    return result.estimated[j]
  end)
  return {
    method = "likelihood",
    boundary = result.outcome == "no_cure" or nil,
    parameters = list.map(kept, function(j)
      return parameters[j]
    end),
    covariance = list.map(kept, function(j)
      return list.map(kept, function(k)
        return result.covariance[(j - 1) * #parameters + k]
      end)
    end),
  }
end

---@param design table
---@param family string
---@param spec table
---@return plateau.Maximized
local function maximize(design, family, spec)
  local problem, cure, parameters = design.problem, spec.cure ~= false, all_parameters(design.terms)
  local job = { problem = problem, family = family, cure = cure }
  local empty = { problem = { outcome = problem.outcome }, family = family, cure = cure }
  local results = core.mle(#parameters > #all_parameters {} and { job, empty } or { job }, spec.threads)
  return { job = job, result = results[1], null = results[#results], parameters = parameters }
end

---@param job plateau.MleJob
---@param result plateau.MleResult
local function refuse_failure(job, result)
  local events = 0
  for _, event in ipairs(job.problem.outcome.event) do
    events = events + event
  end
  local size = ("%s in %d rows"):format(text.count(events, "event"), job.problem.outcome.n)
  if result.outcome == "unbounded" then
    errors.raise(
      "the %s shape grows without limit: the event times are all equal, or the latency terms predict them exactly "
        .. "(%s); use fewer latency terms, or model = 'exponential'",
      job.family,
      size
    )
  end
  errors.raise("the %s likelihood reached no maximum (%s); use fewer terms or a simpler model", job.family, size)
end

---@param design table only `problem` and the names in `terms` are used
---@param spec table `model`, `cure` and `threads`
---@return table estimate
function mle.estimate(design, spec)
  local found = maximize(design, families.of(spec).law --[[@as string]], spec)
  local job, result, null, parameters = found.job, found.result, found.null, found.parameters
  if not mle.succeeded(result) then
    refuse_failure(job, result)
  end

  local coefficients = { incidence = {}, latency = {} }
  for j, parameter in ipairs(parameters) do
    if parameter.part and parameter.column > 0 and result.estimated[j] then
      coefficients[parameter.part][parameter.column] = result.estimate[j] ~= 0 and result.estimate[j] or nil
    end
  end
  local baseline, intercept = mle.baseline(job, result)
  local inference = inference_of(result, parameters)
  if null ~= result and mle.succeeded(null) then
    inference.null = { loglik = null.loglik, parameters = mle.parameter_count(null) }
  end
  return {
    coefficients = coefficients,
    intercept = intercept,
    baseline = baseline,
    loglik = result.loglik,
    parameters = mle.parameter_count(result),
    warning_records = diagnosis.warnings(found, design.terms, true),
    inference = inference,
  }
end

---What the Weibull fit of the forced-in terms alone says about a model with candidates. It raises nothing.
---@param design table
---@param spec table `cure` and `threads`
---@return plateau.Warning[]
---@return table<plateau.Part, integer[]> omitted the forced-in columns that are constant or collinear
function mle.cautions(design, spec)
  local found, omitted = maximize(design, "weibull", spec), { incidence = {}, latency = {} }
  for j, parameter in ipairs(found.parameters) do
    if parameter.part and parameter.column > 0 and not found.result.estimated[j] then
      table.insert(omitted[parameter.part], parameter.column)
    end
  end
  return diagnosis.warnings(found, design.terms, false), omitted
end

---The time at which the covariate-free Weibull cure fit makes an event-free patient 95% likely to be cured, kept
---between the median and the last event time.
---@param outcome plateau.Outcome
---@return number
function mle.cutoff(outcome)
  local job = { problem = { outcome = outcome }, family = "weibull", cure = true }
  local result = core.mle({ job }, 1)[1]
  local median, last = core.event_times(outcome.time, outcome.event)
  if result.outcome ~= "maximum" then
    return last
  end
  local baseline, intercept = mle.baseline(job, result)
  local hazard = math.max(0, intercept + math.log(0.95 / 0.05))
  return math.max(median, math.min(hazard ^ (1 / baseline.shape) / baseline.rate, last))
end

return mle
