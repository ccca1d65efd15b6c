-- What predictions are worth in the clinic: whether their chances come true, and whether acting on them pays.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local vector = require "plateau.data.vector"

---Chances of an event by the horizon. `observed` is absent if the group is not followed that long.
---@alias plateau.CalibrationGroup { n: integer, predicted: number, observed: number?, lower: number?, upper: number? }

---The net benefit of treating those whose chance is at least each threshold (Vickers and Elkin 2006): true positives
---per patient, less false ones at the odds of the threshold. Treating nobody has none.
---@class plateau.DecisionCurve
---@field threshold number[]
---@field model number[]
---@field all number[] of treating everyone
---@field clinical? number[]

local worth = {}

local MOST_GROUPS, PATIENTS_PER_GROUP = 5, 15
local THRESHOLDS = 100

---@param patients plateau.ScoredCohort with predictions and a horizon
---@return plateau.CalibrationGroup
function worth.chances(patients)
  local n, curve = #patients.time, cohort.curve(patients)
  local weight = patients.weight or 1
  -- Those who lived to enter late are healthier than the population whose curve they give.
  local expected = patients.entry and core.metrics(patients).expected
  local mean = expected or vector.sum({ "multiply", patients.predicted, weight }, n) / vector.sum(weight, n)
  local group = { n = n, predicted = mean }
  local k, last = list.count_up_to(curve.time, patients.horizon), #curve.time
  if patients.horizon <= curve.time[last] or curve.estimate[last] == 1 then
    group.observed = curve.estimate[k] or 0
  end
  if group.observed and k > 0 and curve.lower[k] < curve.upper[k] then
    group.lower, group.upper = curve.lower[k], curve.upper[k]
  end
  return group
end

---@param patients plateau.ScoredCohort
---@return plateau.CalibrationGroup[]
function worth.calibration(patients)
  local n, predicted, groups = #patients.time, patients.predicted, {}
  local count = math.max(2, math.min(MOST_GROUPS, n // PATIENTS_PER_GROUP))
  local order, below = core.order_rows({ predicted }, n), -1
  for g = 1, count do
    -- Equal predictions stay together.
    local top = assert(predicted)[math.floor(order[math.ceil(g * n / count)])]
    if top > below then
      local within = { "both", { "above", predicted, below }, { "at_most", predicted, top } }
      groups[#groups + 1], below = worth.chances(cohort.where(patients, within)), top
    end
  end
  return groups
end

---@param roc plateau.Roc
---@param thresholds number[]
---@return number[]
local function net_benefit(roc, thresholds)
  local ascending = vector.of({ "negate", roc.threshold }, #roc.threshold)
  return list.map(thresholds, function(threshold)
    local point = list.count_up_to(ascending, -threshold)
    local harm = (1 - roc.observed) * roc.false_positive[point] * threshold / (1 - threshold)
    return roc.observed * roc.true_positive[point] - harm
  end)
end

---@param patients plateau.ScoredCohort
---@param roc plateau.Roc theirs
---@return plateau.DecisionCurve? curve nil without both a case and a control
function worth.decision(patients, roc)
  local thresholds = list.map(list.range(THRESHOLDS - 1), function(k)
    return k / THRESHOLDS
  end)
  return roc.threshold[1]
      and {
        threshold = thresholds,
        model = net_benefit(roc, thresholds),
        all = list.map(thresholds, function(threshold)
          return (roc.observed - threshold) / (1 - threshold)
        end),
        clinical = patients.clinical
          and net_benefit(core.roc(options.merge(patients, { predicted = patients.clinical })), thresholds),
      }
    or nil
end

return worth
