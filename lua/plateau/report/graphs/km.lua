-- Kaplan-Meier curves with intervals, censoring marks and the numbers at risk.

local axes = require "plateau.report.gnuplot.axes"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local survival = require "plateau.model.survival"
local text = require "plateau.base.text"

local km = {}

---More bands or marks than these would hide the curves.
local MOST_BANDS, MOST_MARKS = 3, 600
local MOST_TABLE_ROWS = 12

---The corners of a step function that starts at 1.
---@param times number[]
---@param heights number[]
---@return number[] x
---@return number[] y
local function steps(times, heights)
  local x, y = { 0 }, { 1 }
  for k, time in ipairs(times) do
    if heights[k] ~= y[#y] or k == #times then
      list.append(x, { time, time })
      list.append(y, { y[#y], heights[k] })
    end
  end
  return x, y
end

---@param curve plateau.SurvivalCurve
---@param group integer
---@return plateau.Series
local function censoring_marks(curve, group)
  local x, y = {}, {}
  for k, time in ipairs(curve.time) do
    if curve.censored[k] > 0 then
      x[#x + 1], y[#y + 1] = time, curve.survival[k]
    end
  end
  return { style = "marks", x = #x <= MOST_MARKS and x or {}, y = y, group = group, thin = true }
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

---@param test plateau.Logrank?
---@return string?
local function remark(test)
  return test and "Log-rank p " .. (test.p < 0.001 and "< 0.001" or "= " .. text.fixed(test.p, 3))
end

---@param groups { label: string, curve: plateau.SurvivalCurve }[]
---@param settings { time_name: string?, logrank: plateau.Logrank?, by: string?, title: string?, bands: boolean? }
---@return plateau.Panel
function km.panel(groups, settings)
  local bands, lines, longest = {}, {}, 0
  for k, group in ipairs(groups) do
    local curve = group.curve
    local x, y = steps(curve.time, curve.survival)
    local label = (#groups > 1 or settings.title) and (settings.by and settings.by .. " = " or "") .. group.label or nil
    list.append(lines, { { style = "line", x = x, y = y, group = k, label = label }, censoring_marks(curve, k) })
    if settings.bands or #groups <= MOST_BANDS then
      local band = { style = "band", x = { 0 }, low = { 1 }, high = { 1 }, group = k }
      for i, time in ipairs(curve.time) do
        list.append(band.x, { time, time })
        list.append(band.low, { band.low[#band.low], curve.lower[i] })
        list.append(band.high, { band.high[#band.high], curve.upper[i] })
      end
      bands[k] = band
    end
    longest = math.max(longest, curve.time[#curve.time])
  end
  local times = table_times(longest)
  local rows = list.map(groups, function(group, k)
    local function at(time)
      return text.number(survival.at(group.curve, time).at_risk)
    end
    return { label = group.label, group = k, at = at }
  end)
  local ticks = list.map(times, function(time)
    return { time, text.number(time) }
  end)
  return {
    title = settings.title,
    x = { label = settings.time_name or "Time", min = 0, max = 1.02 * longest, ticks = ticks },
    y = { label = "Survival probability", min = 0, max = 1.02 },
    series = list.concat(bands, lines),
    remark = remark(settings.logrank),
    below = #rows <= MOST_TABLE_ROWS and { title = "Number at risk", rows = rows } or nil,
  }
end

---@return string[]
function km.kinds()
  return { "km" }
end

---@param subject plateau.Km
---@param settings? table
---@return plateau.Figure
function km.draw(subject, settings)
  local panel = km.panel(subject.groups, options.merge(subject, { bands = settings and settings.bands }))
  return { panels = { panel }, width = 5.6, height = 3.9 + 0.17 * (panel.below and #panel.below.rows or 0) }
end

return km
