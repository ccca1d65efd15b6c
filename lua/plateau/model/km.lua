-- plateau.km: Kaplan-Meier curves by group, and the log-rank test.

local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local result = require "plateau.base.result"
local summary = require "plateau.data.summary"
local survival = require "plateau.model.survival"
local text = require "plateau.base.text"

---@class plateau.KmGroup
---@field label string
---@field curve plateau.SurvivalCurve
---@field follow_up? number the median, by the reverse Kaplan-Meier curve

---@class plateau.Km
---@field by? string
---@field level number
---@field time_name string
---@field groups plateau.KmGroup[]
---@field logrank? plateau.Logrank
---@field times number[]
---@field table plateau.Frame each group at each of the times
---@field notes string[] the rows left out
local Km = result.class "km"

local km = {}

---@type plateau.Option[]
km.options = {
  { name = "by", type = "variable", help = "One curve for each value of this variable, and the log-rank test." },
  { name = "times", type = "numbers", min = 0, help = "Tabulate the curves at these times; round ones by default." },
  covariance.level,
}

local MOST_GROUPS = 100

---Four to nine round times within follow-up.
---@param longest number
---@return number[]
local function round_times(longest)
  local power = 10 ^ math.floor(math.log(longest / 4, 10))
  local step = power * (longest >= 20 * power and 5 or longest >= 8 * power and 2 or 1)
  return list.map(list.range(math.floor(longest / step)), function(k)
    return tonumber(("%.12g"):format(k * step))
  end)
end

---@param d plateau.Frame
---@param by string?
---@param rows integer[]
---@return string[] labels
---@return integer[][] members the rows of each group
local function split(d, by, rows)
  if not by then
    return { "All" }, { rows }
  end
  local labels, members = summary.groups(d:find(by), rows)
  if #labels == 0 or #labels > MOST_GROUPS then
    errors.raise("km: '%s' has %d values, and `by` needs 1 to %d; group it first", by, #labels, MOST_GROUPS)
  end
  return labels, members
end

---@param groups plateau.KmGroup[]
---@param times number[]
---@return plateau.Frame
local function tabulate(groups, times)
  local records = {}
  for _, group in ipairs(groups) do
    for _, time in ipairs(times) do
      records[#records + 1] = options.merge(survival.at(group.curve, time), { group = group.label })
    end
  end
  return frame.from_records({ "group", "time", "at_risk", "survival", "lower", "upper" }, records)
end

---@param d plateau.Frame with a declared outcome
---@param given? table see `km.options`
---@return plateau.Km
function km.run(d, given)
  frame.check(d, "km")
  local settings = options.check(km.options, given, "km")
  local observed = outcome.of(d, "km")
  if #observed.rows == 0 then
    errors.raise "km: no row has an outcome"
  end

  local labels, members = split(d, settings.by, observed.rows)
  local groups, rows, numbers, longest = {}, {}, {}, 0
  for g, label in ipairs(labels) do
    local seen = outcome.in_rows(observed, members[g])
    local time, event = seen.time, seen.event
    local curve = survival.curve(time, event, settings.level)
    groups[g] = { label = label, curve = curve, follow_up = survival.follow_up(time, event) }
    longest = math.max(longest, curve.time[#curve.time])
    for _, row in ipairs(members[g]) do
      rows[#rows + 1], numbers[#numbers + 1] = row, g
    end
  end
  local notes, ungrouped = outcome.exclusions(observed), #observed.rows - #rows
  if ungrouped > 0 then
    notes[#notes + 1] = ("%s left out for a missing %s."):format(text.count(ungrouped, "row"), settings.by)
  end
  local seen = outcome.in_rows(observed, rows)
  local time, event = seen.time, seen.event
  local times = settings.times or round_times(longest)
  return setmetatable({
    by = settings.by,
    level = settings.level,
    time_name = outcome.time_name(d.outcome),
    groups = groups,
    logrank = #groups > 1 and survival.logrank(time, event, numbers) or nil,
    times = times,
    table = tabulate(groups, times),
    notes = notes,
  }, Km)
end

return km
