-- Gene scores, one vector a part, and the model that is fitted around them.

local baseline = require "plateau.model.baseline"
local core = require "plateau.core"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local shape = require "plateau.io.shape"
local vector = require "plateau.data.vector"

local scores = {}

---@generic T
---@param make fun(part: plateau.Part): T
---@return table<plateau.Part, T>
function scores.by_part(make)
  return { incidence = make "incidence", latency = make "latency" }
end

---Evidence must not grow with the unit of the sampling weights, so they are scaled to Kish's effective sample size.
---@param problem plateau.Problem
---@param spec plateau.Spec
---@return plateau.Learning
function scores.job(problem, spec)
  local outcome = problem.outcome
  if outcome.weight then
    outcome = outcome:scale_weights(outcome_value.kish_factor(outcome.weight))
  end
  return options.merge(problem, { outcome = outcome, model = families.model(spec), threads = spec.threads })
end

---A weighted sum of scores, or of effects.
---@param some plateau.ByPart[]
---@param weights number[]
---@return plateau.ByPart
function scores.mix(some, weights)
  return scores.by_part(function(part)
    return core.combine(list.pluck(some, part), #some[1][part], core.vector(weights))
  end)
end

---Every row's score under effects that are standardized on the training rows.
---@param columns plateau.Vector[]
---@param n integer
---@param effect plateau.Vector
---@param moments plateau.Summaries
---@return plateau.Vector
function scores.linear(columns, n, effect, moments)
  local slopes, sds = core.array(effect), core.array(moments.sd)
  for j, sd in ipairs(sds) do
    slopes[j] = sd > 0 and slopes[j] / sd or 0
  end
  return core.combine(columns, n, core.vector(slopes), moments.mean)
end

local STEPS = 10

---The posterior mean of a number from 0 to 1, under a uniform prior. A few hundred patients seldom settle it, and then
---this stays near a half, where taking the best would be noisy.
---@param job plateau.Learning
---@param held_out_at fun(value: number): plateau.ByPart the held-out scores that each value gives
---@return number mean
---@return number[] logliks at even steps
function scores.weigh(job, held_out_at)
  local logliks = list.map(list.range(STEPS + 1), function(k)
    return core.fit_around(job, held_out_at((k - 1) / STEPS)).loglik
  end)
  local best, total, sum = math.max(table.unpack(logliks)), 0, 0
  for k, loglik in ipairs(logliks) do
    total, sum = total + math.exp(loglik - best), sum + math.exp(loglik - best) * (k - 1) / STEPS
  end
  return sum / total, logliks
end

---@param job plateau.Learning
---@param spec plateau.Spec
---@param genes plateau.ByPart
---@return plateau.Estimate
local function estimate_around(job, spec, genes)
  local around = core.fit_around(job, genes)
  local coefficients = scores.by_part(function(part)
    return core.array(around[part].forced)
  end)
  return {
    coefficients = coefficients,
    intercept = around.intercept,
    baseline = baseline.of_numbers(spec, around.baseline, around.event_times),
    loglik = around.loglik,
    parameters = #coefficients.incidence
      + #coefficients.latency
      + (spec.cure and 1 or 0)
      + (around.event_times and 0 or #around.baseline),
  }
end

---@param entry plateau.Shape
---@return plateau.Shape
function scores.shape_by_part(entry)
  return shape.record { incidence = entry, latency = entry }
end

---The details that `scores.estimate` gives: the held-out gain in log-likelihood over the clinical model, that model
---if it has any terms, and the held-out scores' standard deviations.
scores.STORED = {
  gain = shape.number,
  clinical = shape.optional(shape.record {
    coefficients = scores.shape_by_part(shape.array(shape.finite)),
    intercept = shape.optional(shape.finite),
    baseline = shape.record { family = shape.text },
  }),
  spread = scores.shape_by_part(shape.at_least(0)),
}

---The intercept, the baseline and the forced-in coefficients that suit the held-out scores.
---@param job plateau.Learning
---@param spec plateau.Spec
---@param held_out plateau.ByPart
---@return plateau.Estimate estimate without the candidates
function scores.estimate(job, spec, held_out)
  local estimate, clinical = estimate_around(job, spec, held_out), estimate_around(job, spec, {})
  estimate.details = {
    gain = estimate.loglik - clinical.loglik,
    clinical = (job.incidence.forced[1] or job.latency.forced[1]) and clinical,
    spread = scores.by_part(function(part)
      return select(2, core.moments({ held_out[part] }, job.outcome.n))[1]
    end),
  }
  return estimate
end

---What the model predicts for each training row, given its gene scores.
---@param job plateau.Learning
---@param spec plateau.Spec
---@param estimate plateau.Estimate from `scores.estimate`
---@param genes plateau.ByPart
---@param asked { quantity: string, time: number? }
---@return { value: plateau.Vector, mean: number }
function scores.predict(job, spec, estimate, genes, asked)
  local n = job.outcome.n
  local predictors = scores.by_part(function(part)
    local forced = job[part].forced
    local effect = core.vector(list.first(estimate.coefficients[part], #forced))
    local clinical = scores.linear(forced, n, effect, core.summarize(forced, n))
    return vector.of({ "add", { "add", clinical, genes[part] }, part == "incidence" and estimate.intercept or 0 }, n)
  end)
  return core.predict(
    options.merge(baseline.job(spec, estimate.baseline), predictors, asked, { weight = job.outcome.weight })
  )
end

return scores
