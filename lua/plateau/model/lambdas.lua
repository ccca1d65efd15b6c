-- The values of lambda that a penalized fit visits.

local list = require "plateau.base.list"

---The points come in runs, along which the fit grows; see include/plateau/penalized.h.
---@class plateau.Lambdas
---@field incidence number[]
---@field latency number[]
---@field run_length integer
---@field separate boolean whether the parts have lambdas of their own
---@field factor? number between neighbours, if the grid can be extended

local lambdas = {}

-- On the way to a given lambda, one jump covers whatever lies below this share of the largest.
local DEEPEST_APPROACH = 0.002

---@param values number[]
---@return plateau.Lambdas
local function shared(values)
  return { incidence = values, latency = values, run_length = #values, separate = false }
end

---@param spec plateau.Spec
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

---One part's values, largest first. SCinCRM spaces exp(2 * lambda) equally.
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
  elseif spec.model ~= "scincrm" or largest == 0 then
    return geometric(largest, spec.lambdas, factor_of(spec))
  end
  local drop = 1 - math.exp(2 * largest * (spec.lambda_ratio - 1))
  return list.map(list.range(spec.lambdas), function(k)
    return largest + math.log(1 - drop * (k - 1) / (spec.lambdas - 1)) / 2
  end)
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
  if target.incidence == target.latency then
    local steps = spec.separate_lambdas and { lambdas = 50, lambda_ratio = 0.1 } or spec
    local factor = factor_of(steps --[[@as plateau.Spec]])
    local count = math.ceil(math.log(DEEPEST_APPROACH, factor))
    return shared(down_to(geometric(math.max(largest.incidence, largest.latency), count, factor), target.latency))
  end
  local incidence = down_to(axis(largest.incidence, spec), target.incidence)
  local latency = down_to(axis(largest.latency, spec), target.latency)
  local grid = { incidence = {}, latency = {}, run_length = #incidence + #latency - 1, separate = true }
  for k = 1, grid.run_length do
    grid.incidence[k], grid.latency[k] = incidence[math.max(1, k - #latency + 1)], latency[math.min(k, #latency)]
  end
  return grid
end

---@param largest table<plateau.Part, number> the smallest lambda that keeps each part's candidates out
---@param spec plateau.Spec
---@return plateau.Lambdas
function lambdas.choose(largest, spec)
  if not spec.candidates then
    return shared { 0 }
  elseif spec.lambda then
    return approach(largest, spec)
  elseif not spec.separate_lambdas then
    local grid = shared(axis(math.max(largest.incidence, largest.latency), spec))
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
  local longer = shared(geometric(grid.latency[1], count, grid.factor))
  longer.factor = grid.factor
  return longer
end

return lambdas
