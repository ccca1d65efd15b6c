-- Cross-validation folds, stratified by event.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local weights = require "plateau.model.tuning.weights"

local folds = {}

---Each row's fold. Events and censored rows are shuffled and dealt in turn, so the folds differ by at most one of each.
---A patient's other rows follow the first that is dealt.
---@param design plateau.Design
---@param count integer
---@param seed integer
---@return integer[]
function folds.assign(design, count, seed)
  if design.events < count then
    local advice = design.events >= 2 and ("use at most %d folds, or"):format(design.events) or "instead"
    errors.raise("%d folds need an event each, and there are %d; %s give steps or lambda", count, design.events, advice)
  end
  local shuffled = core.permutation(design.n, core.derive_seed(seed, "folds"))
  local fold_of, dealt, outcome, of_subject = {}, 0, design.problem.outcome, {}
  for event = 1, 0, -1 do
    for _, place in ipairs(shuffled) do
      local row = design.order[place]
      if outcome.event[row] == event then
        local subject = outcome.subject and outcome.subject[row] or row
        if not of_subject[subject] then
          of_subject[subject], dealt = dealt % count + 1, dealt + 1
        end
        fold_of[row] = of_subject[subject]
      end
    end
  end
  return fold_of
end

---Fold 1 for a share of the events and of the censored rows, and 2 for the rest. The last event stays in training,
---where it marks the end of a Cox baseline.
---@param design plateau.Design
---@param share number
---@param seed integer
---@return integer[]
local function split(design, share, seed)
  local wanted = {
    [0] = math.floor(share * (design.n - design.events) + 0.5),
    [1] = math.floor(share * design.events + 0.5),
  }
  if wanted[1] == 0 or design.events - wanted[1] < 2 then
    errors.raise("%d events are too few to hold out %.0f%% of them; give steps or lambda", design.events, 100 * share)
  end
  local fold_of = {}
  for _, place in ipairs(core.permutation(design.n, core.derive_seed(seed, "folds"))) do
    local row = design.order[place]
    local event = design.problem.outcome.event[row]
    local held = place < design.n and wanted[event] > 0
    fold_of[row], wanted[event] = held and 1 or 2, wanted[event] - (held and 1 or 0)
  end
  local subject, of_subject = design.problem.outcome.subject, {}
  if not subject then
    return fold_of
  end
  for k = design.n, 1, -1 do
    local row = design.order[k]
    of_subject[subject[row]] = of_subject[subject[row]] or fold_of[row]
    fold_of[row] = of_subject[subject[row]]
  end
  return fold_of
end

---The problem of all rows, with any penalty weights.
---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Problem
function folds.whole(design, spec)
  local terms = design.terms
  return weights.attach(
    design.problem,
    { incidence = terms.incidence.candidates, latency = terms.latency.candidates },
    spec
  )
end

---One problem a fold, with that fold held out. A recipe and the filling of gaps are learned again without it.
---@param design plateau.Design
---@param spec plateau.Spec
---@param cutoff number?
---@return plateau.Problem[]
function folds.problems(design, spec, cutoff)
  local fold_of = spec.holdout and split(design, spec.holdout, spec.seed) or folds.assign(design, spec.folds, spec.seed)
  local whole, rows = folds.whole(design, spec), list.range(design.n)
  return list.map(list.range(spec.holdout and 1 or spec.folds), function(fold)
    local problem = whole
    if design.relearn then
      local candidates
      problem, candidates = design.relearn(list.filter(rows, function(row)
        return fold_of[row] ~= fold
      end))
      problem = weights.attach(problem, candidates, spec)
    end
    local held_out = core.vector(list.map(rows, function(row)
      return fold_of[row] == fold and 1 or 0
    end))
    return options.merge(problem, { held_out = held_out, criterion = spec.criterion, cutoff = cutoff })
  end)
end

return folds
