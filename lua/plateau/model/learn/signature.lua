-- A short signature: the few genes that best imitate a full model, and what that costs in held-out patients.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local crossfit = require "plateau.model.learn.crossfit"
local errors = require "plateau.base.errors"
local forecast = require "plateau.model.evaluation.forecast"
local horizon = require "plateau.model.evaluation.horizon"
local list = require "plateau.base.list"
local memory = require "plateau.base.memory"
local options = require "plateau.base.options"
local scores = require "plateau.model.learn.scores"
local vector = require "plateau.data.vector"

---Both models are scored on the same folds, in each of which the genes are chosen anew.
---@class plateau.SignaturePrice
---@field horizon number
---@field short { auc: number, brier: number }
---@field full { auc: number, brier: number }

local signature = {}

---@param design plateau.Design
---@return table<plateau.Part, integer[]> genes a number for each candidate's variable, the same in both parts
local function gene_numbers(design)
  local variables = scores.by_part(function(part)
    return list.pluck(design.terms[part].candidates, "variable")
  end)
  local number = list.positions(list.keys(list.positions(list.concat(variables.incidence, variables.latency))))
  return scores.by_part(function(part)
    return list.at(number, variables[part])
  end)
end

---@param job plateau.Learning
---@param spec plateau.Spec
---@param held_out table<"short"|"full", plateau.ByPart>
---@return plateau.SignaturePrice? price nil if the outcome cannot be scored
local function price(job, spec, held_out)
  local function scored_on()
    local patients = cohort.of_outcome(job.outcome, "fit")
    patients.cause = nil -- the price is that of the event's own hazard
    local scoring = {}
    scoring.horizon, scoring.start = horizon.choose(patients, nil, "fit")
    return options.merge(cohort.from(patients, scoring.start), scoring)
  end
  local sound, patients = errors.attempt(scored_on)
  local found = sound and { horizon = patients.horizon } or nil
  for name, genes in pairs(found and held_out or {}) do
    local estimate = scores.estimate(job, spec, genes)
    local chances = forecast.between(function(time)
      return { "subtract", 1, scores.predict(job, spec, estimate, genes, { quantity = "survival", time = time }).value }
    end, patients, job.outcome.n)
    local scored = core.metrics(options.merge(patients, { predicted = vector.at(chances, patients.row) }))
    found[name] = { auc = scored.ipcw_auc or (0 / 0), brier = scored.brier or (0 / 0) }
  end
  return found
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param plan plateau.Crossfit
---@param full plateau.Learned
---@return { effect: plateau.ByPart, held_out: plateau.ByPart, price: plateau.SignaturePrice? }
function signature.shorten(design, spec, plan, full)
  local job, genes = scores.job(design.problem, spec), gene_numbers(design)
  local around = core.fit_around(job, full.held_out)
  local function imitate(problem, effect, moments)
    local fitted = crossfit.scores(problem, effect, moments)
    local target = scores.by_part(function(part)
      return { genes = genes[part], score = fitted[part], weight = around[part].information }
    end)
    return core.imitate(problem, { most = spec.max_genes, incidence = target.incidence, latency = target.latency })
  end

  local long, short = {}, {}
  for fold, rows in ipairs(plan.training) do
    memory.end_stage(#rows * math.max(#genes.incidence, #genes.latency)) -- the last fold's copy of the data
    local problem = crossfit.take(design.problem, rows)
    long[fold] = full.in_fold(problem, fold)
    short[fold] = imitate(problem, long[fold], plan.moments[fold])
  end
  -- The genes were picked from many, so their effects are somewhat too large.
  local held_out = crossfit.held_out(plan, short)
  local trust = { (scores.weigh(job, function(value)
    return scores.mix({ held_out }, { value })
  end)) }
  held_out = scores.mix({ held_out }, trust)
  return {
    effect = scores.mix(
      { imitate(design.problem, full.effect, crossfit.moments(design.problem, design.order)) },
      trust
    ),
    held_out = held_out,
    price = price(job, spec, { short = held_out, full = crossfit.held_out(plan, long) }),
  }
end

return signature
