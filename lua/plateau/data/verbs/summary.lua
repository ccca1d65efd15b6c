-- Looking at data: describe, list and summarize.

local captions = require "plateau.data.captions"
local column = require "plateau.data.column"
local core = require "plateau.core"
local declared = require "plateau.data.declared"
local expression = require "plateau.data.expression"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local summary = {}

local Description, Listing = result.class "description", result.class "listing"
local Summary = result.class "summary"

-- A key's values are counted, but only so many are listed and looked at, in the order in which they were read.
local MOST_LEVELS = 1000

---@param source plateau.Column
---@return integer count of the distinct values that are not missing
---@return string[] shown in order
local function levels_of(source)
  local values = vector.at(source.values, core.group_rows({ source.values }, #source.values).first)
  local count = vector.present(values)
  local shown = list.map(list.range(math.min(count, MOST_LEVELS)), function(k)
    return column.show(source, values[k])
  end)
  return count, not source.levels and shown or list.at(shown, core.text_order(shown))
end

---@param text string
---@return boolean
local function begins_with_digit(text)
  return text:find "^[-+.%s]*%d" ~= nil
end

---@param d plateau.Frame
---@param variables? string|string[]
---@return { size: integer, source: string?, outcome: plateau.DeclaredOutcome?, variables: table[] }
function summary.describe(d, variables)
  local names = varlist.names(d, variables)
  local present = core.count_present(d:vectors(names), d.size)
  local described = list.map(names, function(name, j)
    local source = d.columns[name]
    local entry = { name = name, type = source.type, label = source.label, missing = d.size - present[j] }
    if source.type == "text" or source.value_labels then
      entry.distinct, entry.levels = levels_of(source)
    end
    if source.type == "text" and list.filter(entry.levels, begins_with_digit)[1] then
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
  local in_range =
    { "both", { "at_least", vector.ROW, settings.from }, { "at_most", vector.ROW, settings.to or d.size } }
  local rows = vector.integers((vector.where({ "both", expression.scope(d, settings):spread(1), in_range }, d.size)))
  d = declared.including(d, variables)
  return setmetatable({ frame = d, names = varlist.names(d, variables), rows = rows }, Listing)
end

local QUARTILES = core.vector { 0.25, 0.5, 0.75 }

---@param values plateau.Vector|number[]
---@param rows? integer[]|plateau.Vector by default all
---@return number[] quartiles the lower, the median and the upper, as Stata defines them; missing without values
function summary.quartiles(values, rows)
  values = column.numbers(values).values
  return list.pluck(core.percentiles(rows and vector.at(values, rows) or values, nil, QUARTILES), 1)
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
---@return { table: plateau.Frame, labels: plateau.Labels }
function summary.summarize(d, variables, given)
  local settings = options.check(summary.summarize_options, given, "summarize")
  d = declared.including(d, variables)
  local names, scope = varlist.names(d, variables), expression.scope(d, settings)
  local found = core.summarize(d:vectors(names), d.size, scope.rows)
  local records = list.map(names, function(name, j)
    local source, n = d.columns[name], found.present[j]
    local record = { variable = name, type = source.type, n = n, missing = scope.size - n }
    if source.type ~= "text" then
      record.mean, record.sd, record.min, record.max =
        found.mean[j], n > 1 and found.sd[j] or nil, found.min[j], found.max[j]
      record.p25, record.p50, record.p75 =
        table.unpack(settings.detail and summary.quartiles(source.values, scope.rows) or {})
    end
    return record
  end)
  local fields = list.concat(
    { "variable", "type", "n", "missing", "mean", "sd", "min" },
    settings.detail and { "p25", "p50", "p75" } or {},
    { "max" }
  )
  return setmetatable({ table = frame.from_records(fields, records), labels = captions.of(d, names) }, Summary)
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

return summary
