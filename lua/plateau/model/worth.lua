-- What predictions are worth in the clinic: whether their chances come true, and whether acting on them pays.

local core = require "plateau.core"
local list = require "plateau.base.list"
local survival = require "plateau.model.survival"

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

---@param cohort plateau.Forecast
---@param rows integer[]
---@return plateau.CalibrationGroup
function worth.chances(cohort, rows)
  local taken = core.take({ cohort.time, cohort.event, cohort.predicted }, #cohort.time, rows)
  local at = survival.at(survival.curve(taken[1], taken[2]), cohort.horizon)
  local group = { n = #rows, predicted = core.moments({ taken[3] }, #rows)[1] }
  if at.survival == at.survival then
    group.observed = 1 - at.survival
  end
  if at.lower < at.upper then
    group.lower, group.upper = 1 - at.upper, 1 - at.lower
  end
  return group
end

---@param cohort plateau.Forecast
---@return plateau.CalibrationGroup[]
function worth.calibration(cohort)
  local n, predicted = #cohort.time, cohort.predicted
  local count, members = math.max(2, math.min(MOST_GROUPS, n // PATIENTS_PER_GROUP)), {}
  local order, bin = core.sort_rows({ predicted }, n, list.range(n)), 0
  for place, row in ipairs(order) do
    -- Equal predictions stay together.
    if (place - 1) * count // n + 1 > bin and predicted[row] ~= predicted[order[place - 1] or 0] then
      bin, members[#members + 1] = (place - 1) * count // n + 1, {}
    end
    table.insert(members[#members], row)
  end
  return list.map(members, function(rows)
    return worth.chances(cohort, rows)
  end)
end

---@param cohort plateau.Forecast
---@return plateau.DecisionCurve? curve nil without both a case and a control
function worth.decision(cohort)
  local thresholds = list.map(list.range(THRESHOLDS - 1), function(k)
    return k / THRESHOLDS
  end)
  local function net_benefit(predicted)
    local scores = core.score_forecast(cohort.time, cohort.event, predicted, cohort.horizon)
    local point = #scores.threshold
    return point > 0
        and list.map(thresholds, function(threshold)
          while scores.threshold[point] < threshold do
            point = point - 1
          end
          local harm = (1 - scores.observed) * scores.false_positive[point] * threshold / (1 - threshold)
          return scores.observed * scores.true_positive[point] - harm
        end)
      or nil
  end
  local model = net_benefit(cohort.predicted)
  return model
    and {
      threshold = thresholds,
      model = model,
      all = net_benefit(core.combine({}, #cohort.time, core.vector {}, nil, 1)),
      clinical = cohort.clinical and net_benefit(cohort.clinical),
    }
end

return worth
