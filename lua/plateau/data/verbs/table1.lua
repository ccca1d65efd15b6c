-- The table of patient characteristics that opens a clinical paper.

local balance = require "plateau.data.verbs.balance"
local captions = require "plateau.data.captions"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local summary = require "plateau.data.verbs.summary"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

---Every array but `levels` has one entry for each group.
---@class plateau.Characteristic
---@field name string
---@field label? string
---@field kind "continuous"|"date"|"binary"|"factor"
---@field present integer[] the denominators of percentages
---@field levels? { name: string, counts: integer[] }[] of a factor; a binary variable has only its level 1
---@field mean? number[]
---@field sd? number[]
---@field quartiles? number[][] if it is described by them
---@field smd? number the largest standardized difference between two groups
---@field test? "welch"|"kruskal"|"pearson"|"fisher"
---@field p? number

---@class plateau.Table1
---@field groups { name: string, n: integer }[] the total first, and those without a level of `by` last
---@field by? string
---@field compared integer how many groups have a level of `by`
---@field labels plateau.Labels
---@field statistic "mean"|"median"
---@field smd boolean
---@field tests boolean
---@field id? string each of its patients is described by the earliest of their rows
---@field weight? string the outcome's, which the table does not use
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
  { name = "median", type = "varlist", help = "Describe these by median and quartiles in any case." },
  { name = "smd", type = "boolean", default = true, help = "Show standardized differences between the groups." },
  { name = "tests", type = "boolean", default = false, help = "Test each variable for a difference between them." },
  expression.where,
}

local MOST_GROUPS, MOST_LEVELS, LEAST_EXPECTED = 20, 100, 5
local QUARTILES = core.vector { 0.25, 0.5, 0.75 }

---A variable's levels, and each row's. Rows without one make a last group of their own.
---@param source plateau.Column
---@return number[] codes
---@return plateau.Groups
local function levels_of(source)
  local found = core.group_rows({ column.sort_key(source) }, #source.values)
  local codes = core.array(vector.at(source.values, found.first))
  codes[#codes] = codes[#codes] == codes[#codes] and codes[#codes] or nil
  return codes, found
end

---@param source plateau.Column in all rows, so that a subset is described as the whole is
---@param variable plateau.Variable
---@return string
local function kind_of(source, variable)
  if variable.factor or source.type == "text" and not column.is_spoiled_number(source) then
    return "factor"
  elseif source.type ~= "number" then
    return source.type == "date" and "date" or "continuous"
  elseif source.value_labels and #list.without(column.distinct(source), list.keys(source.value_labels)) == 0 then
    return "factor"
  end
  local size, values = #source.values, source.values
  local others = { "both", { "unequal", values, 0 }, { "unequal", values, 1 } }
  return not (size > 0 and values[1] * (values[1] - 1) > 0) and #vector.where(others, size) == 0 and "binary"
    or "continuous"
end

---@param found plateau.Characteristic
---@param whole plateau.Table1
local function compare_counts(found, whole)
  local shares, counts = {}, {}
  local seen = list.filter(found.levels, function(level)
    return math.max(0, table.unpack(level.counts, 2, whole.compared + 1)) > 0
  end)
  for g = 2, whole.compared + 1 do
    local own = list.pluck(list.pluck(seen, "counts"), g)
    counts[#counts + 1] = found.present[g] > 0 and own or nil
    shares[g - 1] = list.map(own, function(count)
      return count / found.present[g]
    end)
  end
  found.smd = whole.smd and seen[1] and balance.of_shares(shares) or nil
  if whole.tests and #counts > 1 and #seen > 1 then
    local pearson = balance.pearson(counts)
    found.test = pearson.least_expected < LEAST_EXPECTED and "fisher" or "pearson"
    found.p = found.test == "fisher" and balance.fisher(counts) or pearson.p
  end
end

---@param found plateau.Characteristic
---@param source plateau.Column
---@param groups plateau.Groups?
---@param whole plateau.Table1
local function count(found, source, groups, whole)
  local codes, levels = levels_of(source)
  if #codes > MOST_LEVELS then
    errors.raise("table1: '%s' has %d levels, and the limit is %d; leave it out", found.name, #codes, MOST_LEVELS)
  end
  local across = groups and groups.count or 1
  local cell = groups and { "add", { "multiply", { "subtract", levels.of, 1 }, across }, groups.of } or levels.of
  local sizes = vector.integers(vector.sizes { count = levels.count * across, of = vector.of(cell, #levels.of) })
  found.levels = list.map(codes, function(code, k)
    local counts = { 0 }
    for g = 1, across do
      counts[groups and g + 1 or 1], counts[1] = sizes[(k - 1) * across + g], counts[1] + sizes[(k - 1) * across + g]
    end
    return { name = column.show(source, code), counts = counts }
  end)
  for g in ipairs(whole.groups) do
    found.present[g] = 0
    for _, level in ipairs(found.levels) do
      found.present[g] = found.present[g] + level.counts[g]
    end
  end
  compare_counts(found, whole)
  if found.kind == "binary" then
    local none = list.map(found.present, function()
      return 0
    end)
    found.levels = { codes[#codes] == 1 and found.levels[#codes] or { name = "1", counts = none } }
  end
end

---@param found plateau.Characteristic
---@param values plateau.Vector
---@param groups plateau.Groups?
---@param whole plateau.Table1
---@param by_median boolean
local function measure(found, values, groups, whole, by_median)
  local all = core.summarize({ values }, #values)
  local function with_groups(total, statistic)
    return list.concat({ total }, groups and core.array(core.aggregate(values, groups, statistic)) or {})
  end
  found.present = list.map(with_groups(all.present[1], "count"), math.floor)
  found.mean, found.sd =
    with_groups(all.mean[1], "mean"), with_groups(found.present[1] > 1 and all.sd[1] or 0 / 0, "sd")
  local moments = list.map(list.range(whole.compared), function(g)
    return { n = found.present[g + 1], mean = found.mean[g + 1], sd = found.sd[g + 1] }
  end)
  found.smd = whole.smd and balance.of_means(moments) or nil
  if by_median then
    local within = groups and core.percentiles(values, groups, QUARTILES) or {}
    found.quartiles = list.map(whole.groups, function(_, g)
      return g == 1 and summary.quartiles(values) or list.pluck(within, g - 1)
    end)
  end
  if whole.tests and groups and by_median then
    local known = vector.of({ "choose", { "at_most", groups.of, whole.compared }, groups.of, 0 / 0 }, #values)
    found.test, found.p = "kruskal", balance.kruskal(values, { count = groups.count, of = known })
  elseif whole.tests then
    found.test, found.p = "welch", balance.welch(list.filter(moments, function(group)
      return group.n > 0
    end))
  end
end

---The rows to describe, or nil for all. Of a patient's several rows, only the earliest is the baseline.
---@param d plateau.Frame
---@param where string?
---@return plateau.Vector?
local function baseline_rows(d, where)
  local scope, declared = expression.scope(d, { where = where }), d.outcome
  if not (declared and declared.id) then
    return scope.rows
  end
  local ids, times = table.unpack(d:vectors { declared.id, declared.time or declared.left })
  local rows = vector.at(scope.rows or scope:vector(vector.ROW), core.order_rows({ scope:chosen(times) }, scope.size))
  return vector.at(rows, core.group_rows({ vector.at(ids, rows) }, #rows).first)
end

---Text, labelled codes and `i.` variables are counted by level, 0/1 variables by their ones, and the rest measured.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `table1.options`
---@return plateau.Table1
function table1.run(d, variables, given)
  local settings = options.check(table1.options, given, "table1")
  varlist.required(d, variables, "table1")
  if settings.tests and not settings.by then
    errors.raise "table1: tests compare groups; name them with by"
  end
  local rows = baseline_rows(d, settings.where)
  local function chosen(name)
    return rows and d:gather({ name }, rows)[1] or d:find(name)
  end
  local whole = setmetatable(options.pick(table1.options, settings), Table1)
  whole.groups, whole.compared, whole.median = { { name = "Total", n = rows and #rows or d.size } }, 0, nil
  local wanted = varlist.expand(d, variables, { with_outcome = true })
  whole.labels = captions.of(d, list.append(list.pluck(wanted, "name"), { settings.by }))
  whole.id, whole.weight = d.outcome and d.outcome.id, d.outcome and d.outcome.weight
  local codes, groups
  if settings.by then
    codes, groups = levels_of(chosen(settings.by))
    if #codes > MOST_GROUPS then
      errors.raise("table1: '%s' has %d levels, and by takes %d; group them", settings.by, #codes, MOST_GROUPS)
    end
    for g, n in ipairs(vector.integers(vector.sizes(groups))) do
      whole.groups[g + 1] = { name = codes[g] and column.show(d.columns[settings.by], codes[g]) or "(missing)", n = n }
    end
    whole.compared = #codes
  end
  whole.smd = whole.smd and whole.compared > 1
  local medians = list.positions(settings.median and varlist.names(d, settings.median) or {})
  whole.variables = list.map(wanted, function(variable)
    local name, source = variable.name, d:find(variable.name)
    local found = { name = name, label = whole.labels[name], kind = kind_of(source, variable), present = {} }
    if found.kind == "factor" or found.kind == "binary" then
      count(found, chosen(name), groups, whole)
    else
      local values =
        terms.numbers(d, name, rows and source.type == "text" and list.positions(vector.integers(rows)) or nil)
      local by_median = settings.statistic == "median" or medians[name] ~= nil or found.kind == "date"
      measure(found, rows and vector.at(values, rows) or values, groups, whole, by_median)
    end
    return found
  end)
  return whole
end

---The table as it prints, as a frame of text that `plateau.write` can save.
---@return plateau.Frame
function Table1:frame()
  return result.report("table1").frame(self)
end

return table1
