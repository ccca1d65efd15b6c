-- Stata, SPSS and SAS files: their labels, and their ways of counting dates.

local core = require "plateau.core"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local statistical = {}

---Days from 1970 to where each program starts counting.
statistical.DAY_ZERO = { stata = -3653, sas = -3653, spss = -141428 }

local DAY_ZERO, SECONDS = statistical.DAY_ZERO, 86400

-- stylua: ignore
local SAS_DATETIMES = {
  "^DATETIME", "^DATEAMPM", "^MDYAMPM", "^DT%u", "^%u+8601D[TNZX]", "^%u+8601LX", "^NLDATM", "^%u%u%uDFDT%d*$",
}
-- stylua: ignore
local SAS_DATES = {
  "^DDMMYY", "^MMDDYY", "^YYMM", "^MMYY", "^YYQ", "^YYWEEK", "^%u+8601DA", "^WEEKDAT", "^WORDDAT",
  "^NLDATE", "^PDJUL[GI]%d*$", "^WEEK[UVW]%d*$", "^QTRR?%d*$",
  "^%u%u%uDFD[DEN]%d*$", "^%u%u%uDFDWN%d*$", "^%u%u%uDFM[NY]%d*$", "^%u%u%uDFW[DK]X%d*$",
}
for name in
  ("DATE DAY DOWNAME HDATE HEBDATE JULDAY JULIAN MINGUO MONNAME MONTH MONYY NENGO WEEKDAY YEAR YYMON"):gmatch "%u+"
do
  SAS_DATES[#SAS_DATES + 1] = "^" .. name .. "%d*$"
end
local SPSS_DATES = { "^[AEJS]?DATE", "^YMDHMS", "^QYR", "^MOYR", "^WKYR" }

---@param format string
---@param patterns string[]
---@return boolean
local function matches(format, patterns)
  return #list.filter(patterns, function(pattern)
    return format:upper():gsub("%.%d*$", ""):find(pattern)
  end) > 0
end

---Whether a format of Stata's shows only the time of day.
---@param format string
---@return boolean
function statistical.is_time_of_day(format)
  local details = format:match "^%%%-?t[cC](.+)"
  return details ~= nil and not details:gsub("[ap]%.?m%.?", ""):gsub("mm", ""):find "[CcYyJjNnDdo]"
end

---Whether a format of Stata's counts milliseconds, or days, or neither.
---@param format string
---@return integer? counts in a day
function statistical.stata_counts(format)
  return format:find "^%%%-?t[cC]" and 1000 * SECONDS or format:find "^%%%-?t?d" and 1 or nil
end

---How a display format counts time.
---@param kind string
---@param format string
---@return number? divisor that gives days, or seconds for a time of day
---@return number? day_zero nil for a time of day
local function clock_of(kind, format)
  if kind == "dta" then
    if statistical.is_time_of_day(format) then
      return 1000
    end
    return statistical.stata_counts(format), DAY_ZERO.stata
  elseif kind == "sav" then
    return matches(format, SPSS_DATES) and SECONDS or nil, DAY_ZERO.spss
  end
  return matches(format, SAS_DATETIMES) and SECONDS or matches(format, SAS_DATES) and 1 or nil, DAY_ZERO.sas
end

---What Stata counts otherwise than a reader of this file might think.
local STATA_NOTES = {
  { "^%%%-?t[wmqh]", "These count weeks, months, quarters or half-years since 1960: %s." },
  { "^%%%-?tC", "These count leap seconds, so they show up to 27 seconds later than in Stata: %s." },
}

---@param file plateau.StatisticalFile
---@param kind string
---@return string[]
local function notes_on(file, kind)
  local notes = {}
  local function note(sentence, test)
    local names = list.pluck(
      list.filter(kind == "dta" and file.variables or {}, function(variable)
        return test(variable.format or "")
      end),
      "name"
    )
    notes[#notes + 1] = names[1] and sentence:format(text.some(names))
  end
  for _, entry in ipairs(STATA_NOTES) do
    note(entry[2], function(format)
      return format:find(entry[1])
    end)
  end
  note("These times of day are in seconds, not Stata's milliseconds: %s.", statistical.is_time_of_day)
  if file.declared_missing > 0 then
    notes[#notes + 1] = ("Cells with a value that the file declares to be missing: %d."):format(file.declared_missing)
  end
  notes[#notes + 1] = file.deleted > 0 and ("Left out as deleted in SAS: %s."):format(text.count(file.deleted, "row"))
    or nil
  return notes
end

---@param source plateau.Source
---@param settings table the options of `read`
---@param kind "dta"|"sav"|"sas7bdat"|"xpt"
---@return plateau.FileTable
function statistical.read(source, settings, kind)
  local file, catalog = core.read_statistical(source, kind, settings.encoding), nil
  if settings.catalog then
    files.note_source(settings.catalog)
    catalog = core.read_statistical({ path = settings.catalog }, "sas7bcat", settings.encoding)
  end
  local label_sets, clocks = (catalog or file).label_sets, {}
  for j, variable in ipairs(file.variables) do
    local column, format = file.columns[j], variable.format or ""
    column.label = variable.label
    if column.type ~= "text" then
      local labels = label_sets[variable.label_set] or catalog and label_sets[format:match "^(.-)%d*%.?%d?$"] or nil
      clocks[format] = clocks[format] or { clock_of(kind, format) }
      local divisor, day_zero = clocks[format][1], clocks[format][2]
      if divisor then
        column.type = day_zero and "date" or "number"
        column.values = core.recount(column.values, { plus = (day_zero or 0) * divisor, over = divisor })
      else
        column.value_labels = labels
      end
      column.format = kind == "dta" and variable.format or nil
      column.label_set = kind == "dta" and variable.label_set or nil
      column.missing_labels = file.missing_label_sets[variable.label_set]
    end
  end
  return { names = list.pluck(file.variables, "name"), columns = file.columns, notes = notes_on(file, kind) }
end

return statistical
