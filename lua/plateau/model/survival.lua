-- Kaplan-Meier curves and the log-rank test, on vectors without missing values.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"

local survival = {}

---Each array has one entry for each distinct time, of an event or a censoring, in increasing order.
---@class plateau.SurvivalCurve
---@field time number[]
---@field at_risk number[] just before that time
---@field events number[]
---@field censored number[]
---@field survival number[]
---@field lower number[] log-log Greenwood interval; equal to survival where that is 1 or 0
---@field upper number[]
---@field n integer
---@field total_events integer
---@field last_event? number
---@field plateau number the height at which the curve ends
---@field median? number nil if not reached, as are its limits
---@field median_lower? number
---@field median_upper? number

---@param values plateau.Vector|number[]
---@return plateau.Vector
local function as_vector(values)
  return type(values) == "table" and core.vector(values) or values
end

---When a falling step function reaches one half. If it rests exactly there, the middle of that stretch.
---@param times number[]
---@param heights number[]
---@return number?
local function median_of(times, heights)
  local reached
  for k, height in ipairs(heights) do
    if height < 0.5 - 1e-12 then
      return ((reached or times[k]) + times[k]) / 2
    end
    reached = reached or height <= 0.5 + 1e-12 and times[k] or nil
  end
  return reached
end

---@param time plateau.Vector|number[]
---@param event plateau.Vector|number[]
---@param level? number in percent; 95 by default
---@return plateau.SurvivalCurve
function survival.curve(time, event, level)
  local found = core.kaplan_meier(as_vector(time), as_vector(event))
  local curve = { n = #time, total_events = 0, lower = {}, upper = {} }
  for _, name in ipairs { "time", "at_risk", "events", "censored", "survival" } do
    curve[name] = core.array(found[name])
  end
  local reach = covariance.reach(level or covariance.level.default)
  local upper_while_known = {}
  for k, height in ipairs(curve.survival) do
    local power = height > 0 and height < 1 and math.exp(-reach * math.sqrt(found.greenwood[k]) / math.log(height)) or 1
    curve.lower[k], curve.upper[k] = height ^ power, height ^ (1 / power)
    upper_while_known[k] = height > 0 and curve.upper[k] or nil
    curve.total_events = curve.total_events + math.floor(curve.events[k])
    curve.last_event = curve.events[k] > 0 and curve.time[k] or curve.last_event
  end
  curve.plateau = curve.survival[#curve.survival]
  curve.median = median_of(curve.time, curve.survival)
  curve.median_lower = median_of(curve.time, curve.lower)
  curve.median_upper = median_of(curve.time, upper_while_known)
  return curve
end

---The curve at a time. Past the end of follow-up it is unknown (NaN), unless it has reached zero.
---@param curve plateau.SurvivalCurve
---@param t number
---@return { time: number, at_risk: number, survival: number, lower: number, upper: number }
function survival.at(curve, t)
  local low = list.count_up_to(curve.time, t)
  local at_risk = curve.at_risk[curve.time[low] == t and low or low + 1] or 0
  local function height(heights)
    return at_risk == 0 and curve.plateau > 0 and 0 / 0 or heights[low] or 1
  end
  return {
    time = t,
    at_risk = at_risk,
    survival = height(curve.survival),
    lower = height(curve.lower),
    upper = height(curve.upper),
  }
end

---Median follow-up, by the Kaplan-Meier curve of the censorings; nil if not reached.
---@param time plateau.Vector|number[]
---@param event plateau.Vector|number[]
---@return number?
function survival.follow_up(time, event)
  return survival.curve(
    time,
    list.map(event, function(value)
      return 1 - value
    end)
  ).median
end

---@class plateau.Logrank
---@field chi2 number
---@field df integer
---@field p number
---@field observed number[] events in each group
---@field expected number[]

---@param time plateau.Vector|number[]
---@param event plateau.Vector|number[]
---@param group integer[] each row's group, from 1
---@return plateau.Logrank? test nil if no two groups are at risk together at an event
function survival.logrank(time, event, group)
  local groups = 0
  for _, number in ipairs(group) do
    groups = math.max(groups, number)
  end
  local test = core.logrank(as_vector(time), as_vector(event), group, groups)
  if test.df == 0 then
    return nil
  end
  return {
    chi2 = test.chi2,
    df = test.df,
    p = core.chi2_tail(test.chi2, test.df),
    observed = core.array(test.observed),
    expected = core.array(test.expected),
  }
end

return survival
