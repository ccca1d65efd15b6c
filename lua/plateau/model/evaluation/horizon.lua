-- The time by which an event is predicted.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local outcome_value = require "plateau.data.outcome.value"
local survival = require "plateau.model.survival"
local vector = require "plateau.data.vector"

local horizon = {}

local STILL_FOLLOWED, ENTERED = 0.25, 0.1

---@param values plateau.Vector
---@param truth plateau.Formula
---@return number least NaN if the truth never holds
---@return number most
local function range_where(values, truth)
  local found = core.summarize({ values }, #values, (vector.where(truth, #values)))
  return found.present[1] > 0 and found.min[1] or 0 / 0, found.present[1] > 0 and found.max[1] or 0 / 0
end

---The nearest time, in one direction, at which it is known of every event whether it has happened.
---@param patients plateau.ScoredCohort
---@param time number
---@param later boolean
---@return number
local function outside_intervals(patients, time, later)
  while patients.lower do
    local inside = { "both", { "below", patients.lower, time }, { "above", patients.time, time } }
    local edge = later and select(2, range_where(patients.time, inside)) or range_where(patients.lower, inside)
    if edge ~= edge then
      break
    end
    time = edge
  end
  return time
end

---The earliest of the last event, the median follow-up and the last time with a quarter of the patients beyond it: past
---these, a few heavy weights would decide every score.
---@param patients plateau.ScoredCohort
---@param curve table theirs
---@param last_event number
---@return number
local function latest_supported(patients, curve, last_event)
  local most = core.aggregate(curve.at_risk, nil, "max")[1]
  local enough = vector.where({ "at_least", curve.at_risk, STILL_FOLLOWED * most }, #curve.time)
  local follow_up = survival.median_follow_up(outcome_value.new(patients))
  return math.min(last_event, follow_up or math.huge, curve.time[math.floor(enough[#enough]) - 1] or 0)
end

---With late entry, one early event among a few would drag the whole curve down. So chances are for those who reach the
---time by which a tenth have entered. That needs every status then, and a model's chance of reaching it.
---@param patients plateau.ScoredCohort
---@return number?
local function start_of(patients)
  local known = patients.entry and not patients.cause and not patients.lower
  local start = known and core.percentiles(patients.entry, nil, core.vector { ENTERED })[1][1] or 0
  return start > 0 and start or nil
end

---The given horizon if the cohort can answer for it, and otherwise the latest that it supports.
---@param patients plateau.ScoredCohort
---@param given number?
---@param owner string
---@return number horizon
---@return number? start
function horizon.choose(patients, given, owner)
  local start = start_of(patients)
  patients = cohort.from(patients, start)
  local first_event, last_event = range_where(patients.time, patients.event)
  local last = core.aggregate(patients.time, nil, "max")[1]
  if first_event ~= first_event or first_event == last then
    errors.raise("%s: nobody is followed beyond an event, so predictions cannot be scored; check stset", owner)
  elseif given and (given < first_event or given >= last) then
    local message = "%s: the horizon must lie between the first event (%.4g) and the end of follow-up (%.4g)"
    errors.raise(message, owner, first_event, last)
  end
  local curve = cohort.curve(patients)
  local emptied = range_where(curve.time, { "equal", curve.estimate, 1 })
  if emptied < last then
    local message =
      "%s: so few have entered by time %.4g that their curve falls to zero; start later, with stset's entry"
    errors.raise(message, owner, emptied)
  end
  local wanted = given or math.max(first_event, latest_supported(patients, curve, last_event))
  local chosen = outside_intervals(patients, wanted, false)
  chosen = chosen >= first_event and chosen or outside_intervals(patients, wanted, true)
  if chosen >= last then
    local message = "%s cannot take interval-censored times into account unless some time lies outside every interval, "
      .. "as when visits are common to all; score gives the C statistics"
    errors.raise(message, owner)
  elseif given and chosen ~= given then
    errors.raise("%s: the horizon %.4g lies inside some events' intervals; %.10g does not", owner, given, chosen)
  end
  return chosen, start
end

return horizon
