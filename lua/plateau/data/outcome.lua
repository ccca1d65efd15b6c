-- The survival outcome: `stset` declares it, and models read it with `of`.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local text = require "plateau.base.text"

---@class plateau.DeclaredOutcome
---@field time string
---@field event string
---@field event_values? (number|string)[]
---@field scale number

local outcome = {}

local MISSING = 0 / 0

---@type plateau.Option[]
outcome.options = {
  { name = "time", type = "variable", required = true, help = "The time to the event or to the last follow-up." },
  { name = "event", type = "variable", required = true, help = "The variable that says who had the event." },
  { name = "event_values", type = "values", help = "The values that mean an event, unless it is coded 0 and 1." },
  { name = "scale", type = "number", default = 1, above = 0, help = "Divides time: 365.25 turns days into years." },
}

---@param d plateau.Frame
---@param name string
---@param owner string
---@return plateau.Vector
local function raw_times(d, name, owner)
  local source = d:find(name)
  if source.type == "date" then
    errors.raise("%s: '%s' holds dates; generate the time as the difference of two dates", owner, name)
  elseif source.type == "number" then
    return source.values
  end
  local values, strays = column.read_numbers(source)
  if strays[1] then
    local found = text.plain(column.get(source, strays[1]))
    local is_date = found:find "^%d+[-/.]%w+[-/.]%d+"
    local advice = is_date and "generate the time as the difference of two dates" or "correct it or use destring"
    errors.raise("%s: %s is '%s', not a time; %s", owner, d:cell(name, strays[1]), found, advice)
  end
  return values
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
      return shown == wanted
    end
  end
  local number = source.type == "text" and column.parse_number(shown) or source.type == "number" and value
  return shown == wanted or number == (type(wanted) == "string" and column.parse_number(wanted) or wanted)
end

---@param source plateau.Column
---@return string
local function listed_values(source)
  return text.some(list.map(column.distinct(source), function(value)
    return column.show(source, value)
  end))
end

---@param source plateau.Column
---@return boolean
local function holds_0_and_1(source)
  local values = column.distinct(source)
  return #values == 2 and is_value(source, values[1], 0) and is_value(source, values[2], 1)
end

---1 or 0 for each stored value of the event variable.
---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@param owner string
---@return table<number, number>
local function event_codes(d, declared, owner)
  local source, codes = d:find(declared.event), {}
  if source.type == "date" then
    errors.raise("%s: '%s' holds dates; generate an event such as !missing(%s)", owner, declared.event, declared.event)
  end
  for _, value in ipairs((column.distinct(source))) do
    codes[value] = 0
    for _, wanted in ipairs(declared.event_values or { 1 }) do
      codes[value] = is_value(source, value, wanted) and 1 or codes[value]
    end
    if not declared.event_values and codes[value] == 0 and not is_value(source, value, 0) then
      local advice = holds_0_and_1(d:find(declared.time)) and "the time does, so the two may be swapped"
        or "say which values mean an event with event_values"
      errors.raise("%s: '%s' holds %s, not 0 and 1; %s", owner, declared.event, listed_values(source), advice)
    end
  end
  return codes
end

---@class plateau.Outcomes
---@field time plateau.Vector scaled; NaN in excluded rows
---@field event plateau.Vector 1 or 0; NaN in excluded rows
---@field rows integer[] the rows that are not excluded
---@field events integer
---@field excluded { zero_time: integer[], missing_time: integer[], missing_event: integer[] }

---The outcome of each row.
---@param d plateau.Frame
---@param owner string the function, for messages
---@return plateau.Outcomes
function outcome.of(d, owner)
  local declared = d.outcome --[[@as plateau.DeclaredOutcome]]
  if not declared then
    errors.raise("%s: the data have no outcome; declare it first with stset", owner)
  end
  local raw, codes = core.array(raw_times(d, declared.time, owner)), event_codes(d, declared, owner)
  local status = core.array(d.columns[declared.event].values)
  local times, events, rows, count = {}, {}, {}, 0
  local excluded = { zero_time = {}, missing_time = {}, missing_event = {} }
  for row = 1, d.size do
    local time, event = raw[row] / declared.scale, codes[status[row]]
    if time < 0 or time == math.huge then
      local message = "%s: %s is %s, but a time cannot be negative or infinite; correct or drop the row"
      errors.raise(message, owner, d:cell(declared.time, row), column.digits(raw[row]))
    end
    local reason = time ~= time and "missing_time" or time == 0 and "zero_time" or not event and "missing_event"
    table.insert(reason and excluded[reason] or rows, row)
    times[row], events[row] = reason and MISSING or time, reason and MISSING or event
    count = count + (events[row] == 1 and 1 or 0)
  end
  return { time = core.vector(times), event = core.vector(events), rows = rows, events = count, excluded = excluded }
end

---@param found plateau.Outcomes
---@param rows integer[]
---@return plateau.Outcome
function outcome.in_rows(found, rows)
  return outcome_value.new(found):take(rows)
end

local REASONS = {
  { "zero_time", "a time of zero" },
  { "missing_time", "a missing time" },
  { "missing_event", "a missing event" },
}

---A sentence for each reason that excludes rows, with their count and place.
---@param found plateau.Outcomes
---@return string[]
function outcome.exclusions(found)
  local sentences = {}
  for _, reason in ipairs(REASONS) do
    local rows = found.excluded[reason[1]]
    if #rows > 0 then
      local place = (#rows == 1 and "row " or "rows ") .. text.some(rows, 10)
      sentences[#sentences + 1] = ("%s excluded for %s: %s."):format(text.count(#rows, "row"), reason[2], place)
    end
  end
  return sentences
end

---"days / 365.25", for reports.
---@param declared plateau.DeclaredOutcome
---@return string
function outcome.time_name(declared)
  return declared.time .. (declared.scale == 1 and "" or " / " .. column.digits(declared.scale))
end

---What the event is, in the data's own words. A wanted value that never occurs is taken for a slip.
---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@return string[] sentences
local function describe_event(d, declared)
  local source = d:find(declared.event)
  local distinct, meant, unseen = column.distinct(source), {}, {}
  for _, wanted in ipairs(declared.event_values or { 1 }) do
    local same = list.filter(distinct, function(value)
      return is_value(source, value, wanted)
    end)
    table.insert(same[1] and meant or unseen, same[1] and column.show(source, same[1]) or wanted)
  end
  if declared.event_values and #meant == 0 then
    local message = "stset: '%s' never holds %s; choose event_values among %s"
    errors.raise(message, declared.event, #unseen > 0 and text.some(unseen) or "an event", listed_values(source))
  end
  local events = text.some(list.concat(meant, unseen))
  return {
    ("Time is %s; the event is %s = %s."):format(outcome.time_name(declared), declared.event, events),
    declared.event_values and unseen[1] and ("No row holds %s; check its spelling."):format(text.some(unseen)) or nil,
  }
end

---The frame with its outcome declared. Its notes count the events and locate the rows that models will leave out.
---@param d plateau.Frame
---@param given table see `outcome.options`
---@return plateau.Frame
function outcome.stset(d, given)
  local declared = options.check(outcome.options, given, "stset")
  if declared.time == declared.event then
    errors.raise("stset: time and event are both '%s'; name two variables", declared.time)
  end
  local result = d:derive { outcome = declared }
  local found = outcome.of(result, "stset")
  if #found.rows == 0 then
    errors.raise("stset: no row has both a positive '%s' and a known '%s'", declared.time, declared.event)
  end
  local longest = 0
  for _, row in ipairs(found.rows) do
    longest = math.max(longest, found.time[row])
  end
  local counts = ("%s: %s and %d censored; the longest time is %s."):format(
    text.count(#found.rows, "patient"),
    text.count(found.events, "event"),
    #found.rows - found.events,
    text.number(longest)
  )
  result.notes = list.concat(describe_event(d, declared), { counts }, outcome.exclusions(found))
  if found.events == 0 then
    table.insert(result.notes, "There are no events, so no model can be fitted.")
  elseif found.events == #found.rows then
    table.insert(result.notes, "Nobody is censored, so nobody can be cured.")
  end
  return result
end

return outcome
