-- The curves of the groups that a model's predictions form.

local cohort = require "plateau.model.cohort"
local core = require "plateau.core"
local frame = require "plateau.data.frame"
local km = require "plateau.model.km"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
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
---@return plateau.Frame
local function as_frame(patients)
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
  local names = list.keys(columns)
  return frame
    .new(
      names,
      list.map(names, function(name)
        return columns[name]
      end)
    )
    :stset(declared)
end

---(KM - c) / (1 - c), with c each curve's plateau: the survival of the susceptible, whoever they are.
---@param curves plateau.Km?
---@return plateau.Km?
local function rescaled(curves)
  if not curves or curves.causes or curves.groups[1].curve.plateau == 1 or curves.groups[2].curve.plateau == 1 then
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

---High risk is a latency predictor above its training mean.
---@param patients plateau.Forecast
---@param time_name string
---@return plateau.RiskGroups
return function(patients, time_name)
  if patients.lower and patients.entry then -- Turnbull's curve takes no late entry
    return {}
  end
  local d
  local function curves(labels, formula)
    local codes = vector.of(formula, #patients.time)
    if core.aggregate(codes, nil, "min")[1] ~= 1 or core.aggregate(codes, nil, "max")[1] ~= 2 then
      return nil
    end
    d = d or as_frame(patients)
    local found =
      km.run(d:with({ "Group" }, { { type = "number", values = codes, value_labels = labels } }), { by = "Group" })
    found.time_name, found.notes = time_name, {}
    return found
  end
  local is_cured, by_risk = predicted_cured(patients), { "add", { "above", patients.risk, 0 }, 1 }
  local groups = { cure = curves({ "Most likely cured", "Less likely cured" }, { "subtract", 2, is_cured }) }
  if patients.has_latency then
    local labels = { "Low risk", "High risk" }
    groups.risk = curves(labels, by_risk)
    groups.susceptible = groups.cure and curves(labels, { "choose", is_cured, 0 / 0, by_risk })
    groups.latency = patients.susceptible and rescaled(groups.risk)
  end
  return groups
end
