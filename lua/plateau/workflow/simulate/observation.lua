-- From a simulation's predictors to what a study would record: the outcome's columns and their declaration.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local vector = require "plateau.data.vector"

local observation = {}

---@param name string
---@param help string
---@return plateau.Option
local function positive(name, help)
  return { name = name, type = "number", above = 0, max = 1e100, help = help }
end

---@type plateau.Option[]
observation.options = {
  positive("entry", "Late entry, at a time that is uniform up to this."),
  positive("background", "A hazard of death that the cured face too."),
  positive("competing", "The hazard of a competing event, coded 2."),
  positive("visits", "The time between visits; an event is only known to lie between two."),
  positive("treatment", "The hazard of starting a treatment; a patient who does gets a second row, with treated = 1."),
  {
    name = "treatment_effect",
    type = "number",
    default = -0.5,
    min = -100,
    max = 100,
    help = "Its log hazard ratio in the latency.",
  },
  {
    name = "sampling",
    type = "number",
    above = 0,
    max = 1,
    help = "Keep every patient with the event and this share of the others, with sampling weights.",
  },
  { name = "clusters", type = "integer", min = 1, max = 100000000, help = "Deal patients to this many clusters." },
  {
    name = "cluster_sd",
    type = "number",
    default = 0.5,
    min = 0,
    max = 100,
    help = "The standard deviation of a cluster's effect, which it has in both parts.",
  },
}

local COLUMNS = list.words "id time event entry left right background weight cluster treated"
local DECLARED = list.words "id entry left right background weight"

---The outcome's columns by name, and `cured`.
---@alias plateau.Recorded table<string, number[]>

---@param seen plateau.Recorded
---@param rows integer[]
---@return plateau.Recorded
local function take(seen, rows)
  local taken = {}
  for name, values in pairs(seen) do
    taken[name] = list.at(values, rows)
  end
  return taken
end

---@param seen plateau.Recorded
---@param visits number
local function add_intervals(seen, visits)
  seen.left, seen.right = {}, {}
  for row, time in ipairs(seen.time) do
    local failed = seen.event[row] == 1
    seen.left[row] = failed and math.max(time - visits, seen.entry and seen.entry[row] or 0) or time
    seen.right[row] = failed and time or 0 / 0
  end
end

---@param seen plateau.Recorded
---@param settings table
---@return plateau.Recorded
---@return integer[] patients of its rows
local function sample(seen, settings)
  local chance = core.uniform(#seen.time, core.derive_seed(settings.seed, "sampling"))
  seen.weight = list.map(seen.event, function(event)
    return event == 1 and 1 or 1 / settings.sampling
  end)
  local kept = list.filter(list.range(#seen.time), function(row)
    return chance[row] * seen.weight[row] <= 1
  end)
  return take(seen, kept), kept
end

---@param seen plateau.Recorded with entry times
---@param start plateau.Vector of each patient's treatment
---@return plateau.Recorded
---@return integer[] patients of its rows
local function split(seen, start)
  local patients = {}
  for id, time in ipairs(seen.time) do
    list.append(patients, { id, seen.entry[id] < start[id] and start[id] < time and id or nil })
  end
  seen = options.merge(take(seen, patients), { id = patients, treated = {} })
  for row, id in ipairs(patients) do
    if patients[row + 1] == id then
      seen.time[row], seen.event[row], seen.entry[row + 1] = start[id], 0, start[id]
    end
    seen.treated[row] = start[id] <= seen.entry[row] and 1 or 0
  end
  return seen, patients
end

---@param predictors table<plateau.Part, plateau.Vector> these get the clusters' effects
---@param settings table
---@return integer[] cluster of each patient
local function add_clusters(predictors, settings)
  local n = #predictors.latency
  local cluster = list.map(list.range(n), function(row)
    return (row - 1) % settings.clusters + 1
  end)
  local count = math.min(n, settings.clusters)
  local effect = core.gather({ core.normal(count, core.derive_seed(settings.seed, "clusters")) }, count, cluster)[1]
  for part, predictor in pairs(predictors) do
    predictors[part] = core.combine({ predictor, effect }, n, core.vector { 1, settings.cluster_sd })
  end
  return cluster
end

---@param covariates plateau.Frame
---@param seen table<string, number[]|plateau.Vector>
---@param settings table
---@return plateau.Frame
local function declare(covariates, seen, settings)
  local names = list.filter(COLUMNS, function(name)
    if seen[name] and covariates.columns[name] then
      errors.raise("simulate: the covariate '%s' has the name of the simulated outcome; rename or omit it", name)
    end
    return seen[name]
  end)
  local columns = list.map(names, function(name)
    return type(seen[name]) == "table" and column.numbers(core.vector(seen[name])) or seen[name]
  end)
  for _, name in ipairs(covariates.order) do
    columns[#columns + 1] = covariates.columns[name]
  end
  local declaration = settings.visits and {} or { time = "time", event = "event" }
  for _, name in ipairs(DECLARED) do
    declaration[name] = seen[name] and name
  end
  if settings.competing then
    declaration.event_values, declaration.competing_values = 1, 2
  end
  return outcome.stset(frame.new(list.concat(names, covariates.order), columns), declaration)
end

---@param covariates plateau.Frame
---@param predictors table<plateau.Part, plateau.Vector>
---@param settings table the checked options of simulate
---@return plateau.Frame with its outcome declared
---@return number[] cured 1 or 0 for each of its rows
function observation.draw(covariates, predictors, settings)
  local cluster = settings.clusters and add_clusters(predictors, settings)
  local design = options.merge(settings, { seed = core.derive_seed(settings.seed, "outcome") })
  local time, event, cured, entry, start = core.simulate_outcomes(predictors.incidence, predictors.latency, design)
  local seen, patients = { time = time, event = event, cured = core.array(cured), cluster = cluster }, nil
  seen.entry = (settings.entry or settings.treatment) and entry or nil
  seen.background = settings.background and vector.of(settings.background, #time)
  if settings.visits then
    add_intervals(seen, settings.visits)
  end
  if settings.sampling then
    seen, patients = sample(seen, settings)
  elseif settings.treatment then
    seen, patients = split(seen, start)
  end
  return declare(patients and covariates.order[1] and covariates:take(patients) or covariates, seen, settings),
    seen.cured
end

return observation
