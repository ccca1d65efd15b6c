-- Kaplan-Meier curves with intervals, censoring marks and the numbers at risk.

local axes = require "plateau.report.gnuplot.axes"
local captions = require "plateau.data.captions"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local survival = require "plateau.model.survival"
local text = require "plateau.base.text"

local km = {}

---More bands or marks than these would hide the curves.
local MOST_BANDS, MOST_MARKS = 3, 600
local MOST_TABLE_ROWS = 12
---Steps lower than this share of a curve's whole fall cannot be told apart in print.
local FINEST = 1 / 1000

local HEIGHTS = {
  aalen_johansen = "Probability of no event",
  pohar_perme = "Net survival",
}

---The corners of a curve's steps, with those of its limits.
---@param curve plateau.SurvivalCurve
---@return { x: number[], y: number[], low: number[], high: number[] }
local function steps(curve)
  local start, columns = curve.rising and 0 or 1, survival.columns(curve)
  local last = #columns.time
  local x, y, low, high = { 0 }, { start }, { start }, { start }
  local heights, drawn = columns.survival, start
  local least = FINEST * math.abs(heights[last] - start)
  for k = 1, last do
    local height = heights[k]
    if height - drawn > least or drawn - height > least or k == last then
      drawn = height
      list.append(x, { columns.time[k], columns.time[k] })
      list.append(y, { y[#y], height })
      list.append(low, { low[#low], columns.lower[k] })
      list.append(high, { high[#high], columns.upper[k] })
    end
  end
  return { x = x, y = y, low = low, high = high }
end

---One minus a curve.
---@param curve plateau.SurvivalCurve
---@return plateau.SurvivalCurve
local function failure(curve)
  local function rest(heights)
    return list.map(heights, function(height)
      return 1 - height
    end)
  end
  local heights = { survival = rest(curve.survival), lower = rest(curve.upper), upper = rest(curve.lower) }
  return options.merge(curve, heights, { rising = true })
end

---@param curve plateau.SurvivalCurve
---@param group integer
---@return plateau.Series
local function censoring_marks(curve, group)
  local x, y, columns = {}, {}, survival.columns(curve)
  for k, time in ipairs(columns.time) do
    if columns.censored[k] > 0 then
      x[#x + 1], y[#y + 1] = time, columns.survival[k]
      if #x > MOST_MARKS then
        x = {}
        break
      end
    end
  end
  return { style = "marks", x = x, y = y, group = group, thin = true }
end

---Zero and the round times that follow-up reaches.
---@param longest number
---@return number[]
local function table_times(longest)
  local step = axes.step(longest)
  return list.map(list.range(math.floor(longest / step) + 1), function(k)
    return (k - 1) * step
  end)
end

---@param settings table
---@return string[]?
local function remark(settings)
  local test, ratio = settings.logrank, settings.hazard_ratio
  local p = test and (test.p < 0.001 and "< 0.001" or "= " .. text.fixed(test.p, 3))
  local name = (settings.strata and "Stratified " or "") .. (settings.test_name or "log-rank")
  return test
    and {
      ("%s p %s"):format(name:gsub("^l", "L"), p),
      ratio and ("HR %.2f (%g%% CI %.2f to %.2f)"):format(ratio.value, settings.level, ratio.lower, ratio.upper),
      ratio and ("for %s against %s"):format(settings.groups[2].label, settings.groups[1].label),
    }
end

---@param label string a group's
---@param settings table
---@return string
local function legend_entry(label, settings)
  local by = settings.by
  return by and (settings.labels or {})[by] and captions.term(settings.labels, by .. "=" .. label)
    or by and by .. " = " .. label
    or label
end

---@param groups { label: string, curve: plateau.SurvivalCurve }[]
---@param settings table any fields of a plateau.Km, and `title`, `bands` and `test_name`
---@return plateau.Panel
function km.panel(groups, settings)
  local bands, lines, longest, highest = {}, {}, 0, 0
  for k, group in ipairs(groups) do
    local curve = group.curve
    local corners = steps(curve)
    local label = (#groups > 1 or settings.title) and legend_entry(group.label, settings) or nil
    list.append(
      lines,
      { { style = "line", x = corners.x, y = corners.y, group = k, label = label }, censoring_marks(curve, k) }
    )
    local banded = (settings.bands or #groups <= MOST_BANDS) and settings.estimator ~= "turnbull"
    bands[k] = banded and { style = "band", x = corners.x, low = corners.low, high = corners.high, group = k } or nil
    for _, height in ipairs(banded and corners.high or corners.y) do
      highest = math.max(highest, height)
    end
    longest = math.max(longest, corners.x[#corners.x])
  end
  local times = table_times(longest)
  local rows = list.map(groups, function(group, k)
    local function at(time)
      return ("%.0f"):format(survival.at(group.curve, time).at_risk)
    end
    return { label = group.label, group = k, at = at }
  end)
  local ticks = list.map(times, function(time)
    return { time, text.number(time) }
  end)
  return {
    title = settings.title,
    x = { label = settings.time_caption or settings.time_name or "Time", min = 0, max = 1.02 * longest, ticks = ticks },
    y = {
      label = groups[1].curve.rising and "Cumulative incidence"
        or HEIGHTS[settings.estimator]
        or "Survival probability",
      min = 0,
      max = 1.02 * math.min(math.max(math.ceil(10 * highest), 1) / 10, 1.2),
    },
    series = list.concat(bands, lines),
    remark = remark(settings),
    below = #rows <= MOST_TABLE_ROWS and { title = "Number at risk", rows = rows } or nil,
  }
end

---@param subject plateau.Km
---@return string[]
function km.kinds(subject)
  return subject.causes and { "incidence", "km" } or { "km", "incidence" }
end

---@param subject plateau.Km
---@param curve_of fun(group: plateau.KmGroup): plateau.SurvivalCurve
---@return table[]
local function with_curves(subject, curve_of)
  return list.map(subject.groups, function(group)
    return { label = group.label, curve = curve_of(group) }
  end)
end

---@param subject plateau.Km
---@param settings? table
---@return plateau.Figure
function km.draw(subject, settings)
  local looks = options.merge(subject, { bands = settings and settings.bands })
  local rising, panels = settings and settings.kind == "incidence", {}
  looks.logrank = not subject.causes and subject.logrank or nil
  for cause, name in ipairs(rising and subject.causes or {}) do
    local groups = with_curves(subject, function(group)
      return group.incidence[cause]
    end)
    local own = { title = name, logrank = subject.gray and subject.gray[cause], test_name = "Gray's" }
    panels[cause] = km.panel(groups, options.merge(looks, own))
  end
  panels[1] = panels[1]
    or km.panel(
      with_curves(subject, function(group)
        return rising and failure(group.curve) or group.curve
      end),
      looks
    )
  local columns = math.min(#panels, 2)
  local height = (3.9 + 0.17 * (panels[1].below and #panels[1].below.rows or 0))
  return { panels = panels, columns = columns, width = columns == 1 and 5.6 or 4.6, height = height }
end

return km
