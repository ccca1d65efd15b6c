-- Times on a coarse grid, read as the intervals that they stand for. A parametric likelihood that took them for exact
-- would see no early events and a thin tail, and so a cure where there is none.

local core = require "plateau.core"
local grids = require "plateau.model.coarse.grid"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local readings = require "plateau.model.coarse.readings"
local vector = require "plateau.data.vector"
local warnings = require "plateau.base.warnings"
local working = require "plateau.model.working"

local coarse = {}

---A reading whose deviance exceeds the best one's by more is ruled out.
local REJECTED = 6

---A reading's life table as an outcome: in each cell, those who failed and those who came through.
---@param grid plateau.Grid
---@param reading plateau.Reading
---@return plateau.Outcome
---@return number saturated the highest likelihood that any model could reach
local function life_table(grid, reading)
  local is_edge = { [0] = true }
  for _, point in ipairs(grid.points) do
    is_edge[reading.lower[point.to]], is_edge[reading.upper[point.to]] = true, true
  end
  is_edge[reading.followed[grid.time[#grid.time]]] = true
  local edges, failed, leaving, partly = list.keys(is_edge), {}, {}, {}
  for k, time in ipairs(grid.time) do
    local cell = list.count_up_to(edges, reading.lower[time])
    failed[cell] = (failed[cell] or 0) + grid.events[k]
    local followed = reading.followed[time]
    cell = list.count_up_to(edges, followed)
    local share = edges[cell + 1] and (followed - edges[cell]) / (edges[cell + 1] - edges[cell]) or 0
    leaving[cell], partly[cell] =
      (leaving[cell] or 0) + grid.censored[k], (partly[cell] or 0) + share * grid.censored[k]
  end
  local rows, later, saturated = {}, (failed[#edges] or 0) + (leaving[#edges] or 0), 0
  for cell = #edges - 1, 1, -1 do
    local counts = { [0] = later + (partly[cell] or 0), [1] = failed[cell] or 0 }
    for event = 0, 1 do
      if counts[event] > 0 then
        local from, to = edges[cell], edges[cell + 1]
        rows[#rows + 1] =
          { entry = from, lower = event == 1 and from or to, time = to, event = event, weight = counts[event] }
        saturated = saturated + counts[event] * math.log(counts[event] / (counts[0] + counts[1]))
      end
    end
    later = later + counts[1] + (leaving[cell] or 0)
  end
  local fields = {}
  for _, name in ipairs { "entry", "lower", "time", "event", "weight" } do
    fields[name] = core.vector(list.pluck(rows, name))
  end
  return outcome_value.new(fields), saturated
end

---How badly the best of a few smooth laws, with cure or without, fits the reading's life table.
---@param grid plateau.Grid
---@param reading plateau.Reading
---@return number
local function deviance(grid, reading)
  local counted, saturated = life_table(grid, reading)
  local best = working.likeliest({ outcome = counted }, working.MIXTURES)
  return math.min(1e9, best and 2 * (saturated - best.loglik) or math.huge)
end

---@param seen plateau.Outcome
---@param reading plateau.Reading
---@return plateau.Outcome
local function apply(seen, reading)
  local time, lower, entry = core.array(seen.time), {}, seen.entry and core.array(seen.entry)
  for row, event in ipairs(core.array(seen.event)) do
    local own, start = time[row], entry and entry[row] or 0
    local recorded = own == seen.zero and 0 or own
    -- A row that is followed by another of its patient's ends exactly where that one starts.
    local moved = event == 1 and reading.upper[recorded] or not seen.subject and reading.followed[recorded] or own
    time[row] = moved > start and moved or event == 1 and own or start + 1e-6 * (own - start)
    lower[row] = event == 1 and math.max(start, reading.lower[recorded]) or time[row]
  end
  return outcome_value.new(options.merge(seen, { time = core.vector(time), lower = core.vector(lower) }))
end

---An event at time 0 came before the first time that could be told from 0.
---@param seen plateau.Outcome
---@return plateau.Outcome
local function with_zeros_as_intervals(seen)
  if not seen.zero or seen.lower or seen.background then
    return seen
  end
  local time, lower = core.array(seen.time), core.array(seen.time)
  for row, event in ipairs(core.array(seen.event)) do
    if event == 1 and time[row] == seen.zero and not (seen.entry and seen.entry[row] > 0) then
      lower[row], time[row] = 0, 2 * seen.zero
    end
  end
  return outcome_value.new(options.merge(seen, { time = core.vector(time), lower = core.vector(lower) }))
end

---@param seen plateau.Outcome
---@param declared? string stset's option `coarse`
---@return plateau.Grid? grid
---@return plateau.Reading[] plausible the likeliest first
local function plausible_readings(seen, declared)
  local named = declared ~= "auto" and declared or nil
  local grid = named ~= "exact" and not seen.lower and not seen.background and grids.find(seen, named ~= nil) or nil
  if not grid then
    return nil, {}
  end
  local all, scores, best = readings.of(grid, named), {}, math.huge
  local can_judge = #all > 1 and grid.pure and grid.step and not seen.entry
  for _, reading in ipairs(all) do
    scores[reading] = can_judge and deviance(grid, reading) or 0
    best = math.min(best, scores[reading])
  end
  table.sort(all, function(a, b)
    local difference = scores[a] + a.doubt - scores[b] - b.doubt
    return difference < -1e-6 or difference <= 1e-6 and a.name > b.name
  end)
  return grid, list.filter(all, function(reading, k)
    return k == 1 or scores[reading] <= best + REJECTED
  end)
end

---@param grid plateau.Grid
---@param reading plateau.Reading
---@return plateau.Warning
local function record(grid, reading)
  return warnings.new("coarse.read", { reading = reading.name, points = #grid.points, step = grid.step })
end

---The outcome for a parametric likelihood: itself, unless its times are coarse or some are 0.
---@param seen plateau.Outcome
---@param declared? string stset's option `coarse`
---@return plateau.Outcome
---@return plateau.Warning? about how coarse times were read
function coarse.read(seen, declared)
  local grid, plausible = plausible_readings(seen, declared)
  if not grid then
    return with_zeros_as_intervals(seen), nil
  end
  return apply(seen, plausible[1]), record(grid, plausible[1])
end

---The outcome for a step baseline with cure. Under Breslow's ties a step can take little more than two thirds of the
---susceptible, so on a coarse grid the cure fraction would collapse. Each cell's events are therefore spread over it,
---by multiples of the golden ratio, which favour no run and no cycle of rows.
---@param seen plateau.Outcome
---@param declared? string
---@param order integer[] the rows, in an order that is not the file's
---@return plateau.Outcome
---@return plateau.Warning?
function coarse.spread(seen, declared, order)
  local read, about = coarse.read(seen, declared)
  if not about then
    return seen
  end
  local place = core.vector(list.positions(order))
  local share = { "mod", { "multiply", place, (math.sqrt(5) - 1) / 2 }, 1 }
  read.time = vector.of({ "add", read.lower, { "multiply", { "subtract", read.time, read.lower }, share } }, read.n)
  read.lower, read.zero = nil, nil
  return read, options.merge(about, { spread = true })
end

---The same as `coarse.read` under every reading that the data allow, the likeliest first.
---@param seen plateau.Outcome
---@param declared? string
---@return { outcome: plateau.Outcome, about: plateau.Warning? }[]
function coarse.read_all(seen, declared)
  local grid, plausible = plausible_readings(seen, declared)
  return grid
      and list.map(plausible, function(reading)
        return { outcome = apply(seen, reading), about = record(grid, reading) }
      end)
    or { { outcome = with_zeros_as_intervals(seen) } }
end

return coarse
