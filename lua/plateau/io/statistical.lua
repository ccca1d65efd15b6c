-- Stata, SPSS and SAS files: their labels, and their ways of counting dates.

local core = require "plateau.core"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local statistical = {}

---Days from 1970 to where each program starts counting.
statistical.DAY_ZERO = { stata = -3653, sas = -3653, spss = -141428 }

local DAY_ZERO, SECONDS = statistical.DAY_ZERO, 86400

-- stylua: ignore
local SAS_DATETIMES = { "^DATETIME", "^DATEAMPM", "^MDYAMPM", "^DT%u", "^%u+8601D[TNZX]", "^NLDATM", "^EURDFDT" }
-- stylua: ignore
local SAS_DATES = {
  "^DATE%d*$", "^DDMMYY", "^MMDDYY", "^YYMM", "^MMYY", "^MONYY", "^YYMON", "^YYQ", "^%u+8601DA", "^WEEKDAT", "^WORDDAT",
  "^JULIAN", "^NLDATE", "^EURDF",
}
local SPSS_DATES = { "^[AEJS]?DATE", "^YMDHMS", "^QYR", "^MOYR", "^WKYR" }

---@param format string
---@param patterns string[]
---@return boolean
local function matches(format, patterns)
  return #list.filter(patterns, function(pattern)
    return format:upper():gsub("%.%d*$", ""):find(pattern)
  end) > 0
end

---How a display format counts time.
---@param kind string
---@param format string
---@return number? divisor that gives days, or seconds for a time of day
---@return number? day_zero nil for a time of day
local function clock_of(kind, format)
  if kind == "dta" then
    local details = format:match "^%%%-?t[cC](.*)"
    if details and details ~= "" and not details:gsub("[ap]%.?m%.?", ""):gsub("mm", ""):find "[CcYyJjNnDdo]" then
      return 1000
    end
    return details and 1000 * SECONDS or format:find "^%%%-?t?d" and 1 or nil, DAY_ZERO.stata
  elseif kind == "sav" then
    return matches(format, SPSS_DATES) and SECONDS or nil, DAY_ZERO.spss
  end
  return matches(format, SAS_DATETIMES) and SECONDS or matches(format, SAS_DATES) and 1 or nil, DAY_ZERO.sas
end

---@param source plateau.Source
---@param settings table the options of `read`
---@param kind "dta"|"sav"|"sas7bdat"|"xpt"
---@return plateau.FileTable
function statistical.read(source, settings, kind)
  local file = core.read_statistical(source, kind, settings.encoding)
  local catalog = settings.catalog and core.read_statistical({ path = settings.catalog }, "sas7bcat", settings.encoding)
  local label_sets, clocks, periods, notes = (catalog or file).label_sets, {}, {}, {}
  local variables = list.map(file.variables, function(variable, j)
    local column, format = file.columns[j], variable.format or ""
    clocks[format] = clocks[format] or { clock_of(kind, format) }
    local divisor, day_zero = clocks[format][1], clocks[format][2]
    column.label = variable.label
    if variable.type == "text" or column.type == "text" then
      column.type, column.levels = "text", column.levels or {}
    elseif divisor then
      column.type = day_zero and "date" or "number"
      column.values = core.vector(list.map(column.values, function(value)
        return (value + (day_zero or 0) * divisor) / divisor
      end))
    else
      column.value_labels = label_sets[variable.label_set]
        or catalog and label_sets[format:match "^(.-)%d*%.?%d?$"]
        or nil
      periods[#periods + 1] = format:find "^%%%-?t[wmqh]" and variable.name or nil
    end
    return variable.name
  end)
  if #periods > 0 then
    notes[1] = ("These count weeks, months, quarters or half-years since 1960: %s."):format(text.some(periods))
  end
  if file.declared_missing > 0 then
    notes[#notes + 1] = ("Cells with a value that the file declares to be missing: %d."):format(file.declared_missing)
  end
  return { names = variables, columns = file.columns, notes = notes }
end

return statistical
