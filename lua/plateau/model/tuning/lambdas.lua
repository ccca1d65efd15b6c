-- The values of lambda that a penalized fit visits.

local families = require "plateau.model.families"
local list = require "plateau.base.list"
local penalties = require "plateau.model.tuning.penalties"

---The points come in runs, along which the fit grows; see include/plateau/penalized.h.
---@class plateau.Lambdas
---@field incidence number[]
---@field latency number[]
---@field run_length integer
---@field separate boolean whether the parts have lambdas of their own
---@field balance? number the incidence's lambda over the latency's, if that is fixed
---@field factor? number between neighbours, if the grid can be extended
---@field room? integer a run ends at more non-zero candidates than this
---@field found? plateau.PenalizedPath[] what each job has found on it, or on the grid that it extends

local lambdas = {}

-- On the way to a given lambda, one jump covers whatever lies below this share of the largest.
local DEEPEST_APPROACH = 0.002

-- Where the fit without candidates is at its boundary, the incidence has no noise to measure.
local LEAST_BALANCE = 0.25

---One run, along which the incidence's lambda is a fixed multiple of the latency's.
---@param latency number[]
---@param balance number
---@return plateau.Lambdas
local function proportional(latency, balance)
  local incidence = list.map(latency, function(value)
    return balance * value
  end)
  return { incidence = incidence, latency = latency, run_length = #latency, separate = balance ~= 1, balance = balance }
end

---@param largest table<plateau.Part, number>
---@param balance number
---@return number
local function top(largest, balance)
  return math.max(largest.incidence / balance, largest.latency)
end

---@param spec { lambdas: integer, lambda_ratio: number }
---@return number
local function factor_of(spec)
  return spec.lambda_ratio ^ (1 / (spec.lambdas - 1))
end

---@param largest number
---@param count integer
---@param factor number
---@return number[]
local function geometric(largest, count, factor)
  return list.map(list.range(largest > 0 and count or 1), function(k)
    return largest * factor ^ (k - 1)
  end)
end

---One part's values, largest first.
---@param largest number
---@param spec plateau.Spec
---@return number[]
local function axis(largest, spec)
  if spec.grid then
    local given = list.unique(spec.grid)
    table.sort(given, function(a, b)
      return a > b
    end)
    return given
  end
  local own = largest > 0 and families.of(spec).lambda_axis
  return own and own(largest, spec) or geometric(largest, spec.lambdas, factor_of(spec))
end

---The values that lead to a target, which is the last of them.
---@param values number[]
---@param target number
---@return number[]
local function down_to(values, target)
  local above = list.filter(values, function(value)
    return value > target * (1 + 1e-9)
  end)
  return list.append(above, { target })
end

---The objective has local minima, so a given lambda is reached as tuning would reach it, and gives the same fit.
---@param largest table<plateau.Part, number>
---@param spec plateau.Spec
---@return plateau.Lambdas
local function approach(largest, spec)
  local target = spec.lambda
  target = type(target) == "number" and { incidence = target, latency = target } or target --[[@as table]]
  local balance = target.incidence == target.latency and 1 or target.incidence / target.latency
  if balance == 1 or not spec.separate_lambdas and balance > 0 and balance < math.huge then
    local factor = factor_of(spec.separate_lambdas and penalties.USUAL or spec)
    local values = geometric(top(largest, balance), math.ceil(math.log(DEEPEST_APPROACH, factor)), factor)
    local grid = proportional(down_to(values, target.latency), balance)
    grid.incidence[grid.run_length] = target.incidence
    return grid
  end
  local incidence = down_to(axis(largest.incidence, spec), target.incidence)
  local latency = down_to(axis(largest.latency, spec), target.latency)
  local grid = { incidence = {}, latency = {}, run_length = #incidence + #latency - 1, separate = true }
  for k = 1, grid.run_length do
    grid.incidence[k], grid.latency[k] = incidence[math.max(1, k - #latency + 1)], latency[math.min(k, #latency)]
  end
  return grid
end

---A Cox baseline lets latency stand in for cure. Under one lambda it does, since the incidence's scores are the
---smaller, and the cure fraction sinks. Each part's lambda is therefore in proportion to the noise in its scores.
---@param null plateau.PenalizedPath
---@param spec plateau.Spec
---@return number
local function balance_of(null, spec)
  local family, both = families.of(spec), spec.candidates.incidence and spec.candidates.latency
  if not family.step_baseline or family.preset or not both or spec.grid then
    return 1
  end
  return math.min(1, math.max(LEAST_BALANCE, null.noise.incidence / null.noise.latency))
end

---@param null plateau.PenalizedPath of a job without lambdas
---@param spec plateau.Spec
---@return plateau.Lambdas
function lambdas.choose(null, spec)
  local largest = null.largest_lambda
  if not spec.candidates then
    return proportional({ 0 }, 1)
  elseif spec.lambda then
    return approach(largest, spec)
  elseif not spec.separate_lambdas then
    local balance = balance_of(null, spec)
    local grid = proportional(axis(top(largest, balance), spec), balance)
    grid.factor = not spec.grid and factor_of(spec) or nil
    return grid
  end
  local incidence = axis(largest.incidence, spec)
  local grid = { incidence = {}, latency = {}, run_length = #incidence, separate = true }
  for _, outer in ipairs(axis(largest.latency, spec)) do
    for _, inner in ipairs(incidence) do
      grid.incidence[#grid.incidence + 1], grid.latency[#grid.latency + 1] = inner, outer
    end
  end
  return grid
end

---The same grid, going on to a third of its last value.
---@param grid plateau.Lambdas
---@return plateau.Lambdas?
function lambdas.extend(grid)
  if not grid.factor then
    return nil
  end
  local count = grid.run_length + math.ceil(math.log(1 / 3, grid.factor))
  local longer = proportional(geometric(grid.latency[1], count, grid.factor), grid.balance)
  longer.factor, longer.found, longer.room = grid.factor, grid.found, grid.room
  return longer
end

return lambdas
