-- The patients on whom predictions are judged, with one outcome each.

local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local outcome_value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"

---@class plateau.Cohort: plateau.ScoredCohort
---@field row plateau.Vector the frame's row from which each patient is predicted
---@field place? plateau.Vector among the patients of a comparison

local cohort = {}

cohort.FIRST_ROW = "A patient is predicted from their first row, and followed to their first event or gap."

---These patients, with every vector that describes them.
---@generic T
---@param patients T
---@param places plateau.Vector|integer[]
---@return T
function cohort.take(patients, places)
  local taken = options.merge(patients)
  places = type(places) == "table" and core.vector(places) or places
  for field, values in pairs(patients) do
    taken[field] = type(values) == "userdata" and vector.at(values --[[@as plateau.Vector]], places) or values
  end
  return taken
end

---@generic T: plateau.ScoredCohort
---@param patients T
---@param truth plateau.Formula
---@return T
function cohort.where(patients, truth)
  local time = (patients --[[@as plateau.ScoredCohort]]).time
  return cohort.take(patients, (vector.where(truth, #time)))
end

---Joins each patient's rows from the first on, up to an event or a gap in follow-up.
---@param rows plateau.Cohort|{ subject: plateau.Vector }
---@return plateau.Cohort
local function joined(rows)
  local n = #rows.time
  rows = cohort.take(rows, core.order_rows({ rows.subject, rows.time }, n))
  local before = cohort.take(rows, vector.previous(n))
  local stopped = { "either", before.cause or before.event, { "above", rows.entry or 0, before.time } }
  local broken = vector.of({ "both", { "equal", rows.subject, before.subject }, stopped }, n)
  rows = cohort.where(rows, { "untrue", core.running_sum(broken, core.group_rows({ rows.subject }, n)) })

  local groups = core.group_rows({ rows.subject }, #rows.time)
  local patients = cohort.take(rows, core.aggregate(vector.of(vector.ROW, #rows.time), groups, "last"))
  local first = cohort.take(rows, groups.first)
  local late = first.entry and core.aggregate(first.entry, nil, "max")[1] > 0
  patients.row, patients.entry, patients.subject = first.row, late and first.entry or nil, nil
  return patients
end

---A prediction can only use what is known when it is made, so a patient with several rows is predicted from the first.
---Net survival is never observed, so there is nothing to set beside a prediction of it.
---@param observed plateau.Outcomes|plateau.Outcome
---@param owner string
---@return plateau.Cohort
function cohort.of_outcome(observed, owner)
  local seen, n = outcome_value.new(observed), #observed.time
  seen:refuse_beyond({ "entry", "lower", "cause", "weight", "subject", "stratum" }, owner)
  local rows = options.merge(seen, { row = vector.of(vector.ROW, n) })
  rows.n, rows.stratum = nil, nil
  rows = cohort.where(rows, { "untrue", { "missing", seen.time } })
  return rows.subject and joined(rows) or rows
end

---@param d plateau.Frame
---@param owner string
---@return plateau.Cohort
function cohort.of(d, owner)
  return cohort.of_outcome(outcome.of(d, owner), owner)
end

---The patients who outlast a time, as if none had entered before it.
---@generic T: plateau.ScoredCohort
---@param patients T
---@param start number?
---@return T
function cohort.from(patients, start)
  if not start then
    return patients
  end
  local later = cohort.where(patients, { "above", patients.time, start })
  later.entry = vector.of({ "max", later.entry or 0, start }, #later.time)
  return later
end

---Who was left out, and how the others count.
---@param observed plateau.Outcomes
---@return string[]
function cohort.notes(observed)
  return list.concat(outcome.exclusions(observed), { observed.subject and cohort.FIRST_ROW }, {
    observed.cause and "Chances are cumulative incidences, and a patient with a competing event has not had the event.",
  })
end

---@param patients plateau.ScoredCohort
---@return integer
function cohort.events(patients)
  return #vector.where(patients.event, #patients.time)
end

---The chance of the event by each time: one less Kaplan and Meier's curve, or else Aalen and Johansen's. An event in an
---interval counts when it was found.
---@param patients plateau.ScoredCohort
---@return table<"time"|"at_risk"|"estimate"|"lower"|"upper", plateau.Vector>
function cohort.curve(patients)
  local seen = outcome_value.new(patients)
  seen.lower = nil
  local found = core.survival_curve(seen, core.normal_quantile(0.975), seen.cause and 1)
  local function rising(heights)
    return seen.cause and heights or vector.of({ "subtract", 1, heights }, #heights)
  end
  return {
    time = found.time,
    at_risk = found.at_risk,
    estimate = rising(found.estimate),
    lower = rising(seen.cause and found.lower or found.upper),
    upper = rising(seen.cause and found.upper or found.lower),
  }
end

return cohort
