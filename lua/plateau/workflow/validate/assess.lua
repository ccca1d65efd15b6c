-- Everything that one set of predictions shows: metrics with intervals, the ROC curve, calibration and groups.

local core = require "plateau.core"
local forecast = require "plateau.model.forecast"
local frame = require "plateau.data.frame"
local km = require "plateau.model.km"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local survival = require "plateau.model.survival"
local worth = require "plateau.model.worth"

---Each is absent if the predictions do not split the patients. `cure`, `susceptible` and `latency` are the panels of
---Figure 6 in Fu et al. (2022).
---@class plateau.RiskGroups
---@field cure? plateau.Km predicted cured or not
---@field susceptible? plateau.Km low or high risk, among those predicted not to be cured
---@field risk? plateau.Km low or high risk, among all
---@field latency? plateau.Km those curves, each rescaled to end at zero

---@alias plateau.Estimates table<plateau.Metric, { value: number, lower: number?, upper: number? }>

---@class plateau.Assessment
---@field n integer
---@field events integer
---@field metrics plateau.Estimates
---@field gain? plateau.Estimates the AUC and the Brier score, less the clinical model's
---@field decision? plateau.DecisionCurve
---@field auc_permuted? number the imputation AUC of these predictions, dealt to the patients at random
---@field brier_null number the Brier score of giving everyone the cohort's own rate
---@field roc { false_positive: number[], true_positive: number[] }
---@field calibration plateau.CalibrationGroup[]
---@field overall plateau.CalibrationGroup all the patients as one group
---@field groups plateau.RiskGroups

-- In cross-validation each pair of patients counts twice: the first's outcome shapes the second's prediction, and the
-- second's the first's. That at most doubles the variance that fixed predictions would have, and does so for noise.
local CROSS_VALIDATED_VARIANCE = 2

---@param cohort plateau.Forecast
---@param labels string[] for the two groups
---@param group_of fun(value: number, row: integer): integer? takes the risk
---@param time_name string
---@return plateau.Km?
local function two_groups(cohort, labels, group_of, time_name)
  local seen = {}
  local codes = list.map(cohort.risk, function(risk, row)
    local group = group_of(risk, row)
    seen[group or 0] = true
    return group or (0 / 0)
  end)
  if not (seen[1] and seen[2]) then
    return nil
  end
  local group = { type = "number", values = core.vector(codes), value_labels = labels }
  local d = frame.new({ "time", "event", "Group" }, { cohort.time, cohort.event, group })
  local curves = km.run(d:stset { time = "time", event = "event" }, { by = "Group" })
  curves.time_name, curves.notes = time_name, {}
  return curves
end

---(KM - c) / (1 - c), with c each curve's plateau: the survival of the susceptible, whoever they are.
---@param curves plateau.Km?
---@return plateau.Km?
local function rescaled(curves)
  if not curves or curves.groups[1].curve.plateau == 1 or curves.groups[2].curve.plateau == 1 then
    return nil
  end
  local groups = list.map(curves.groups, function(group)
    local plateau, curve = group.curve.plateau, options.merge(group.curve)
    curve.survival = list.map(curve.survival, function(height)
      return (height - plateau) / (1 - plateau)
    end)
    curve.lower, curve.upper, curve.plateau = curve.survival, curve.survival, 0
    curve.median, curve.median_lower, curve.median_upper = nil, nil, nil
    for k = #curve.time, 1, -1 do
      curve.median = curve.survival[k] <= 0.5 and curve.time[k] or curve.median
    end
    return options.merge(group, { curve = curve })
  end)
  local latency = options.merge(curves, { groups = groups })
  latency.logrank, latency.table = nil, nil
  return setmetatable(latency, getmetatable(curves))
end

---As many patients are predicted cured as the cohort's plateau holds: those least likely to be susceptible. One late
---event can take a small cohort's curve to zero, and then the mean predicted chance of cure sets their share.
---@param cohort plateau.Forecast
---@return fun(row: integer): boolean
local function predicted_cured(cohort)
  local susceptible, limit = cohort.susceptible or {}, -1
  if cohort.susceptible then
    local share, sorted = survival.curve(cohort.time, cohort.event).plateau, core.array(cohort.susceptible)
    share = share > 0 and share or 1 - core.moments({ cohort.susceptible }, #sorted)[1]
    table.sort(sorted)
    limit = share * #sorted >= 1 and sorted[math.floor((#sorted - 1) * share + 1e-9) + 1] or limit
  end
  return function(row)
    return (susceptible[row] or 1) <= limit
  end
end

---High risk is a latency predictor above its training mean.
---@param cohort plateau.Forecast
---@param time_name string
---@return plateau.RiskGroups
local function risk_groups(cohort, time_name)
  local groups, is_cured = {}, predicted_cured(cohort)
  groups.cure = two_groups(cohort, { "Most likely cured", "Less likely cured" }, function(_, row)
    return is_cured(row) and 1 or 2
  end, time_name)
  if cohort.has_latency then
    local labels = { "Low risk", "High risk" }
    groups.risk = two_groups(cohort, labels, function(risk)
      return risk > 0 and 2 or 1
    end, time_name)
    groups.susceptible = groups.cure
      and two_groups(cohort, labels, function(risk, row)
        return not is_cured(row) and (risk > 0 and 2 or 1) or nil
      end, time_name)
    groups.latency = cohort.susceptible and rescaled(groups.risk)
  end
  return groups
end

---@param values table<plateau.Metric, number>
---@param resampled table<plateau.Metric, number[]>
---@param widening number
---@param least number that any of them can be
---@return plateau.Estimates
local function with_intervals(values, resampled, widening, least)
  local found = {}
  for name, value in pairs(values) do
    local spread = forecast.spread(resampled[name])
    found[name] = {
      value = value,
      lower = spread.lower and math.max(least, value + widening * (spread.lower - value)),
      upper = spread.upper and math.min(1, value + widening * (spread.upper - value)),
    }
  end
  return found
end

---@param cohort plateau.Forecast
---@param settings { bootstrap: integer, seed: integer, time_name: string }
---@param cross_validated? boolean whether the predictions were fitted to other folds of these patients
---@return plateau.Assessment
return function(cohort, settings, cross_validated)
  local n, variance = #cohort.time, cross_validated and CROSS_VALIDATED_VARIANCE or 1
  local values, scores = forecast.metrics(cohort)
  local resampled, resampled_gains = forecast.bootstrap(cohort, settings.bootstrap, settings.seed)
  local groups = risk_groups(cohort, settings.time_name)
  for _, curves in pairs(groups) do
    local test = curves.logrank
    if test then
      test.chi2 = test.chi2 / variance
      test.p = core.chi2_tail(test.chi2, test.df)
    end
  end
  return {
    n = n,
    events = math.floor(core.moments({ cohort.event }, n)[1] * n + 0.5),
    metrics = with_intervals(values, resampled, math.sqrt(variance), 0),
    gain = cohort.clinical and with_intervals(forecast.gains(cohort, values), resampled_gains, math.sqrt(variance), -1),
    auc_permuted = values.auc and forecast.permuted_auc(cohort),
    brier_null = scores.observed * (1 - scores.observed),
    roc = { false_positive = core.array(scores.false_positive), true_positive = core.array(scores.true_positive) },
    calibration = worth.calibration(cohort),
    overall = worth.chances(cohort, list.range(n)),
    decision = worth.decision(cohort),
    groups = groups,
  }
end
