-- Maximum likelihood for a parametric model without candidates, and what to tell the user when the data cannot give it.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"

local mle = {}

local PARTS = { "incidence", "latency" }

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

---The likelihood-ratio test of no cure in a model without incidence covariates, whose null law is an equal mixture of
---zero and chi-square(1). With covariates there is no such law, and chi-square on all their degrees is a rough guide.
---@param result plateau.MleResult
---@param incidence_terms? integer
---@return number? p
---@return number? statistic
function mle.boundary_test(result, incidence_terms)
  if not result.loglik_without_cure then
    return nil
  end
  local statistic = math.max(0, 2 * (result.loglik - result.loglik_without_cure))
  local df = 1 + (incidence_terms or 0)
  return statistic > 0 and core.chi2_tail(statistic, df) / (df == 1 and 2 or 1) or 1, statistic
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

---@param warnings string[]
---@param names string[]
---@param format string takes the names, then the part
---@param part string
local function warn_about(warnings, names, format, part)
  if #names > 0 then
    warnings[#warnings + 1] = format:format(table.concat(names, ", "), part)
  end
end

---@param result plateau.MleResult
---@param parameters plateau.Parameter[]
---@param terms table
---@return string[]
local function term_warnings(result, parameters, terms)
  local warnings = {}
  for _, part in ipairs(PARTS) do
    local omitted, unidentified = {}, {}
    for j, parameter in ipairs(parameters) do
      if parameter.part == part and parameter.column > 0 then
        local name = terms[part].forced[parameter.column].name
        if not result.estimated[j] then
          omitted[#omitted + 1] = name
        elseif not covariance.identified(result.covariance[(j - 1) * #parameters + j]) then
          unidentified[#unidentified + 1] = name
        end
      end
    end
    warn_about(warnings, omitted, "Omitted %s from %s: constant, or collinear with earlier terms.", part)
    if part == "latency" or result.outcome ~= "no_cure" then
      local cause = part == "incidence" and "some patients are fitted as certainly cured or certainly not (separation)"
        or "a group has no events, or too few, to show when its susceptible fail"
      local format = "The data do not identify %s in %s: " .. cause .. ". Drop terms or merge levels."
      warn_about(warnings, unidentified, format, part)
    end
  end
  return warnings
end

---@param result plateau.MleResult
---@param null plateau.MleResult
---@param incidence_terms integer
---@return string?
local function boundary_warning(result, null, incidence_terms)
  if result.outcome == "no_cure" then
    return "The cure fraction is at its boundary of zero: the data show no plateau, so the incidence part is not "
      .. "identified. The latency estimates are those of cure = false."
  end
  local p = mle.boundary_test(result, incidence_terms) or 0
  if null.outcome == "no_cure" or p >= 0.05 and (mle.boundary_test(null) or 0) >= 0.05 then
    return "The cure fraction cannot be told from its boundary of zero: the data show no clear plateau, so the "
      .. "incidence estimates are unreliable. Run curetest, and compare with cure = false."
  end
end

---@param job plateau.MleJob
---@param result plateau.MleResult
local function refuse_failure(job, result)
  local events = 0
  for _, event in ipairs(job.problem.event) do
    events = events + event
  end
  local size = ("%d event%s in %d rows"):format(events, events == 1 and "" or "s", #job.problem.event)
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
  local problem, family, cure = design.problem, spec.model or "weibull", spec.cure ~= false
  local parameters = all_parameters(design.terms)
  local job = { problem = problem, family = family, cure = cure }
  local empty = { problem = { time = problem.time, event = problem.event }, family = family, cure = cure }
  local results = core.mle(#parameters > 4 and { job, empty } or { job }, spec.threads)
  local result, null = results[1], results[#results]
  if not mle.succeeded(result) then
    refuse_failure(job, result)
  end

  local coefficients, incidence_terms = { incidence = {}, latency = {} }, 0
  for j, parameter in ipairs(parameters) do
    if parameter.part and parameter.column > 0 and result.estimated[j] then
      coefficients[parameter.part][parameter.column] = result.estimate[j] ~= 0 and result.estimate[j] or nil
      incidence_terms = incidence_terms + (parameter.part == "incidence" and 1 or 0)
    end
  end
  local baseline, intercept = mle.baseline(job, result)
  local warnings = list.concat { cure and boundary_warning(result, null, incidence_terms) or nil }
  list.append(warnings, term_warnings(result, parameters, design.terms))
  if baseline.q and not result.estimated[#parameters] then
    warnings[#warnings + 1] = ("The data do not identify Q, which was held at its limit of %g."):format(baseline.q)
  end

  local inference = inference_of(result, parameters)
  inference.total_time = core.moments({ problem.time }, #problem.time)[1] * #problem.time
  if null ~= result and mle.succeeded(null) then
    inference.null = { loglik = null.loglik, parameters = mle.parameter_count(null) }
  end
  return {
    coefficients = coefficients,
    intercept = intercept,
    baseline = baseline,
    loglik = result.loglik,
    parameters = mle.parameter_count(result),
    warnings = warnings,
    inference = inference,
  }
end

---The time at which the covariate-free Weibull cure fit makes an event-free patient 95% likely to be cured, kept
---between the median and the last event time.
---@param time plateau.Vector
---@param event plateau.Vector
---@return number
function mle.cutoff(time, event)
  local job = { problem = { time = time, event = event }, family = "weibull", cure = true }
  local result = core.mle({ job }, 1)[1]
  local median, last = core.event_times(time, event)
  if result.outcome ~= "maximum" then
    return last
  end
  local baseline, intercept = mle.baseline(job, result)
  local hazard = math.max(0, intercept + math.log(0.95 / 0.05))
  return math.max(median, math.min(hazard ^ (1 / baseline.shape) / baseline.rate, last))
end

return mle
