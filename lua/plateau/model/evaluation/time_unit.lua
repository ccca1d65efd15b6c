-- A cohort whose time is not in the unit that a model was trained in.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local predict = require "plateau.model.predict"
local vector = require "plateau.data.vector"
local warnings = require "plateau.base.warnings"

local time_unit = {}

local DAYS = { hours = 1 / 24, days = 1, weeks = 7, months = 365.25 / 12, years = 365.25 }

-- Ratios of mean times. Follow-up often differs by the first, and seldom by the second.
local USUAL_RATIO, MOST_RATIO = 2, 5

local MOST_PATIENTS = 200

---The cohort with its time in the model's unit, if both declare theirs.
---@param model plateau.Fit
---@param d plateau.Frame with a declared outcome
---@return plateau.Frame
---@return string? note
function time_unit.align(model, d)
  local ours, theirs = model.outcome.unit, (d.outcome or {}).unit
  if not (DAYS[ours] and theirs) or ours == theirs then
    return d, nil
  end
  local declared = options.merge(d.outcome, { unit = ours, scale = d.outcome.scale * DAYS[ours] / DAYS[theirs] })
  return d:derive { outcome = declared }, ("Times were converted from %s to the model's %s."):format(theirs, ours)
end

---A function from a stretch of time to the mean gap between the model's curve and the cohort's, at the quartiles of
---the event times.
---@param model plateau.Fit
---@param d plateau.Frame
---@param patients plateau.Cohort
---@return fun(stretch: number): number
local function misfit(model, d, patients)
  local failures = cohort.where(patients, patients.event).time
  local times = core.interleave(core.percentiles(failures, nil, core.vector { 0.25, 0.5, 0.75 }), 1)
  -- The model's curve is that of the event alone.
  local curve =
    cohort.curve { time = patients.time, event = patients.event, entry = patients.entry, weight = patients.weight }
  local some = cohort.where(patients, { "untrue", { "mod", vector.ROW, math.ceil(#patients.time / MOST_PATIENTS) } })
  local sample = d:take(vector.integers(some.row))
  return function(stretch)
    local gap = 0
    for k, alive in
      ipairs(predict.mean_survival(
        model,
        sample,
        list.map(times, function(time)
          return time / stretch
        end)
      ))
    do
      gap = gap + math.abs(1 - alive - curve.estimate[list.count_up_to(curve.time, times[k])]) / #times
    end
    return gap
  end
end

---Without declared units the data must tell. A shorter follow-up leaves the model's curve right; another unit makes it
---wrong, and right again once time is stretched.
---@param model plateau.Fit
---@param d plateau.Frame
---@param patients plateau.Forecast
---@return plateau.Warning?
function time_unit.doubt(model, d, patients)
  if not model.mean_time or model.outcome.unit and d.outcome.unit then
    return nil
  end
  local mean = core.aggregate(outcome.of(d, "validate").time, nil, "mean")[1]
  local ratio = mean / model.mean_time
  local size = math.max(ratio, 1 / ratio)
  local doubted = size > MOST_RATIO
  if not doubted and size > USUAL_RATIO then
    local gap, least = misfit(model, d, patients), DAYS.months / DAYS.weeks
    local stretched = ratio > 1 and math.min(gap(least), gap(7), gap(12))
      or math.min(gap(1 / least), gap(1 / 7), gap(1 / 12))
    doubted = stretched < gap(1) / 2
  end
  local found = { here = mean, there = model.mean_time, name = outcome.time_name(model.outcome) }
  return doubted and warnings.new("validate.time_unit", found) or nil
end

return time_unit
