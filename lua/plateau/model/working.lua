-- Models that are fitted on the way to something else, and never shown: they have columns, but no terms or errors.

local core = require "plateau.core"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"

---@alias plateau.WorkingModel fun(columns: plateau.Columns, n: integer): plateau.PredictionJob

local working = {}

---Weibull, log-normal and log-logistic cure models, whose tails run from light to heavy.
---@type plateau.Model[]
working.MIXTURES = list.map(list.words "extreme normal logistic", function(law)
  return { law = law, baseline = "loglinear", cure = "mixture" }
end)

---A predictor for any rows, from coefficients for one standard deviation of the training columns.
---@param training plateau.Vector[]
---@param rows integer their length
---@param coefficients number[]
---@param intercept? number
---@return fun(columns: plateau.Vector[], n: integer): plateau.Vector
function working.predictor(training, rows, coefficients, intercept)
  local means, sds = core.moments(training, rows)
  local slopes = core.vector(list.map(training, function(_, k)
    return sds[k] > 0 and coefficients[k] / sds[k] or 0
  end))
  return function(columns, n)
    return core.combine(columns, n, slopes, means, intercept)
  end
end

---The likeliest of some models with smooth baselines, if any has a maximum.
---@param problem plateau.Problem
---@param models plateau.Model[]
---@param more? { robust: boolean?, start: plateau.Vector? }
---@return plateau.Maximum?
---@return plateau.Model
function working.likeliest(problem, models, more)
  local jobs = list.map(models, function(model)
    return options.merge({ problem = problem, model = model }, more or {})
  end)
  local best, model = nil, models[1]
  for k, found in ipairs(core.maximize(jobs, 1)) do
    if mle.succeeded(found) and (not best or found.loglik > best.loglik) then
      best, model = found, models[k]
    end
  end
  return best, model
end

---The same, ready to predict.
---@param outcome plateau.Outcome
---@param training plateau.Columns
---@param models plateau.Model[]
---@param start? plateau.Vector an earlier estimate of the only model
---@return plateau.WorkingModel?
---@return plateau.Vector? estimate to start from next time
function working.fit(outcome, training, models, start)
  local problem =
    { outcome = outcome, incidence = { forced = training.incidence }, latency = { forced = training.latency } }
  local best, model = working.likeliest(problem, models, { start = start })
  if not best then
    return nil
  end
  local numbers, used = core.array(best.estimate), 0
  local function next_numbers(count)
    used = used + count
    return table.move(numbers, used - count + 1, used, 1, {})
  end
  local intercept = model.cure ~= "none" and next_numbers(1)[1] or nil
  local incidence = working.predictor(training.incidence, outcome.n, next_numbers(#training.incidence), intercept)
  local latency = working.predictor(training.latency, outcome.n, next_numbers(#training.latency))
  local baseline = core.vector(next_numbers(#numbers - used))
  model = best.stop == "no_cure" and options.merge(model, { cure = "none" }) or model
  return function(columns, n)
    local job = { model = model, baseline = baseline, latency = latency(columns.latency, n) }
    job.incidence = model.cure ~= "none" and incidence(columns.incidence, n) or nil
    return job
  end,
    best.stop == "maximum" and #best.flat == 0 and best.estimate or nil
end

return working
