-- The table of patient characteristics that opens a clinical paper.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local summary = require "plateau.data.summary"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"

---Every array but `levels` has one entry for each group.
---@class plateau.Characteristic
---@field name string
---@field label? string
---@field kind "continuous"|"date"|"binary"|"factor"
---@field present integer[] the denominators of percentages
---@field levels? { name: string, counts: integer[] }[] of a factor; a binary variable has only its level 1
---@field mean? number[]
---@field sd? number[]
---@field quartiles? number[][]

---@class plateau.Table1
---@field groups { name: string, n: integer }[] the total first
---@field by? string
---@field statistic "mean"|"median"
---@field variables plateau.Characteristic[]
local Table1 = result.class "table1"

local table1 = {}

---@type plateau.Option[]
table1.options = {
  { name = "by", type = "variable", help = "Add a column for each level of this variable." },
  {
    name = "statistic",
    type = "string",
    choices = { "mean", "median" },
    default = "mean",
    help = "Describe measurements by mean and standard deviation, or by median and quartiles.",
  },
  expression.where,
}

local MOST_GROUPS, MOST_LEVELS = 20, 100

---@param d plateau.Frame
---@param variable plateau.Variable
---@return string
local function kind_of(d, variable)
  local source = d.columns[variable.name]
  local distinct = column.distinct(source)
  local labelled = source.value_labels and #list.without(distinct, list.keys(source.value_labels)) == 0
  if variable.factor or labelled or source.type == "text" and not column.is_spoiled_number(source) then
    if #distinct > MOST_LEVELS then
      errors.raise(
        "table1: '%s' has %d levels, and the limit is %d; leave it out",
        variable.name,
        #distinct,
        MOST_LEVELS
      )
    end
    return "factor"
  elseif source.type == "date" then
    return "date"
  end
  return source.type == "number" and #list.without(distinct, { 0, 1 }) == 0 and "binary" or "continuous"
end

---@param d plateau.Frame
---@param variable plateau.Variable
---@param groups integer[][]
---@return plateau.Characteristic
local function characterize(d, variable, groups)
  local source = d.columns[variable.name]
  local found = { name = variable.name, label = source.label, kind = kind_of(d, variable), present = {} }
  local counted = found.kind == "factor" or found.kind == "binary"
  local values = counted and source.values or terms.numbers(d, variable.name, list.positions(groups[1]))
  local codes = found.kind == "binary" and { 1 } or counted and column.distinct(source, groups[1]) or {}
  if counted then
    found.levels = list.map(codes, function(code)
      return { name = column.show(source, code), counts = {} }
    end)
  else
    found.mean, found.sd, found.quartiles = {}, {}, {}
  end
  for g, rows in ipairs(groups) do
    local moments = core.summarize({ values }, d.size, rows)
    found.present[g] = math.floor(moments.present[1])
    if counted then
      local _, counts = column.distinct(source, rows)
      for k, code in ipairs(codes) do
        found.levels[k].counts[g] = counts[code] or 0
      end
    else
      found.mean[g], found.sd[g] = moments.mean[1], found.present[g] > 1 and moments.sd[1] or 0 / 0
      found.quartiles[g] = summary.quartiles(values, rows)
    end
  end
  return found
end

---Text, labelled codes and `i.` variables are counted by level, 0/1 variables by their ones, and the rest measured.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `table1.options`
---@return plateau.Table1
function table1.run(d, variables, given)
  local settings = options.check(table1.options, given, "table1")
  varlist.required(d, variables, "table1")
  local names, groups = { "Total" }, { (expression.rows(d, settings.where)) }
  if settings.by then
    local levels, members, missing = summary.groups(d:find(settings.by), groups[1])
    if #levels > MOST_GROUPS then
      errors.raise("table1: '%s' has %d levels, and by takes %d; group them", settings.by, #levels, MOST_GROUPS)
    end
    names = list.concat(names, levels, { missing[1] and "(missing)" })
    groups = list.concat(groups, members, { missing[1] and missing })
  end
  return setmetatable({
    by = settings.by,
    statistic = settings.statistic,
    groups = list.map(groups, function(rows, g)
      return { name = names[g], n = #rows }
    end),
    variables = list.map(varlist.expand(d, variables, { with_outcome = true }), function(variable)
      return characterize(d, variable, groups)
    end),
  }, Table1)
end

---The table as it prints, as a frame of text that `plateau.write` can save.
---@return plateau.Frame
function Table1:frame()
  return result.report("table1").frame(self)
end

return table1
