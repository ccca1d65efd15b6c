-- The survival outcome: `stset` declares it, and models read it with `of`.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local keys = require "plateau.data.verbs.keys"
local list = require "plateau.base.list"
local notes = require "plateau.data.outcome.notes"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local patients = require "plateau.data.outcome.patients"
local read_rows = require "plateau.data.outcome.rows"
local strays = require "plateau.data.strays"
local text = require "plateau.base.text"
local vector = require "plateau.data.vector"

local outcome =
  { options = require "plateau.data.outcome.options", exclusions = notes.exclusions, time_name = notes.time_name }

local SUBSET = "_subset"
local VARIABLES = list.words "time event left right origin entry exit id weight background subset"

---The fields of a declaration that name a variable.
---@param declared plateau.DeclaredOutcome
---@return string[]
function outcome.variables(declared)
  return list.filter(VARIABLES, function(field)
    return type(declared[field]) == "string"
  end)
end

---The variables themselves.
---@param declared plateau.DeclaredOutcome
---@return string[]
function outcome.names(declared)
  return list.at(declared, outcome.variables(declared))
end

---@alias plateau.OutcomeReading { sources: plateau.Column[], found: plateau.Outcomes }

---Frames never change, so each is read once.
---@type table<plateau.Frame, plateau.OutcomeReading>
local already_read = setmetatable({}, { __mode = "k" })

---Most steps leave the outcome's own columns as they are, so the new frame can share the last reading.
---@type table<plateau.DeclaredOutcome, plateau.OutcomeReading>
local last_read = setmetatable({}, { __mode = "kv" })

---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@param owner string
---@return plateau.OutcomeReading
local function reading_of(d, declared, owner)
  local names, last = outcome.names(declared), last_read[declared]
  local changed = list.filter(names, function(name, k)
    return not last or d.columns[name] ~= last.sources[k]
  end)
  local reading = not changed[1] and last
    or { sources = list.at(d.columns, names), found = read_rows(d, declared, owner) }
  last_read[declared] = reading
  return reading
end

---The outcome of each row. Callers must not change it.
---@param d plateau.Frame
---@param owner string the function, for messages
---@return plateau.Outcomes
function outcome.of(d, owner)
  if not d.outcome then
    errors.raise("%s: the data have no outcome; declare it first with stset", owner)
  end
  if not already_read[d] then
    local declared = d.outcome --[[@as plateau.DeclaredOutcome]]
    local reading = reading_of(d, declared, owner)
    -- A merge may have copied patients since stset. A subset may be what keeps one row of each.
    local used = declared.subset and d.keys and d:take(reading.found.rows) or d
    local copied = not declared.id and keys.copied(used, { declared.time or declared.left, declared.event })
    if copied then
      patients.refuse(copied, owner)
    end
    already_read[d] = reading
  end
  return already_read[d].found
end

---@param found plateau.Outcomes
---@param rows integer[]
---@return plateau.Outcome
function outcome.in_rows(found, rows)
  return outcome_value.new(found):take(rows)
end

---@param declared plateau.DeclaredOutcome
local function refuse_senseless(declared)
  local coded = declared.event or declared.event_values or declared.censored_values or declared.competing_values
  if declared.left or declared.right then
    if not (declared.left and declared.right) or declared.time or coded or declared.uncensored then
      errors.raise "stset: give both left and right, in place of time and event"
    end
  elseif not declared.time or not (declared.event or declared.uncensored) then
    errors.raise("stset: option '%s' is required; name the time and the event", declared.time and "event" or "time")
  elseif coded and declared.uncensored then
    errors.raise "stset: with uncensored there is no event variable"
  elseif declared.time == declared.event then
    errors.raise("stset: time and event are both '%s'; name two variables", declared.time)
  end
end

---The frame with its outcome declared. Its notes count the events and locate the rows that models will leave out.
---@param d plateau.Frame
---@param given table see `outcome.options`
---@return plateau.Frame
function outcome.stset(d, given)
  local declared = options.check(outcome.options, given, "stset")
  refuse_senseless(declared)
  if declared.where and declared.subset then
    errors.raise "stset: give a condition or a subset, not both"
  elseif declared.where then
    local scope = require("plateau.data.expression").scope(d, { where = declared.where })
    d = d:with({ SUBSET }, { column.numbers(scope:spread(1, vector.of(0, d.size))) })
    declared.where, declared.subset = nil, SUBSET
  end
  local result = d:derive { outcome = declared }
  local found = outcome.of(result, "stset")
  if declared.event_values and not found.status.events[1] then
    local message = "stset: '%s' never holds %s; choose event_values among %s"
    local held = list.concat(found.status.censored, found.status.competing, found.status.unknown)
    errors.raise(
      message,
      declared.event,
      declared.event_values[1] and text.some(declared.event_values) or "an event",
      text.some(held)
    )
  elseif #found.rows == 0 then
    errors.raise("stset: no row has both a time and a known outcome. %s", table.concat(notes.exclusions(found), " "))
  end
  local time = declared.time and d.columns[declared.time]
  local stray = time
    and time.type == "number"
    and strays.find(
      { declared.time },
      { vector.of({ "choose", found.time, time.values, time.values }, d.size) },
      d.size
    )[1]
  if stray and stray.certain then
    strays.refuse(stray, "stset")
  end
  result.notes = notes.describe(declared, found)
  result.notes[#result.notes + 1] = not declared.id and patients.check(d, found, outcome.names(declared)) or nil
  return result
end

return outcome
