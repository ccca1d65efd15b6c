-- The ways in which times may have come to lie on a grid, and what each says about when things happened.

local list = require "plateau.base.list"

---@class plateau.Reading
---@field name "visits"|"up"|"nearest"|"down"
---@field doubt number how much better, in deviance, it must fit than the usual reading
---@field lower table<number, number> by recorded time: an event came after this
---@field upper table<number, number> and by this
---@field followed table<number, number> and a censored patient is known to have had none until this

local readings = {}

---How far past its recorded time a cell ends, in widths.
local SHIFTS = { visits = 0, up = 0, nearest = 0.5, down = 1 }

---Whether the first point is 0, or a small time that was put in its place.
---@param grid plateau.Grid
---@return boolean
local function starts_at_zero(grid)
  return grid.points[1].at == 0 or grid.step ~= nil and math.abs(grid.points[2].at / grid.step - 1) < 0.05
end

---The last visit at or before a time, counting those that had no event.
---@param grid plateau.Grid
---@param starts number[] of the points
---@param time number
---@return number visit
---@return number width of the cell that ends there
---@return boolean exact the time is that visit's
local function visit_before(grid, starts, time)
  local k = list.count_up_to(starts, time)
  local point, following = grid.points[k], grid.points[k + 1]
  if point and time <= point.to then
    return point.at, point.width, true
  end
  local width = grid.step or (point or following).width
  local start = point and point.at or 0
  local visit = start + math.floor((time - start) / width + 0.01) * width
  visit = following and math.min(visit, math.max(start, following.at - following.width)) or visit
  return visit, width, math.abs(time - visit) <= 0.01 * width
end

---Where in its cell to put a censoring of which only the cell is known. Some who would have been censored there fail
---first, so the likelihood is unbiased a little before the middle.
---@param events number
---@param censored number
---@param at_risk number
---@return number
local function censoring_share(events, censored, at_risk)
  return math.max(0.25, 0.5 - events / (at_risk - (events + censored) / 2) / 6)
end

---@param grid plateau.Grid
---@param name string
---@param doubt number
---@return plateau.Reading
local function read(grid, name, doubt)
  local reading = { name = name, doubt = doubt, lower = {}, upper = {}, followed = {} }
  local starts, first, shift = list.pluck(grid.points, "from"), grid.points[1], SHIFTS[name]
  local at_risk, exact_censorings, censorings = 0, 0, 0
  for k, time in ipairs(grid.time) do
    at_risk, censorings = at_risk + grid.events[k] + grid.censored[k], censorings + grid.censored[k]
    exact_censorings = exact_censorings + (select(3, visit_before(grid, starts, time)) and grid.censored[k] or 0)
  end
  local rounded_too = exact_censorings > censorings / 2
  for k, time in ipairs(grid.time) do
    local visit, width, exact = visit_before(grid, starts, time)
    local lower, upper = time, time
    if exact then
      width = shift > 0 and grid.step or width
      local at = shift > 0 and visit <= first.at and starts_at_zero(grid) and 0 or visit
      upper = shift > 0 and at + shift * width or time
      lower = visit <= first.at and first.at <= 1.05 * width and 0 or math.max(0, at + (shift - 1) * width)
    end
    reading.lower[time], reading.upper[time] = lower, upper
    reading.followed[time] = name == "visits" and (exact and time or visit)
      or rounded_too and lower + (upper - lower) * censoring_share(grid.events[k], grid.censored[k], at_risk)
      or time
    at_risk = at_risk - grid.events[k] - grid.censored[k]
  end
  return reading
end

---@param grid plateau.Grid
---@return table<string, number> doubts by the names of the readings that the grid allows
local function possible(grid)
  local first, step = grid.points[1].at, grid.step
  if not step or not grid.pure then
    return { visits = 0, up = 4 }
  elseif first == 0 then
    return { nearest = 0, down = 0 }
  elseif starts_at_zero(grid) then
    return { nearest = 0, down = 0, visits = 0, up = 4 }
  end
  return math.abs(first / step - 0.5) < 0.05 and { nearest = 0 } or { visits = 0, up = 4, nearest = 6 }
end

---@param grid plateau.Grid
---@param only? string the reading that the user named
---@return plateau.Reading[]
function readings.of(grid, only)
  local doubts = only and { [only] = 0 } or possible(grid)
  return list.map(list.keys(doubts), function(name)
    return read(grid, name, doubts[name])
  end)
end

return readings
