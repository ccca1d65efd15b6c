-- Looking at data: describe, list, summarize and tabulate.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local varlist = require "plateau.data.varlist"

local summary = {}

local Description, Listing = result.class "description", result.class "listing"
local Summary, Tabulation = result.class "summary", result.class "tabulation"

---@param d plateau.Frame
---@param variables? string|string[]
---@return { size: integer, source: string?, outcome: plateau.DeclaredOutcome?, variables: table[] }
function summary.describe(d, variables)
  local names = varlist.names(d, variables)
  local present = core.summarize(d:vectors(names), d.size, list.range(d.size)).present
  local described = list.map(names, function(name, j)
    local source = d.columns[name]
    local entry = { name = name, type = source.type, label = source.label, missing = d.size - math.floor(present[j]) }
    if source.type == "text" or source.value_labels then
      entry.levels = list.map(column.distinct(source), function(value)
        return column.show(source, value)
      end)
    end
    if source.type == "text" then
      local row = column.is_spoiled_number(source) and select(2, column.read_numbers(source))[1]
        or column.first_stray(source, column.looks_measured)
      local kind = row and #list.filter(source.levels, column.parse_number) > 0 and "numbers" or "dates"
      entry.stray = row and { row = row, text = column.get(source, row), among = kind }
    end
    return entry
  end)
  return setmetatable({ size = d.size, source = d.source, outcome = d.outcome, variables = described }, Description)
end

---@type plateau.Option[]
summary.list_options = {
  expression.where,
  { name = "from", type = "integer", min = 1, default = 1, help = "The first row to show." },
  { name = "to", type = "integer", min = 1, help = "The last row to show." },
}

---@param d plateau.Frame
---@param variables? string|string[]
---@param given? table see `summary.list_options`
---@return { frame: plateau.Frame, names: string[], rows: integer[] }
function summary.list(d, variables, given)
  local settings = options.check(summary.list_options, given, "list")
  local rows = list.filter(expression.rows(d, settings.where), function(row)
    return row >= settings.from and row <= (settings.to or row)
  end)
  return setmetatable({ frame = d, names = varlist.names(d, variables), rows = rows }, Listing)
end

---A quantile as Stata and SAS define it: the value that reaches the share, or the mean of two at a step.
---@param sorted number[]
---@param share number
---@return number
local function quantile(sorted, share)
  local place = share * #sorted
  local above = sorted[math.floor(place) + 1] or (0 / 0)
  return place % 1 == 0 and ((sorted[place] or above) + above) / 2 or above
end

---@param values plateau.Vector|number[]
---@param rows integer[]
---@return number[] quartiles the lower, the median and the upper; missing without values
function summary.quartiles(values, rows)
  local sorted = {}
  for _, row in ipairs(rows) do
    sorted[#sorted + 1] = values[row] == values[row] and values[row] or nil
  end
  table.sort(sorted)
  return { quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75) }
end

---@type plateau.Option[]
summary.summarize_options = {
  expression.where,
  { name = "detail", type = "boolean", default = false, help = "Add the quartiles." },
}

---The result's `table` has one row a variable: variable, type, n, missing, mean, sd, min, max and perhaps p25 to p75.
---@param d plateau.Frame
---@param variables? string|string[]
---@param given? table see `summary.summarize_options`
---@return { table: plateau.Frame }
function summary.summarize(d, variables, given)
  local settings = options.check(summary.summarize_options, given, "summarize")
  local names, rows = varlist.names(d, variables), expression.rows(d, settings.where)
  local found = core.summarize(d:vectors(names), d.size, rows)
  local records = list.map(names, function(name, j)
    local source, n = d.columns[name], found.present[j]
    local record = { variable = name, type = source.type, n = n, missing = #rows - n }
    if source.type ~= "text" then
      record.mean, record.sd, record.min, record.max =
        found.mean[j], n > 1 and found.sd[j] or nil, found.min[j], found.max[j]
      record.p25, record.p50, record.p75 =
        table.unpack(settings.detail and summary.quartiles(source.values, rows) or {})
    end
    return record
  end)
  local fields = list.concat(
    { "variable", "type", "n", "missing", "mean", "sd", "min" },
    settings.detail and { "p25", "p50", "p75" } or {},
    { "max" }
  )
  return setmetatable({ table = frame.from_records(fields, records) }, Summary)
end

---Some rows by the level of a variable, in the levels' order.
---@param source plateau.Column
---@param rows integer[]
---@return string[] levels
---@return integer[][] members
---@return integer[] missing the rows with no level
function summary.groups(source, rows)
  local distinct, members, missing = column.distinct(source, rows), {}, {}
  local place = list.positions(distinct)
  local levels = list.map(distinct, function(value, k)
    members[k] = {}
    return column.show(source, value)
  end)
  for _, row in ipairs(rows) do
    table.insert(members[place[source.values[row]]] or missing, row)
  end
  return levels, members, missing
end

---@type plateau.Option[]
summary.tabulate_options = {
  expression.where,
  { name = "missing", type = "boolean", default = false, help = "Count missing as a level of its own." },
  {
    name = "percent",
    type = "string",
    choices = { "row", "column", "cell" },
    help = "In a two-way table, show each count's share of this.",
  },
  { name = "chi2", type = "boolean", default = false, help = "Test a two-way table for independence (Pearson)." },
}

local MOST_CELLS = 100000

---@class plateau.Tabulation
---@field variables string[] one or two
---@field levels string[][] for each variable
---@field counts integer[][] by the first variable's level, then the second's; one column for one variable
---@field total integer
---@field missing integer rows left out
---@field percent? string
---@field test? { chi2: number, df: integer, p: number, least_expected: number }

---@param counts integer[][] with no empty row or column
---@param total integer
---@return table
local function pearson(counts, total)
  if #counts < 2 or #counts[1] < 2 then
    errors.raise "tabulate: chi2 needs two variables with two levels or more each"
  end
  local down, across, chi2, least = {}, {}, 0, math.huge
  for i, line in ipairs(counts) do
    for k, count in ipairs(line) do
      down[i], across[k] = (down[i] or 0) + count, (across[k] or 0) + count
    end
  end
  for i, line in ipairs(counts) do
    for k, count in ipairs(line) do
      local expected = down[i] * across[k] / total
      chi2, least = chi2 + (count - expected) ^ 2 / expected, math.min(least, expected)
    end
  end
  local df = (#down - 1) * (#across - 1)
  return { chi2 = chi2, df = df, p = core.chi2_tail(chi2, df), least_expected = least }
end

---@param d plateau.Frame
---@param variables string|string[] one or two
---@param given? table see `summary.tabulate_options`
---@return plateau.Tabulation
function summary.tabulate(d, variables, given)
  local settings = options.check(summary.tabulate_options, given, "tabulate")
  local names, chosen = varlist.required(d, variables, "tabulate"), expression.rows(d, settings.where)
  if #names > 2 then
    errors.raise("tabulate: give one or two variables, not %d", #names)
  end
  local rows = list.filter(chosen, function(row)
    local first, second = d.columns[names[1]].values[row], d.columns[names[#names]].values[row]
    return settings.missing or first == first and second == second
  end)
  local levels, level_of = {}, { {}, {} }
  for k, name in ipairs(names) do
    local found, members, missing = summary.groups(d.columns[name], rows)
    levels[k] = list.append(found, { missing[1] and "(missing)" })
    for level, some in ipairs(list.append(members, { missing })) do
      for _, row in ipairs(some) do
        level_of[k][row] = level
      end
    end
  end
  local across = levels[2] or { "" }
  if #levels[1] * #across > MOST_CELLS then
    errors.raise("tabulate: the table would have over %d cells; summarize suits measurements", MOST_CELLS)
  end
  local counts = list.map(levels[1], function()
    return list.map(across, function()
      return 0
    end)
  end)
  for _, row in ipairs(rows) do
    local line, k = counts[level_of[1][row]], level_of[2][row] or 1
    line[k] = line[k] + 1
  end
  local fields = { variables = names, levels = levels, counts = counts, total = #rows, missing = #chosen - #rows }
  fields.percent, fields.test = settings.percent, settings.chi2 and pearson(counts, #rows) or nil
  return setmetatable(fields, Tabulation)
end

return summary
