-- Gene scores, one vector a part, and the model that is fitted around them.

local baselines = require "plateau.model.baselines"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local penalized = require "plateau.model.engines.penalized"
local shape = require "plateau.io.shape"

local PARTS = require "plateau.model.parts"

local scores = {}

---@generic T
---@param make fun(part: plateau.Part): T
---@return table<plateau.Part, T>
function scores.by_part(make)
  return { incidence = make "incidence", latency = make "latency" }
end

---@param problem plateau.Problem
---@param spec plateau.Spec
---@return plateau.Learning
function scores.job(problem, spec)
  return options.merge(penalized.job(problem, spec), { threads = spec.threads })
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
---@param moments { mean: plateau.Vector, sd: plateau.Vector }
---@return plateau.Vector
function scores.linear(columns, n, effect, moments)
  local slopes, sds = core.array(effect), core.array(moments.sd)
  for j, sd in ipairs(sds) do
    slopes[j] = sd > 0 and slopes[j] / sd or 0
  end
  return core.combine(columns, n, core.vector(slopes), moments.mean)
end

local SHARES = 10

---The posterior mean of the second's share in a mixture of two held-out scores, under a uniform prior. A few hundred
---patients seldom settle which is better, and then this stays near a half, where taking the best would be noisy.
---@param job plateau.Learning
---@param first plateau.ByPart
---@param second plateau.ByPart
---@return number share
---@return number[] logliks at even steps from 0 to 1
function scores.share(job, first, second)
  local logliks = list.map(list.range(SHARES + 1), function(k)
    local share = (k - 1) / SHARES
    return core.fit_around(job, scores.mix({ first, second }, { 1 - share, share })).loglik
  end)
  local best, total, sum = math.max(table.unpack(logliks)), 0, 0
  for k, loglik in ipairs(logliks) do
    total, sum = total + math.exp(loglik - best), sum + math.exp(loglik - best) * (k - 1) / SHARES
  end
  return sum / total, logliks
end

---How much of a held-out score to believe, from 0 to 1.
---@param job plateau.Learning
---@param held_out plateau.ByPart
---@return number
function scores.trust(job, held_out)
  return (scores.share(job, scores.mix({ held_out }, { 0 }), held_out))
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
    baseline = around.event_times and {
      family = "cox",
      times = core.array(around.event_times),
      hazard = core.array(around.baseline),
      zero_tail = spec.cure,
    } or { family = "weibull", shape = around.baseline[1], rate = around.baseline[2] },
    loglik = around.loglik,
    parameters = #coefficients.incidence + #coefficients.latency + (spec.cure and 1 or 0),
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

---Each row's chance of an event by the horizon.
---@param job plateau.Learning
---@param estimate plateau.Estimate from `scores.estimate`
---@param genes plateau.ByPart
---@param horizon number
---@return plateau.Vector
function scores.chances(job, estimate, genes, horizon)
  local n, predictors = job.outcome.n, {}
  for _, part in ipairs(PARTS) do
    local forced = job[part].forced
    local effect = core.vector(list.first(estimate.coefficients[part], #forced))
    local clinical = scores.linear(forced, n, effect, core.summarize(forced, n, list.range(n)))
    predictors[part] = core.combine({ clinical, genes[part] }, n, core.vector { 1, 1 })
  end
  local survival = baselines.of(estimate.baseline).survival
  return core.vector(list.map(predictors.latency, function(risk, row)
    local odds_of_cure = estimate.intercept and math.exp(-estimate.intercept - predictors.incidence[row]) or 0
    return (1 - survival(estimate.baseline, risk, horizon)) / (1 + odds_of_cure)
  end))
end

return scores
