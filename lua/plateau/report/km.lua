local estimates = require "plateau.report.estimates"
local list = require "plateau.base.list"
local survival = require "plateau.model.survival"
local text = require "plateau.base.text"

---@param time number?
---@return string
local function reached(time)
  return time and text.number(time) or "not reached"
end

---@param km plateau.Km
---@return string
local function summary(km)
  local rows = list.map(km.groups, function(group)
    local curve = group.curve
    local limits = curve.median_lower and ("(%s, %s)"):format(reached(curve.median_lower), reached(curve.median_upper))
    return {
      group.label,
      curve.n,
      curve.total_events,
      reached(curve.median),
      limits or "",
      reached(group.follow_up),
      estimates.plateau(curve),
    }
  end)
  local interval = ("%g%% interval"):format(km.level)
  return text.table({ km.by or "", "Patients", "Events", "Median", interval, "Follow-up", "Plateau" }, rows)
end

---@param km plateau.Km
---@return string
local function at_times(km)
  local rows = {}
  for _, group in ipairs(km.groups) do
    for k, time in ipairs(km.times) do
      local at = survival.at(group.curve, time)
      local cells = { k == 1 and group.label or "", text.number(time), text.number(at.at_risk) }
      for _, name in ipairs { "survival", "lower", "upper" } do
        cells[#cells + 1] = text.fixed(at[name], 4)
      end
      rows[#rows + 1] = cells
    end
  end
  return text.table({ km.by or "", "Time", "At risk", "Survival", ("[%g%% conf."):format(km.level), "interval]" }, rows)
end

---@param km plateau.Km
---@return string
local function logrank(km)
  local test = km.logrank
  if not test then
    return "There is no log-rank test: no two groups are at risk at the time of an event."
  end
  local rows = list.map(km.groups, function(group, g)
    return { group.label, text.number(test.observed[g]), text.fixed(test.expected[g], 2) }
  end)
  return text.table({ km.by, "Events observed", "Expected" }, rows)
    .. ("\nLog-rank chi2(%d) = %.2f, %s"):format(test.df, test.chi2, estimates.p(test.p))
end

---@param km plateau.Km
---@return string
return function(km)
  local sections = { text.wrap("Kaplan-Meier estimates, on the scale of " .. km.time_name), summary(km), at_times(km) }
  sections[#sections + 1] = #km.groups > 1 and logrank(km) or nil
  local key = "Follow-up is its median by the reverse curve. The plateau is the curve's last value: the cure fraction, "
    .. "if follow-up is long enough (see curetest)."
  sections[#sections + 1] = text.wrap(table.concat(list.concat({ key }, km.notes), " "))
  return table.concat(sections, "\n\n")
end
