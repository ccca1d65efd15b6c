-- The curves of the groups that a model's predictions form.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local frame = require "plateau.data.frame"
local km = require "plateau.model.km"
local list = require "plateau.base.list"
local memory = require "plateau.base.memory"
local options = require "plateau.base.options"
local survival = require "plateau.model.survival"
local vector = require "plateau.data.vector"

---Each is absent if the predictions do not split the patients. `cure`, `susceptible` and `latency` are the panels of
---Figure 6 in Fu et al. (2022).
---@class plateau.RiskGroups
---@field cure? plateau.Km predicted cured or not
---@field susceptible? plateau.Km low or high risk, among those predicted not to be cured
---@field risk? plateau.Km low or high risk, among all
---@field latency? plateau.Km those curves, each rescaled to end at zero

---The patients as a frame whose outcome is declared as theirs was.
---@param patients plateau.Forecast
---@param more table<string, plateau.Column>
---@return plateau.Frame
local function as_frame(patients, more)
  local columns = { time = patients.time, event = patients.cause or patients.event }
  local declared = { time = "time", event = "event" }
  if patients.lower then
    columns =
      { left = patients.lower, right = vector.of({ "choose", patients.event, patients.time, 0 / 0 }, #patients.time) }
    declared = { left = "left", right = "right" }
  elseif patients.cause and core.aggregate(patients.cause, nil, "max")[1] > 1 then
    columns.event = vector.of({ "min", patients.cause, 2 }, #patients.time)
    declared.event_values, declared.competing_values = 1, 2
  end
  for _, field in ipairs { "entry", "weight" } do
    columns[field], declared[field] = patients[field], patients[field] and field
  end
  columns = options.merge(columns, more)
  local names = list.keys(columns)
  return frame.new(names, list.at(columns, names)):stset(declared)
end

---@param curves plateau.Km?
---@return plateau.Km?
local function rescaled(curves)
  if not curves or curves.causes or curves.groups[1].curve.plateau == 1 or curves.groups[2].curve.plateau == 1 then
    return nil
  end
  local groups = list.map(curves.groups, function(group)
    return options.merge(group, { curve = survival.of_susceptible(group.curve) })
  end)
  local latency = options.merge(curves, { groups = groups })
  latency.logrank, latency.table = nil, nil
  return setmetatable(latency, getmetatable(curves))
end

---As many patients are predicted cured as the cohort's plateau holds: those least likely to be susceptible. One late
---event can take a small cohort's curve to zero, and then the mean predicted chance of cure sets their share.
---@param patients plateau.Forecast
---@return plateau.Formula
local function predicted_cured(patients)
  local susceptible, n = patients.susceptible, #patients.time
  if not susceptible then
    return 0
  end
  local failed = cohort.curve({
    time = patients.time,
    event = patients.event,
    entry = patients.entry,
    weight = patients.weight,
  }).estimate
  local share = 1 - (failed[#failed] < 1 and failed[#failed] or core.aggregate(susceptible, nil, "mean")[1])
  local last = core.order_rows({ susceptible }, n)[math.floor((n - 1) * share + 1e-9) + 1]
  return share * n >= 1 and { "at_most", susceptible, susceptible[math.floor(last)] } or 0
end

local RISK_LABELS = { "Low risk", "High risk" }
local LABELS = { cure = { "Most likely cured", "Less likely cured" }, risk = RISK_LABELS, susceptible = RISK_LABELS }

---High risk is a latency predictor above its training mean.
---@param patients plateau.Forecast
---@param time_name string
---@return plateau.RiskGroups
---@return plateau.Warning[] doubts about the whole cohort's curve
return function(patients, time_name)
  if patients.lower and patients.entry then -- Turnbull's curve takes no late entry
    return {}, {}
  end
  local is_cured, by_risk = predicted_cured(patients), { "add", { "above", patients.risk, 0 }, 1 }
  local formulas, splits = { cure = { "subtract", 2, is_cured } }, {}
  if patients.has_latency then
    formulas.risk, formulas.susceptible = by_risk, { "choose", is_cured, 0 / 0, by_risk }
  end
  for name, formula in pairs(formulas) do
    local codes = vector.of(formula, #patients.time)
    local found = core.summarize({ codes }, #codes)
    splits[name] = found.min[1] == 1
        and found.max[1] == 2
        and { type = "number", values = codes, value_labels = LABELS[name] }
      or nil
  end
  splits.susceptible = splits.cure and splits.susceptible
  local d, groups = as_frame(patients, splits), {}
  for name in pairs(splits) do
    memory.end_stage(d.size * #d.order)
    groups[name] = km.run(d, { by = name })
    groups[name].time_name, groups[name].notes = time_name, {}
  end
  groups.latency = patients.susceptible and rescaled(groups.risk)
  return groups, patients.entry and km.run(d).warning_records or {}
end
