-- Held-out scores by folds. No recipe looks at the outcome, so the folds share the one learned on all rows.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local folds = require "plateau.model.tuning.folds"
local list = require "plateau.base.list"
local scores = require "plateau.model.learn.scores"

---@class plateau.Crossfit
---@field problem plateau.Problem
---@field fold_of integer[]
---@field training integer[][] each fold's other rows, in an order that does not depend on the frame's
---@field moments table<plateau.Part, plateau.Summaries>[] of the candidates in those rows

local crossfit = {}

local FOLDS, FEWEST_EVENTS = 5, 3

---Calls `make` once if both parts have the same candidates.
---@generic T
---@param problem plateau.Problem
---@param make fun(candidates: plateau.Vector[]): T
---@return table<plateau.Part, T>
local function for_candidates(problem, make)
  local incidence, latency = problem.incidence.candidates, problem.latency.candidates
  local made = make(incidence)
  return { incidence = made, latency = incidence == latency and made or make(latency) }
end

---@param problem plateau.Problem
---@param rows integer[]
---@return table<plateau.Part, plateau.Summaries>
function crossfit.moments(problem, rows)
  return for_candidates(problem, function(candidates)
    return core.summarize(candidates, problem.outcome.n, rows)
  end)
end

---@param design plateau.Design
---@param spec plateau.Spec
---@return integer[] fold_of each row
---@return integer count
function crossfit.deal(design, spec)
  if design.events < FEWEST_EVENTS then
    errors.raise('fit: %d events are too few to hold some out; use method = "ridge", without max_genes', design.events)
  end
  local count = math.min(FOLDS, design.events)
  return folds.assign(design, count, spec.seed), count
end

---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Crossfit
function crossfit.new(design, spec)
  local fold_of, count = crossfit.deal(design, spec)
  local training = list.map(list.range(count), function(fold)
    return list.filter(design.order, function(row)
      return fold_of[row] ~= fold
    end)
  end)
  local moments = list.map(training, function(rows)
    return crossfit.moments(design.problem, rows)
  end)
  return { problem = design.problem, fold_of = fold_of, training = training, moments = moments }
end

---A copy of some rows.
---@param problem plateau.Problem
---@param rows integer[]
---@return plateau.Problem
function crossfit.take(problem, rows)
  local n = problem.outcome.n
  local candidates = for_candidates(problem, function(columns)
    return core.gather(columns, n, rows)
  end)
  local taken = scores.by_part(function(part)
    return { forced = core.gather(problem[part].forced, n, rows), candidates = candidates[part] }
  end)
  return { outcome = problem.outcome:take(rows), incidence = taken.incidence, latency = taken.latency }
end

---Every row's scores under the candidates' effects.
---@param problem plateau.Problem
---@param effect plateau.ByPart
---@param moments table<plateau.Part, plateau.Summaries> on which they are standardized
---@return plateau.ByPart
function crossfit.scores(problem, effect, moments)
  return scores.by_part(function(part)
    return scores.linear(problem[part].candidates, problem.outcome.n, effect[part], moments[part])
  end)
end

---Each row's scores under the effects that were fitted without its fold.
---@param plan plateau.Crossfit
---@param effects plateau.ByPart[] for each fold
---@return plateau.ByPart
function crossfit.held_out(plan, effects)
  local by_fold = list.map(effects, function(effect, fold)
    return crossfit.scores(plan.problem, effect, plan.moments[fold])
  end)
  return scores.by_part(function(part)
    return core.vector(list.map(plan.fold_of, function(fold, row)
      return by_fold[fold][part][row]
    end))
  end)
end

return crossfit
