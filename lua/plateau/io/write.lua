-- plateau.write: a frame as CSV, tab-separated text, a Stata file or a workbook.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local stata = require "plateau.io.formats.stata"
local text = require "plateau.base.text"
local workbook = require "plateau.io.formats.workbook"

---@class plateau.Written
---@field path string
---@field rows? integer of data
---@field variables? integer
---@field tables? integer of a document
---@field appended? boolean
---@field of? string the kind of result
---@field notes string[]
local Written = result.class "written"

local write = { Written = Written }

---@type plateau.Option[]
write.options = {
  {
    name = "format",
    type = "string",
    choices = { "csv", "tsv", "dta", "xlsx" },
    help = "The format; by default the one that the name ends in.",
  },
  {
    name = "delimiter",
    type = "string",
    choices = { "comma", "tab", "semicolon", ",", ";", "|" },
    help = "What parts the cells of text; by default the format's own.",
  },
  { name = "sheet", type = "string", default = "Data", help = "The name of a workbook's sheet." },
  files.replace,
}

local ENDINGS = { csv = "csv", tsv = "tsv", tab = "tsv", txt = "tsv", dta = "dta", xlsx = "xlsx" }
local DELIMITERS = { csv = ",", tsv = "\t", comma = ",", tab = "\t", semicolon = ";" }

---@param d plateau.Frame
---@param notes string[]
---@return plateau.ExportColumn[]
local function text_columns(d, notes)
  local coded = list.filter(d.order, function(name)
    return d.columns[name].value_labels
  end)
  if coded[1] then
    notes[#notes + 1] = ("Only the codes of %s were written; decode keeps their labels."):format(text.some(coded))
  end
  return list.map(d.order, function(name)
    local source = d.columns[name]
    return { name = name, values = source.values, type = source.type, levels = source.levels }
  end)
end

---No reader would take the file back.
---@param d plateau.Frame
local function refuse_broken_text(d)
  for _, name in ipairs(d.order) do
    local source = d.columns[name]
    if source.levels and not utf8.len(table.concat(source.levels, " ")) then
      for row, value in ipairs(d:column(name)) do
        if
          not utf8.len(value --[[@as string]])
        then
          local message = "write: %s holds part of a character; cut text with usubstr, which counts characters"
          errors.raise(message, d:cell(name, row))
        end
      end
    end
  end
end

---@param d plateau.Frame
---@param path string a name that ends in .gz is compressed
---@param given? table
---@return plateau.Written
function write.write(d, path, given)
  frame.check(d, "write")
  files.check_path(path, "write")
  local settings, notes = options.check(write.options, given, "write"), {}
  local format = settings.format or ENDINGS[path:lower():gsub("%.gz$", ""):match "%.(%a+)$"]
  if not format then
    errors.raise("write: end the name %s in .csv, .tsv, .dta or .xlsx, or give option 'format'", path)
  elseif #d.order == 0 then
    errors.raise "write: the data have no variables"
  elseif settings.delimiter and not DELIMITERS[format] then
    errors.raise("write: a .%s file has no delimiter", format)
  end
  refuse_broken_text(d)
  local columns = format == "dta" and stata.columns(d, notes) or text_columns(d, notes)
  if format == "xlsx" then
    files.write(path, workbook.build { workbook.sheet_of(settings.sheet, d) }, settings)
  else
    local delimiter = DELIMITERS[settings.delimiter or format] or settings.delimiter
    core.write_table(files.target(path, settings), columns, d.size, delimiter)
  end
  return setmetatable({ path = path, rows = d.size, variables = #columns, notes = notes }, Written)
end

return write
