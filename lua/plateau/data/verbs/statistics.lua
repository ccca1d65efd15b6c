-- The statistics that egen, collapse and summarize take within groups, by Stata's names.

local core = require "plateau.core"
local vector = require "plateau.data.vector"

local statistics = {}

---@class plateau.GroupStatistic
---@field of fun(values: plateau.Vector, groups: plateau.Membership?): plateau.Vector one value a group
---@field gives "value"|"middle"|"number" one of the values; something among them, so a date of dates; or a plain number
---@field takes_text? boolean

---@param name string
---@return fun(values: plateau.Vector, groups: plateau.Membership?): plateau.Vector
local function kernel(name)
  return function(values, groups)
    return core.aggregate(values, groups, name --[[@as any]])
  end
end

---@param percent number
---@return plateau.GroupStatistic
function statistics.percentile(percent)
  return {
    gives = "middle",
    of = function(values, groups)
      return core.percentiles(values, groups, core.vector { percent / 100 })[1]
    end,
  }
end

---@param which "first"|"last"
---@return plateau.GroupStatistic
local function row(which)
  return {
    gives = "value",
    takes_text = true,
    of = function(values, groups)
      return vector.at(values, core.aggregate(vector.of(vector.ROW, #values), groups, which))
    end,
  }
end

---@param build fun(values: plateau.Vector, groups: plateau.Membership?): plateau.Formula
---@return plateau.GroupStatistic
local function derived(build)
  return {
    gives = "number",
    of = function(values, groups)
      return vector.of(build(values, groups), groups and groups.count or 1)
    end,
  }
end

---@type table<string, plateau.GroupStatistic>
local BY_NAME = {
  count = { of = kernel "count", gives = "number", takes_text = true },
  sum = { of = kernel "sum", gives = "number" },
  sd = { of = kernel "sd", gives = "number" },
  mean = { of = kernel "mean", gives = "middle" },
  min = { of = kernel "min", gives = "value" },
  max = { of = kernel "max", gives = "value" },
  firstnm = { of = kernel "first", gives = "value", takes_text = true },
  lastnm = { of = kernel "last", gives = "value", takes_text = true },
  first = row "first",
  last = row "last",
  median = statistics.percentile(50),
  iqr = derived(function(values, groups)
    return { "subtract", table.unpack(core.percentiles(values, groups, core.vector { 0.75, 0.25 })) }
  end),
  semean = derived(function(values, groups)
    return { "divide", core.aggregate(values, groups, "sd"), { "sqrt", core.aggregate(values, groups, "count") } }
  end),
  variance = derived(function(values, groups)
    return { "power", core.aggregate(values, groups, "sd"), 2 }
  end),
  range = derived(function(values, groups)
    return { "subtract", core.aggregate(values, groups, "max"), core.aggregate(values, groups, "min") }
  end),
  percent = derived(function(values, groups)
    return { "divide", { "multiply", 100, core.aggregate(values, groups, "count") }, vector.present(values) }
  end),
}
BY_NAME.total, BY_NAME.rawsum, BY_NAME.n = BY_NAME.sum, BY_NAME.sum, BY_NAME.count

---@param name string such as mean or p25
---@return plateau.GroupStatistic?
function statistics.named(name)
  local percent = tonumber(name:match "^p([1-9]%d?)$")
  return percent and statistics.percentile(percent) or BY_NAME[name]
end

---A statistic of a column in each group.
---@param statistic plateau.GroupStatistic
---@param source plateau.Column
---@param groups plateau.Membership?
---@return plateau.Column? nil if the statistic does not suit text
function statistics.column(statistic, source, groups)
  if source.type == "text" and not statistic.takes_text then
    return nil
  end
  local made = { type = "number", values = statistic.of(source.values, groups) }
  if statistic.gives == "value" then
    made.levels, made.value_labels = source.levels, source.value_labels
  end
  if statistic.gives ~= "number" then
    made.type, made.format = source.type, source.format
  end
  return made
end

return statistics
