-- plateau.read: recognizes a file by its content and hands it to its reader.

local core = require "plateau.core"
local delimited = require "plateau.io.delimited"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local frame = require "plateau.data.frame"
local names = require "plateau.io.names"
local options = require "plateau.base.options"

local read = {}

---@type plateau.Option[]
read.options = {
  { name = "transpose", type = "boolean", help = "The file has one gene a row; its samples become rows, named in id." },
  { name = "names", type = "string", help = "With transpose, the column that names the genes; by default the first." },
  { name = "sheet", type = { "integer", "string" }, min = 1, help = "The sheet of a workbook, by name or number." },
  { name = "delimiter", type = "string", help = "comma, semicolon, tab, space or a character; found if not given." },
  { name = "decimal", type = "string", choices = { ".", "," }, help = "The decimal mark; found if not given." },
  {
    name = "header",
    type = { "integer", "boolean" },
    min = 1,
    max = 1e9,
    help = "The line that holds the names, or false if none does; found if not given.",
  },
  { name = "rows", type = "integer", min = 0, max = 1e9, help = "Read only so many rows below the header." },
  { name = "missing", type = "values", help = "More texts or numbers that mean missing, such as n.d. or -99." },
  { name = "text", type = "varlist", help = "Columns to keep as text, exactly as typed." },
  {
    name = "dates",
    type = "string",
    choices = { "DMY", "MDY", "YMD" },
    help = "The order of day, month and year, where the dates do not show it.",
  },
  {
    name = "last_year",
    type = "integer",
    min = 1100,
    max = 9999,
    help = "The latest year that a two-digit year can mean.",
  },
  { name = "encoding", type = "string", help = "The encoding, such as windows-1252 or UTF-16; by default UTF-8." },
}

---@param path string
---@param given? table
---@return plateau.Frame
function read.read(path, given)
  files.check_path(path, "read")
  local settings = options.check(read.options, given, "read")
  local source = { path = path }
  if core.file_kind(path) == "other" or settings.encoding then -- a pipe can be read only once
    source.content = core.load_source(source)
  end
  if settings.encoding then
    source.content = core.recode_source(source, settings.encoding)
  elseif core.load_source(source, 2):find "^[\xFE\xFF][\xFE\xFF]" then
    errors.raise('%s is not UTF-8 text; give encoding = "UTF-16"', path)
  end
  local found = delimited.read(source, settings)
  local d = frame.new(names.distinct(found.names, found.notes), found.columns)
  return d:derive { source = path, notes = found.notes }
end

return read
