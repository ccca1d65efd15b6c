-- From a declaration to each row's outcome, and the reason why any row has none.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local patients = require "plateau.data.outcome.patients"
local statuses = require "plateau.data.outcome.status"
local times = require "plateau.data.outcome.times"

---The fields of a `plateau.Outcome` for every row of a frame, missing in the rows that are excluded.
---@class plateau.Outcomes
---@field time plateau.Vector
---@field event plateau.Vector
---@field entry? plateau.Vector
---@field lower? plateau.Vector
---@field cause? plateau.Vector
---@field weight? plateau.Vector
---@field background? plateau.Vector
---@field subject? plateau.Vector
---@field zero? number the time that stands for 0
---@field rows integer[] those that are not excluded
---@field events integer
---@field recurrent? integer rows that follow an event of their patient's
---@field status? plateau.Status
---@field excluded table<string, integer[]> by reason

local MISSING = 0 / 0

---@param d plateau.Frame
---@param name string?
---@param owner string
---@param used table<integer, any>|false
---@return number[]?
local function not_negative(d, name, owner, used)
  local values = name and times.numbers(d, name, owner)
  for row, value in ipairs(values or {}) do
    if (value < 0 or value == math.huge) and (not used or used[row]) then
      local message = "%s: %s is %s, but it cannot be negative or infinite; correct or drop the row"
      errors.raise(message, owner, d:cell(name --[[@as string]], row), column.digits(value))
    end
  end
  return values
end

---Turns intervals into times, causes and lower ends.
---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@param found table
---@param owner string
---@param used table<integer, any>|false
local function from_intervals(d, declared, found, owner, used)
  found.time, found.cause, found.lower = {}, {}, found.left
  for row, right in ipairs(found.right) do
    local left, seen = found.left[row], right < math.huge
    if left > right and (not used or used[row]) then
      local message = "%s: %s is after '%s', so the interval is reversed; correct or drop the row"
      errors.raise(message, owner, d:cell(declared.left, row), declared.right)
    end
    found.time[row], found.cause[row] = seen and right or left, seen and 1 or 0
    found.lower[row] = left == left and left or 0
  end
end

---Censors each row at its exit. An interval that holds the exit is known to be event-free only to its lower end.
---@param found table
local function censor_at_exit(found)
  for row, exit in ipairs(found.exit) do
    if found.time[row] > exit then
      found.time[row] = math.min(exit, found.lower and found.lower[row] or exit)
      found.cause[row] = 0
    end
  end
end

---@param found table
---@param row integer
---@return string? reason why the row has no outcome
local function exclusion(found, row)
  local time, cause, entry = found.time[row], found.cause[row], found.entry and found.entry[row] or 0
  return (time ~= time or entry ~= entry) and "missing_time"
    or not cause and "unknown_event"
    or cause ~= cause and "missing_event"
    or entry > 0 and entry >= time and "not_at_risk"
    or found.id and found.id[row] ~= found.id[row] and "missing_id"
    or found.weight and (found.weight[row] == 0 or found.weight[row] ~= found.weight[row]) and "missing_weight"
    or found.background and cause == 1 and found.background[row] ~= found.background[row] and "missing_background"
    or nil
end

---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@param owner string
---@return table found arrays for every row
---@return table<integer, any>|false used
local function read(d, declared, owner)
  local used = declared.subset ~= nil
    and list.map(times.numbers(d, declared.subset, owner), function(value)
      return value == value and value ~= 0
    end)
  local found = times.read(d, declared, owner, used)
  local tied = {}
  for _, field in ipairs { "time", "entry", "exit", "left", "right" } do
    tied[#tied + 1] = found[field]
  end
  found.least = times.tie(tied)
  if declared.left then
    from_intervals(d, declared, found, owner, used)
  else
    found.status = declared.event and statuses.read(d, declared, owner, used)
    found.cause = list.map(
      declared.event and core.array(d.columns[declared.event].values) or found.time,
      function(value)
        return not declared.event and 1 or value ~= value and MISSING or found.status.causes[value] or false
      end
    )
  end
  -- A constant entry, or a date, opens a window that some rows may miss. A row's own entry cannot follow its exit.
  for row, entry in ipairs(type(declared.entry) == "string" and not declared.origin and found.entry or {}) do
    if
      entry > (found.lower and found.cause[row] == 1 and found.lower[row] or found.time[row])
      and (not used or used[row])
    then
      local message = "%s: %s is after that row's time, but entry must come first; correct or drop the row"
      errors.raise(message, owner, d:cell(declared.entry --[[@as string]], row))
    end
  end
  if found.exit then
    censor_at_exit(found)
  end
  found.weight = not_negative(d, declared.weight, owner, used)
  found.background = not_negative(d, declared.background, owner, used)
  found.id = declared.id and d:find(declared.id).values
  return found, used
end

---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@param owner string
---@return plateau.Outcomes
return function(d, declared, owner)
  local found, used = read(d, declared, owner)
  local time, cause, reasons, zero = found.time, found.cause, {}, nil
  for row = 1, d.size do
    reasons[row] = used and not used[row] and "outside" or exclusion(found, row) or false
    -- Solvers take logarithms, so time 0 becomes half the first positive time. That keeps every time's rank.
    zero = zero or time[row] == 0 and not reasons[row] and cause[row] > 0 and (found.least or 1) / 2 or nil
  end
  local made = { rows = {}, events = 0, excluded = {}, zero = zero, status = found.status }
  local event, lower, entry, background, needed = {}, found.lower, found.entry, found.background, {}
  for row = 1, d.size do
    local reason = reasons[row] or time[row] == 0 and not zero and "zero_time"
    if reason then
      made.excluded[reason] = made.excluded[reason] or {}
      table.insert(made.excluded[reason], row)
      time[row], event[row], cause[row] = MISSING, MISSING, MISSING
    else
      time[row], event[row] = time[row] == 0 and zero or time[row], cause[row] == 1 and 1 or 0
      made.rows[#made.rows + 1], made.events = row, made.events + event[row]
      if lower then
        lower[row] = event[row] == 1 and math.max(lower[row], entry and entry[row] or 0) or time[row]
        needed.lower = needed.lower or lower[row] < time[row]
      end
      if background and background[row] ~= background[row] then
        background[row] = 0
      end
      needed.cause, needed.entry = needed.cause or cause[row] > 1, needed.entry or entry and entry[row] > 0
    end
  end
  found.event, needed.time, needed.event, needed.weight, needed.background = event, true, true, true, true
  if declared.id then
    found.subject, found.entry, made.recurrent = patients.follow(d, declared.id, found, made.rows, owner)
    needed.subject, needed.entry = true, needed.entry or found.subject
  end
  for field, is_needed in pairs(needed) do
    made[field] = is_needed and found[field] and core.vector(found[field]) or nil
  end
  return made
end
