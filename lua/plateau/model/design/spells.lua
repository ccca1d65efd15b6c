-- A patient's several rows, each a spell of time.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

local spells = {}

---For each row, the place of its patient's first.
---@param seen plateau.Outcome whose subjects are patients
---@return integer[]? places nil if every patient has one row
---@return integer? patients
function spells.first_places(seen)
  if not seen.subject then
    return nil
  end
  local order = core.order_rows({ seen.time }, seen.n)
  local groups = core.group_rows({ vector.at(seen.subject, order) }, seen.n)
  local firsts = vector.at(order, vector.at(groups.first, groups.of))
  return vector.integers(vector.at(firsts, core.order_rows({ order }, seen.n))), groups.count
end

---Each row's weight in a mean over patients: its sampling weight, and none but for a patient's first row.
---@param seen plateau.Outcome
---@param first? integer[]
---@return plateau.Vector?
function spells.weights(seen, first)
  return first and vector.of({ "multiply", { "equal", core.vector(first), vector.ROW }, seen.weight or 1 }, seen.n)
    or seen.weight
end

---@param columns plateau.Vector[]
---@param first integer[]
---@return boolean
local function any_changes(columns, first)
  local places = core.vector(first)
  for _, values in ipairs(columns) do
    if #vector.where({ "unequal", values, vector.at(values, places) }, #first) > 0 then
      return true
    end
  end
  return false
end

---The columns with each patient's first values. If none changes they are the same list, which the parts can share.
---@param columns plateau.Vector[]
---@param first integer[]
---@return plateau.Vector[]
function spells.at_start(columns, first)
  return any_changes(columns, first) and core.gather(columns, #first, first) or columns
end

---With cure, the chance of being susceptible depends on the hazard so far. If latency covariates change, the likelihood
---must therefore know whose rows belong together, and each patient's covariates from time 0 on.
---@param design plateau.Design whose patients have several rows
---@param patient plateau.Vector each row's
---@param spec plateau.Spec with cure
---@param owner string
---@return plateau.Vector? history nil if no covariate changes
function spells.history(design, patient, spec, owner)
  local seen, latency = design.problem.outcome, assert(design.problem.latency)
  local on_shape = design.shape and design.shape.columns or {}
  if not any_changes(list.concat(latency.forced, latency.candidates, on_shape), design.first) then
    return nil
  end
  local groups = core.group_rows({ patient }, seen.n)
  local watched = core.aggregate(vector.of({ "subtract", seen.time, seen.entry }, seen.n), groups, "sum")
  local last = core.aggregate(seen.time, groups, "max")
  local gap = vector.where({ "below", watched, { "multiply", last, 1 - 1e-9 } }, groups.count)
  local obstacle = spec.cure ~= true and "this kind of cure"
    or seen.background and "background mortality"
    or spec.firth and "Firth's penalty"
    or #gap > 0
      and ("late entry or a gap in follow-up, as the patient of row %d has"):format(design.rows[groups.first[gap[1]]])
  if obstacle then
    errors.raise(
      "%s: a cure model cannot take covariates that change within a patient together with %s",
      owner,
      obstacle
    )
  end
  return patient
end

return spells
