-- plateau.stsplit and plateau.landmark: follow-up cut into pieces, or started afresh at a later time.
-- As in Stata, the new outcome is in _t0, _t and _d, on the scale of the analysis.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local text = require "plateau.base.text"
local times = require "plateau.data.outcome.times"

local episodes = {}

local MOST_ROWS = 2e7

---@class plateau.Episodes
---@field row integer[] in the frame
---@field entry number[]
---@field time number[]
---@field cause number[]

---@param d plateau.Frame
---@param owner string
---@return plateau.Episodes
---@return number[]? subject
local function read(d, owner)
  frame.check(d, owner)
  local observed = outcome.of(d, owner)
  local seen = outcome.in_rows(observed, observed.rows)
  seen:refuse_beyond({ "entry", "cause", "weight", "background", "subject" }, owner)
  return {
    row = observed.rows,
    entry = core.array(seen.entry or core.sparse_vector({}, seen.n)),
    time = list.map(core.array(seen.time), function(time)
      return time == seen.zero and 0 or time
    end),
    cause = core.array(seen.cause or seen.event),
  },
    seen.subject and core.array(seen.subject)
end

---@param made plateau.Episodes
---@param row integer
---@param entry number
---@param time number
---@param cause number
local function add(made, row, entry, time, cause)
  local k = #made.row + 1
  made.row[k], made.entry[k], made.time[k], made.cause[k] = row, entry, time, cause
end

---@param d plateau.Frame
---@param made plateau.Episodes
---@param id? string
---@param added table<string, number[]> further columns
---@return plateau.Frame
local function declare(d, made, id, added)
  local old, status = d.outcome, outcome.of(d, "stset").status
  local declared = { time = "_t", event = "_d", entry = "_t0", id = id }
  declared.unit, declared.weight, declared.background, declared.coarse =
    old.unit, old.weight, old.background, old.coarse
  local causes = column.numbers(core.vector(made.cause))
  if status and status.competing[1] then
    causes.value_labels = list.concat({ table.concat(status.events, ", ") }, status.competing)
    declared.event_values, declared.competing_values = causes.value_labels[1], status.competing
  end
  local names = list.concat({ "_t0", "_t", "_d" }, list.keys(added))
  local columns = list.map(names, function(name)
    local values = added[name] or name == "_t0" and made.entry or name == "_t" and made.time
    return values and column.numbers(core.vector(values)) or causes
  end)
  local population = d.population and options.merge(d.population, { scale = 1 })
  return d:take(made.row):with(names, columns):derive({ population = population }):stset(declared)
end

---@type plateau.Option[]
episodes.split_options = {
  {
    name = "generate",
    type = "string",
    default = "period",
    help = "The new variable: the time at which each piece's period starts.",
  },
  {
    name = "at",
    type = "numbers",
    min = 0,
    below = math.huge,
    help = "Cut at these times, on the scale of the analysis.",
  },
  { name = "every", type = "number", above = 0, help = "Cut at every multiple of this." },
  {
    name = "after",
    type = "variable",
    help = "Count the cuts from this time of each patient's, given like stset's time. Earlier pieces get -1.",
  },
}

---@param settings table
---@param longest number
---@return number[]
local function cuts_of(settings, longest)
  if settings.at and settings.every or not (settings.at or settings.every or settings.after) then
    errors.raise "stsplit: give either at or every"
  elseif settings.every and longest / settings.every > 1e5 then
    errors.raise("stsplit: every(%g) would cut follow-up at over 100,000 times", settings.every)
  end
  local cuts = list.concat({ 0.0 }, settings.at or {})
  for k = 1, settings.every and longest // settings.every or 0 do
    cuts[#cuts + 1] = tonumber(("%.12g"):format(k * settings.every))
  end
  return list.keys(list.positions(cuts))
end

---@param d plateau.Frame
---@param name string?
---@return number[] by row; infinite where it is missing
local function starts_of(d, name)
  local origin = name and d.outcome.origin and times.numbers(d, d.outcome.origin, "stsplit", true)
  return list.map(times.numbers(d, name or 0, "stsplit", origin ~= nil), function(value, row)
    local start = (value - (origin and origin[row] or 0)) / d.outcome.scale
    return start == start and start or math.huge
  end)
end

---One row for each patient and period, so that a variable or its effect can change with time.
---@param d plateau.Frame with a declared outcome
---@param given table see `episodes.split_options`
---@return plateau.Frame
function episodes.split(d, given)
  local settings, found = options.check(episodes.split_options, given, "stsplit"), read(d, "stsplit")
  if d.columns[settings.generate] then
    errors.raise("stsplit: '%s' exists already; choose another name", settings.generate)
  elseif settings.after and d.outcome.time == "_t" then
    errors.raise "stsplit: after needs the original scale of time, so make that split first"
  end
  local longest = core.summarize({ core.vector(found.time) }, #found.time, list.range(#found.time)).max[1]
  local cuts, starts = cuts_of(settings, longest), starts_of(d, settings.after)
  local made, period = { row = {}, entry = {}, time = {}, cause = {} }, {}
  for i, row in ipairs(found.row) do
    local from, to, start = found.entry[i], found.time[i], starts[row]
    local passed = list.count_up_to(cuts, from - start + 1e-8 * to)
    while cuts[passed + 1] and start + cuts[passed + 1] < to * (1 - 1e-8) do
      add(made, row, from, start + cuts[passed + 1], 0)
      period[#made.row], from, passed = cuts[passed] or -1, start + cuts[passed + 1], passed + 1
    end
    add(made, row, from, to, found.cause[i])
    period[#made.row] = cuts[passed] or -1
    if #made.row > MOST_ROWS then
      errors.raise("stsplit: that would make over %d million rows; cut less often", MOST_ROWS // 1e6)
    end
  end
  return declare(
    d,
    made,
    d.outcome.id or "_id",
    { [settings.generate] = period, _id = not d.outcome.id and made.row or nil }
  )
end

---@type plateau.Option[]
episodes.landmark_options = {
  { name = "at", type = "number", above = 0, required = true, help = "The landmark, on the scale of the analysis." },
}

---The patients who are event-free and under observation at a time, with their variables as they then are, and their
---time counted from then.
---@param d plateau.Frame with a declared outcome
---@param given table see `episodes.landmark_options`
---@return plateau.Frame
function episodes.landmark(d, given)
  local at = options.check(episodes.landmark_options, given, "landmark").at
  local found, subject = read(d, "landmark")
  if d.outcome.background and subject then
    errors.raise "landmark: with background mortality, each patient must have one row"
  end
  local starting, made = {}, { row = {}, entry = {}, time = {}, cause = {} }
  for i, patient in ipairs(subject or {}) do
    starting[patient] = starting[patient] or {}
    starting[patient][found.entry[i]] = i
  end
  for i, row in ipairs(found.row) do
    if found.entry[i] <= at * (1 + 1e-9) and found.time[i] > at * (1 + 1e-9) then
      local last = i
      while subject and found.cause[last] == 0 and starting[subject[i]][found.time[last]] do
        last = starting[subject[i]][found.time[last]]
      end
      add(made, row, 0, found.time[last] - at, found.cause[last])
    end
  end
  if #made.row == 0 then
    errors.raise("landmark: no one is at risk at %g", at)
  end
  local later = d:derive {
    population = d.population and options.merge(d.population, { elapsed = (d.population.elapsed or 0) + at }),
  }
  local result = declare(later, made, d.outcome.id, {})
  local said = ("Kept the %s at risk at %g; time now counts from then."):format(text.count(#made.row, "patient"), at)
  result.notes = list.concat({ said }, result.notes or {})
  return result
end

return episodes
