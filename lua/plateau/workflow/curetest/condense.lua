-- A large cohort without covariates as a few weighted rows that have the same likelihood under any smooth law.

local core = require "plateau.core"
local list = require "plateau.base.list"
local outcome_value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"

local FEWEST_ROWS = 2000
local BINS_A_SD = 32

---@param seen plateau.Outcome
---@return plateau.Outcome
local function without_repeats(seen)
  local names = list.filter({ "event", "time", "lower", "entry", "background" }, function(name)
    return seen[name]
  end)
  local groups = core.group_rows(list.at(seen, names), seen.n)
  local fields = { weight = vector.sizes(groups) }
  for _, name in ipairs(names) do
    fields[name] = vector.at(seen[name], groups.first)
  end
  return outcome_value.new(fields)
end

---Each narrow bin of log time becomes two points with its first three moments: Gauss's rule, whose error goes as the
---fourth power of the width.
---@param seen plateau.Outcome
---@return plateau.Outcome
local function binned(seen)
  local n, logs = seen.n, vector.of({ "log", seen.time }, seen.n)
  local spread = core.summarize({ logs }, n, (vector.where(seen.event, n))).sd[1]
  local bin = spread > 0 and vector.of({ "floor", { "multiply", logs, BINS_A_SD / spread } }, n) or logs
  local groups = core.group_rows({ seen.event, bin }, n)
  local means = core.aggregate(logs, groups, "mean")
  local off = vector.of({ "subtract", logs, vector.at(means, groups.of) }, n)
  local second = core.aggregate(vector.of({ "power", off, 2 }, n), groups, "mean")
  local third = core.aggregate(vector.of({ "multiply", off, { "power", off, 2 } }, n), groups, "mean")
  local time, event, weight = {}, {}, {}
  for k, count in ipairs(vector.sizes(groups)) do
    local lean = second[k] > 1e-20 and third[k] / second[k] / 2 or 0
    local half_gap = math.sqrt(second[k] + lean ^ 2)
    for side = -1, 1, 2 do
      local j = #time + 1
      time[j], event[j] = math.exp(means[k] + lean + side * half_gap), seen.event[groups.first[k]]
      weight[j] = count / 2 * (half_gap > 0 and 1 - side * lean / half_gap or 1)
    end
  end
  return outcome_value.new { time = core.vector(time), event = core.vector(event), weight = core.vector(weight) }
end

---@param seen plateau.Outcome
---@return plateau.Outcome whose weights are counts, unless it is the same outcome
return function(seen)
  if seen.weight then
    return seen
  elseif seen.lower or seen.entry or seen.background then
    return without_repeats(seen)
  end
  return seen.n >= FEWEST_ROWS and binned(seen) or seen
end
