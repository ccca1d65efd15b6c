-- What each value of the event variable means. Nothing is taken for censoring unless it plainly is.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local status = {}

local CENSORED, EVENT = 0, 1

local UNKNOWN = list.positions(list.words [[
  unknown unk missing na notreported notavailable notknown notrecorded notevaluated notapplicable
]])

---@param shown string
---@return string without case or surrounding spaces
local function folded(shown)
  return shown:lower():match "^%s*(.*%S)" or ""
end

---@param shown string
---@return boolean
local function says_unknown(shown)
  return UNKNOWN[(shown:lower():gsub("[%s%p]", ""))] ~= nil or shown:lower():find("missing/unknown", 1, true) ~= nil
end

---Whether a stored value is the one that the user wrote: its text, its label or its number.
---@param source plateau.Column
---@param value number
---@param wanted number|string
---@return boolean
local function is_value(source, value, wanted)
  local shown = column.show(source, value)
  for _, label in pairs(source.value_labels or {}) do
    if label == wanted then -- as "1" is after encode, whose code may be 2
      return (source.value_labels[value] or shown) == wanted
    end
  end
  local number = source.type == "text" and column.parse_number(shown) or source.type == "number" and value
  return shown == wanted or number == (type(wanted) == "string" and column.parse_number(wanted) or wanted)
end

---@param source plateau.Column
---@param value number
---@param wanted number|string
---@return boolean
local function is_respelled(source, value, wanted)
  return type(wanted) == "string" and folded(column.show(source, value)) == folded(wanted)
end

---@param source plateau.Column
---@param values number[]
---@return string[]
local function as_shown(source, values)
  return list.map(values, function(value)
    return column.show(source, value)
  end)
end

---The cause of each value that the user named. One that is written exactly outranks one that differs in case.
---@param source plateau.Column
---@param distinct number[]
---@param named { value: number|string, cause: integer }[]
---@param owner string
---@return table<number, integer> causes
---@return (number|string)[] unseen
local function match(source, distinct, named, owner)
  local causes, seen = {}, {}
  for _, value in ipairs(distinct) do
    for _, matches in ipairs { is_value, is_respelled } do
      for _, entry in ipairs(causes[value] and {} or named) do
        if matches(source, value, entry.value) then
          if causes[value] and (causes[value] < 2 or entry.cause < 2) and causes[value] ~= entry.cause then
            errors.raise("%s: %s is given two meanings; list each value once", owner, text.plain(entry.value))
          end
          causes[value], seen[#seen + 1] = entry.cause, entry.value
        end
      end
    end
  end
  return causes, list.without(list.pluck(named, "value"), seen)
end

---@param declared plateau.DeclaredOutcome
---@return { value: number|string, cause: integer }[]
local function named_values(declared)
  local named = {}
  local function add(values, cause, step)
    for k, value in ipairs(values or {}) do
      named[#named + 1] = { value = value, cause = cause + step * (k - 1) }
    end
  end
  add(declared.event_values or { 1 }, EVENT, 0)
  add(declared.censored_values or not declared.event_values and { 0 }, CENSORED, 0)
  add(declared.competing_values, EVENT + 1, 1)
  return named
end

---@class plateau.Status
---@field causes table<number, integer> by stored value: 0 if censored, 1 for the event, from 2 for its competitors
---@field events string[] the values that mean the event, as users see them; likewise the next three
---@field censored string[]
---@field competing string[]
---@field unknown string[]
---@field unseen (number|string)[] values that were named and never occur

---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome with an event variable
---@param owner string
---@param used plateau.Vector? the rows that count; by default all
---@return plateau.Status
function status.read(d, declared, owner, used)
  local name = declared.event --[[@as string]]
  local source = d:find(name)
  if source.type == "date" then
    errors.raise("%s: '%s' holds dates; generate an event such as !missing(%s)", owner, name, name)
  end
  local distinct = column.distinct(source, used)
  local causes, unseen = match(source, distinct, named_values(declared), owner)
  local function meaning(low, high)
    return list.filter(distinct, function(value)
      return (causes[value] or -1) >= low and (causes[value] or -1) <= high
    end)
  end
  local others = list.filter(declared.censored_values and {} or meaning(-1, -1), function(value)
    return not says_unknown(column.show(source, value))
  end)
  if others[1] and not declared.event_values then
    local times = column.distinct(d:find(declared.time))
    local advice = #times == 2 and times[1] == 0 and times[2] == 1 and "the time does, so the two may be swapped"
      or "say which values mean an event with event_values"
    errors.raise("%s: '%s' holds %s, not 0 and 1; %s", owner, name, text.some(as_shown(source, distinct)), advice)
  elseif #list.unique(list.map(as_shown(source, others), folded)) > 1 and meaning(EVENT, EVENT)[1] then
    local message = "%s: besides the event, '%s' holds %s; say which of these mean no event with censored_values, "
      .. "and the rest are left out as unknown (or name them in competing_values)"
    errors.raise(message, owner, name, text.some(as_shown(source, others), 10))
  end
  for _, value in ipairs(others) do
    causes[value] = CENSORED
  end
  return {
    causes = causes,
    events = as_shown(source, meaning(EVENT, EVENT)),
    censored = as_shown(source, meaning(CENSORED, CENSORED)),
    competing = as_shown(source, meaning(EVENT + 1, math.huge)),
    unknown = as_shown(source, meaning(-1, -1)),
    unseen = declared.event_values and unseen or {},
  }
end

return status
