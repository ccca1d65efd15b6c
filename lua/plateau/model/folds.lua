-- Cross-validation folds, stratified by event.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local folds = {}

---Each row's fold. Events and censored rows are shuffled and dealt in turn, so the folds differ by at most one of each.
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
  local fold_of, dealt = {}, 0
  for event = 1, 0, -1 do
    for _, place in ipairs(shuffled) do
      local row = design.order[place]
      if design.problem.event[row] == event then
        fold_of[row], dealt = dealt % count + 1, dealt + 1
      end
    end
  end
  return fold_of
end

---One problem a fold, with that fold held out. A recipe is learned again without it.
---@param design plateau.Design
---@param spec plateau.Spec
---@param cutoff number?
---@return plateau.Problem[]
function folds.problems(design, spec, cutoff)
  local fold_of = folds.assign(design, spec.folds, spec.seed)
  return list.map(list.range(spec.folds), function(fold)
    local problem, rows = design.problem, list.range(design.n)
    if design.relearn then
      problem, rows = design.relearn(list.filter(rows, function(row)
        return fold_of[row] ~= fold
      end))
    end
    local held_out = core.vector(list.map(rows, function(row)
      return fold_of[row] == fold and 1 or 0
    end))
    return options.merge(problem, { held_out = held_out, criterion = spec.criterion, cutoff = cutoff })
  end)
end

return folds
