-- Finds the grid that event times lie on: visits, or multiples of a unit.

local core = require "plateau.core"
local list = require "plateau.base.list"
local outcome_value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"

---A visit, or a rounded time.
---@class plateau.GridPoint
---@field at number
---@field from number the events that belong to it lie from here
---@field to number to here
---@field events number
---@field width number the time since the visit before, which may have had no event

---@class plateau.Grid
---@field points plateau.GridPoint[]
---@field step? number if the points are multiples of one unit, perhaps after a first that stands for 0
---@field pure boolean every event is at a point; the others' times are exact
---@field time number[] each distinct time
---@field events number[]
---@field censored number[]

local grid = {}

local FEWEST_EVENTS = 20
local CROWDED = 3 -- events that make a point by themselves
local NEIGHBOURS = 4
local SAMPLE = 2000

---Taking a cell's events to be at its end moves a shape by about the chance that two events share a cell, while its
---standard error falls as one over the root of the events. A grid matters once the one nears the other.
---@param points plateau.GridPoint[]
---@param events number
---@return boolean
local function matters(points, events)
  local shared = 0
  for _, point in ipairs(points) do
    shared = shared + point.events * (point.events - 1) / (events * (events - 1))
  end
  return shared >= math.max(0.02, 0.7 / math.sqrt(events))
end

---@param values number[]
---@return number
local function median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

---Events that lie no further apart than the gap belong together.
---@param times number[]
---@param counts number[]
---@param gap number
---@return plateau.GridPoint[]
local function clusters(times, counts, gap)
  local points, last = {}, nil
  for k, time in ipairs(times) do
    if not last or time - last.to > gap then
      last = { at = time, from = time, events = 0 }
      points[#points + 1] = last
    end
    last.to, last.events = time, last.events + counts[k]
    last.at = last.at + (time - last.at) * counts[k] / last.events
  end
  return points
end

---Visits are seldom on the day. A pause between them is longer than the stretch of several events on both sides, which
---among times from a smooth law happens once in 256 gaps.
---@param times number[]
---@return number? gap half the usual pause
local function pause_between_visits(times)
  local pauses = {}
  for k = NEIGHBOURS + 1, #times - NEIGHBOURS - 1 do
    local gap = times[k + 1] - times[k]
    if 2 * gap > times[k + 1 + NEIGHBOURS] - times[k - NEIGHBOURS] then
      pauses[#pauses + 1] = gap
    end
  end
  return pauses[1] and median(pauses) / 2
end

---The clusters that are crowded and narrow, with the sparse ones that keep their distance as visits would.
---@param found plateau.GridPoint[]
---@return plateau.GridPoint[] points
---@return number events in the crowded ones
---@return integer crowded
local function on_grid(found)
  local points, events, crowded = {}, 0, 0
  for k, point in ipairs(found) do
    local before = points[#points] or { at = 0, to = 0 }
    local gap, room = point.at - before.at, found[k + 1] and found[k + 1].at - point.at or math.huge
    if point.events >= CROWDED and point.to - point.from <= point.from - before.to then
      -- So many events make it unlikely that a visit just before had none.
      point.width = (point.events > CROWDED or not before.width) and gap or math.min(gap, before.width)
      events, crowded = events + point.events, crowded + 1
    elseif point.events < CROWDED and math.min(gap, room) >= 0.75 * (before.width or gap) then
      point.width = math.min(gap, before.width or gap)
    end
    point.width = point.width == 0 and room or point.width
    points[#points + 1] = point.width and point
  end
  return points, events, crowded
end

---@param points plateau.GridPoint[]
---@return number?
local function common_step(points)
  local gaps = {}
  for k = 2, #points do
    gaps[k - 1] = points[k].at - points[k - 1].at
  end
  local step = median(list.first(gaps, 5))
  for k = 2, #points do
    local steps = gaps[k - 1] / step
    local skips = steps > 1.5 and points[k].events > CROWDED
    local stands_for_zero = k == 2 and math.abs(points[2].at / step - 1) < 0.05
    if points[k].to > points[k].from or not stands_for_zero and (skips or math.abs((steps + 0.5) % 1 - 0.5) > 0.05) then
      return nil
    end
  end
  return step
end

---Whether a large cohort's events are ruled out as a grid by a sample of them, which is much quicker to judge.
---@param seen plateau.Outcome
---@return boolean
local function is_ruled_out(seen)
  local events = vector.where(seen.event, seen.n)
  if #events < 2 * SAMPLE then
    return false
  end
  local places = vector.of({ "ceil", { "multiply", core.uniform(SAMPLE, 1), #events } }, SAMPLE)
  local distinct = vector.at(places, core.group_rows({ places }, SAMPLE).first)
  return not grid.find(seen:take(core.array(vector.at(events, distinct))))
end

---@param seen plateau.Outcome
---@param forced? boolean take the times for a grid, however fine
---@return plateau.Grid?
function grid.find(seen, forced)
  if not forced and is_ruled_out(seen) then
    return nil
  end
  local curve = core.survival_curve(outcome_value.new { time = seen.time, event = seen.event, zero = seen.zero }, 0)
  local found = { time = core.array(curve.time), events = core.array(curve.events) }
  local times, counts, total, tied = {}, {}, 0, 0
  for k, events in ipairs(found.events) do
    if events > 0 then
      times[#times + 1], counts[#counts + 1], total = found.time[k], events, total + events
      tied = tied + (events >= CROWDED and events or 0)
    end
  end
  local gap = (forced or 2 * tied >= total) and 0 or pause_between_visits(times)
  if not gap or #times < 2 or total < FEWEST_EVENTS and not forced then
    return nil
  end
  local all = clusters(times, counts, gap)
  local points, events, crowded = on_grid(all)
  local evident = crowded >= math.min(3, math.max(2, #all)) and events >= (gap > 0 and 0.8 or 0.5) * total
  if #points < 2 or not (forced or evident and matters(points, total)) then
    return nil
  end
  -- Times that start late, such as ages, did not come from a first visit after all that time.
  points[1].width = points[1].width > 2.5 * points[2].width and points[2].width or points[1].width
  found.points, found.step, found.pure = points, common_step(points), #points == #all
  found.censored = core.array(curve.censored)
  return found
end

return grid
