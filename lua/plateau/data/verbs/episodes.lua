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
local vector = require "plateau.data.vector"

local episodes = {}

local MOST_ROWS = 20000000

---@class plateau.Episodes
---@field row plateau.Vector in the frame
---@field entry plateau.Vector
---@field time plateau.Vector
---@field cause plateau.Vector

---@param d plateau.Frame
---@param owner string
---@return plateau.Outcome
---@return plateau.Vector rows
local function read(d, owner)
  frame.check(d, owner)
  local observed = outcome.of(d, owner)
  local seen = outcome.in_rows(observed, observed.rows)
  seen:refuse_beyond({ "entry", "cause", "weight", "background", "subject" }, owner)
  return seen, core.vector(observed.rows)
end

---@param seen plateau.Outcome
---@return plateau.Vector with 0 again for the time that stands for it
local function real_times(seen)
  return vector.of({ "multiply", seen.time, { "unequal", seen.time, seen.zero or 0 } }, seen.n)
end

---@param d plateau.Frame
---@param made plateau.Episodes
---@param id? string
---@param added table<string, plateau.Vector> further columns
---@return plateau.Frame
local function declare(d, made, id, added)
  local old, status = assert(d.outcome), outcome.of(d, "stset").status
  local declared = { time = "_t", event = "_d", entry = "_t0", id = id }
  declared.unit, declared.weight, declared.background, declared.coarse =
    old.unit, old.weight, old.background, old.coarse
  local causes = column.numbers(made.cause)
  if status and status.competing[1] then
    causes.value_labels = list.concat({ table.concat(status.events, ", ") }, status.competing)
    declared.event_values, declared.competing_values = causes.value_labels[1], status.competing
  end
  local names = list.concat({ "_t0", "_t", "_d" }, list.keys(added))
  local columns = list.map(names, function(name)
    local values = added[name] or name == "_t0" and made.entry or name == "_t" and made.time
    return values and column.numbers(values) or causes
  end)
  local population = d.population and options.merge(d.population, { scale = 1 })
  return d:take(vector.integers(made.row)):with(names, columns):derive({ population = population }):stset(declared)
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
---@param name string
---@return plateau.Vector by row, on the scale of the analysis
local function starts_of(d, name)
  local origin = d.outcome.origin and times.vector(d, d.outcome.origin, "stsplit", true)
  local since = { "subtract", times.vector(d, name, "stsplit", origin ~= nil), origin or 0 }
  return vector.of({ "divide", since, d.outcome.scale }, d.size)
end

---One row for each patient and period, so that a variable or its effect can change with time.
---@param d plateau.Frame with a declared outcome
---@param given table see `episodes.split_options`
---@return plateau.Frame
function episodes.split(d, given)
  local settings, seen, rows = options.check(episodes.split_options, given, "stsplit"), read(d, "stsplit")
  if d.columns[settings.generate] then
    errors.raise("stsplit: '%s' exists already; choose another name", settings.generate)
  elseif settings.after and d.outcome.time == "_t" then
    errors.raise "stsplit: after needs the original scale of time, so make that split first"
  end
  local cuts = cuts_of(settings, core.aggregate(seen.time, nil, "max")[1])
  local starts = settings.after and vector.at(starts_of(d, settings.after), rows)
  local pieces = core.cut_spells(seen, core.vector(cuts), MOST_ROWS, starts)
    or errors.raise("stsplit: that would make over %d million rows; cut less often", MOST_ROWS // 1000000)
  local n = #pieces.row
  local is_last = { "untrue", { "below", pieces.time, vector.at(real_times(seen), pieces.row) } }
  local cause = vector.of({ "multiply", vector.at(seen.cause or seen.event, pieces.row), is_last }, n)
  local made = { row = vector.at(rows, pieces.row), entry = pieces.entry, time = pieces.time, cause = cause }
  local period = vector.at(core.vector(list.concat({ -1 }, cuts)), vector.of({ "add", pieces.passed, 1 }, n))
  local added = { [settings.generate] = period, _id = not d.outcome.id and made.row or nil }
  return declare(d, made, d.outcome.id or "_id", added)
end

---@type plateau.Option[]
episodes.landmark_options = {
  { name = "at", type = "number", above = 0, required = true, help = "The landmark, on the scale of the analysis." },
}

---For each row, the last of its patient's that follow on from it without an event or a gap.
---@param seen plateau.Outcome with subjects
---@return plateau.Vector
local function run_ends(seen)
  local n, order = seen.n, core.order_rows({ seen.subject, seen.time }, seen.n)
  local previous = vector.at(order, vector.previous(n))
  local goes_on = vector.fold("both", {
    { "equal", vector.at(seen.subject, previous), vector.at(seen.subject, order) },
    { "equal", vector.at(seen.time, previous), vector.at(seen.entry, order) },
    { "untrue", vector.at(seen.cause or seen.event, previous) },
  })
  local runs = core.group_rows({ core.running_sum(vector.of({ "untrue", { "otherwise", goes_on, 0 } }, n)) }, n)
  return core.scatter(vector.at(core.aggregate(order, runs, "last"), runs.of), order, n)
end

---The patients who are event-free and under observation at a time, with their variables as they then are, and their
---time counted from then.
---@param d plateau.Frame with a declared outcome
---@param given table see `episodes.landmark_options`
---@return plateau.Frame
function episodes.landmark(d, given)
  local at = options.check(episodes.landmark_options, given, "landmark").at
  local seen, rows = read(d, "landmark")
  if d.outcome.background and seen.subject then
    errors.raise "landmark: with background mortality, each patient must have one row"
  end
  local just_after = at * (1 + 1e-9)
  local at_risk = { "both", { "at_most", seen.entry or 0, just_after }, { "above", real_times(seen), just_after } }
  local kept = vector.where(at_risk, seen.n)
  if #kept == 0 then
    errors.raise("landmark: no one is at risk at %g", at)
  end
  local last = seen.subject and vector.at(run_ends(seen), kept) or kept
  local made = {
    row = vector.at(rows, kept),
    entry = vector.of(0, #kept),
    time = vector.of({ "subtract", vector.at(seen.time, last), at }, #kept),
    cause = vector.at(seen.cause or seen.event, last),
  }
  local later = d:derive {
    population = d.population and options.merge(d.population, { elapsed = (d.population.elapsed or 0) + at }),
  }
  local result = declare(later, made, d.outcome.id, {})
  local said = ("Kept the %s at risk at %g; time now counts from then."):format(text.count(#made.row, "patient"), at)
  result.notes = list.concat({ said }, result.notes or {})
  return result
end

return episodes
