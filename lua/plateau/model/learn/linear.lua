-- The dense model, its blend with the sparse one, and the short signature of either.

local core = require "plateau.core"
local crossfit = require "plateau.model.learn.crossfit"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local scores = require "plateau.model.learn.scores"
local shape = require "plateau.io.shape"
local signature = require "plateau.model.learn.signature"
local sparse = require "plateau.model.learn.sparse"

local PARTS = require "plateau.model.parts"

---@class plateau.Spec
---@field max_genes? integer

---@class plateau.Learned
---@field effect plateau.ByPart of the standardized candidates
---@field held_out plateau.ByPart
---@field in_fold fun(problem: plateau.Problem, fold: integer): plateau.ByPart the effects, from a fold's training rows
---@field details table

local linear = {}

---@type plateau.Option[]
linear.options = {
  {
    name = "max_genes",
    type = "integer",
    min = 1,
    max = 1000,
    help = "Shorten the model to a signature of this many genes, and say what that costs.",
  },
}

local METRICS = shape.record { auc = shape.number, brier = shape.number }

linear.stored = shape.record(options.merge(scores.STORED, {
  dense_parameters = shape.number,
  sparse_share = shape.optional(shape.at_least(0)),
  share_logliks = shape.optional(shape.array(shape.number)),
  price = shape.optional(shape.record { horizon = shape.finite, short = METRICS, full = METRICS }),
}))

-- A gene that is bad in one part is usually bad in the other, but either part may carry the signal: without a plateau
-- it is the latency. The last prior lets the parts go their own ways. The evidence weighs them.
local PRIORS = {
  { latency_share = 0.1, correlation = 0.95 },
  { latency_share = 0.5, correlation = 0.95 },
  { latency_share = 0.9, correlation = 0.95 },
  { latency_share = 0.5, correlation = 0 },
}

---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Learned
local function dense(design, spec)
  local found = core.ridge(scores.job(design.problem, spec), PRIORS)
  return {
    effect = found.effect,
    held_out = found.held_out,
    in_fold = function(problem)
      return core.ridge(scores.job(problem, spec), PRIORS).effect
    end,
    details = { dense_parameters = found.parameters },
  }
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param plan plateau.Crossfit
---@return plateau.Learned
local function blend(design, spec, plan)
  local bar <close> = core.progress "Fitting"
  local many, learn = dense(design, spec), sparse.learner(design, spec)
  local few = list.map(list.concat(plan.training, { design.order }), function(rows, k)
    bar:update(k / (#plan.training + 2))
    return learn(rows, core.derive_seed(spec.seed, "sparse", k))
  end)
  local effect = table.remove(few)
  local held_out = crossfit.held_out(plan, few)
  local share, logliks = scores.weigh(scores.job(design.problem, spec), function(value)
    return scores.mix({ many.held_out, held_out }, { 1 - value, value })
  end)
  local weights = { 1 - share, share }
  return {
    effect = scores.mix({ many.effect, effect }, weights),
    held_out = scores.mix({ many.held_out, held_out }, weights),
    in_fold = function(problem, fold)
      return scores.mix({ many.in_fold(problem, fold), few[fold] }, weights)
    end,
    details = options.merge(many.details, { sparse_share = share, share_logliks = logliks }),
  }
end

---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Estimate
function linear.estimate(design, spec)
  local blended = spec.method == "blend"
  local plan = (blended or spec.max_genes) and crossfit.new(design, spec) --[[@as plateau.Crossfit]]
  local full = blended and blend(design, spec, plan) or dense(design, spec)
  local kept = spec.max_genes and signature.shorten(design, spec, plan, full) or full
  local estimate = scores.estimate(scores.job(design.problem, spec), spec, kept.held_out)
  for _, part in ipairs(PARTS) do
    local forced = #design.terms[part].forced
    for j, effect in ipairs(core.array(kept.effect[part])) do
      estimate.coefficients[part][forced + j] = effect ~= 0 and effect or nil
    end
  end
  estimate.parameters = estimate.parameters + math.ceil(full.details.dense_parameters)
  estimate.details = options.merge(estimate.details, full.details, { price = kept.price })
  return estimate
end

return linear
