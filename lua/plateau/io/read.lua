-- plateau.read: recognizes a file by its content and hands it to its reader.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local exports = require "plateau.io.exports"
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
  { name = "object", type = "string", help = "The data frame or matrix in an .RData file that has several." },
  { name = "delimiter", type = "string", help = "comma, semicolon, tab, space or a character; found if not given." },
  { name = "decimal", type = "string", choices = { ".", "," }, help = "The decimal mark; found if not given." },
  {
    name = "header",
    type = { "integer", "boolean" },
    min = 1,
    max = 1e9,
    help = "The line that holds the names, or false if none does; found if not given.",
  },
  {
    name = "skip",
    type = "integer",
    min = 0,
    max = 1e9,
    help = "Pass over so many lines below the header, such as units.",
  },
  { name = "rows", type = "integer", min = 0, max = 1e9, help = "Read only so many rows below the header." },
  { name = "missing", type = "values", help = "More texts or numbers that mean missing, such as n.d. or -99." },
  {
    name = "text",
    type = { "varlist", "numbers" },
    help = "Columns to keep exactly as typed: names, positions or _all.",
  },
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
  { name = "catalog", type = "file", help = "The .sas7bcat file with a SAS file's value labels." },
  {
    name = "encoding",
    type = "string",
    help = "The encoding, such as windows-1252; by default UTF-8, or UTF-16 if marked.",
  },
}

---@class plateau.Format
---@field name string for messages
---@field reader? string its module; without one, `advice` says what to do
---@field kind? string for its reader
---@field advice? string
---@field takes? string the options that apply
---@field starts string[] patterns for the first bytes

local TABLE_OPTIONS = "transpose names decimal header skip rows missing text dates last_year"

---@type plateau.Format[]
local FORMATS = {
  { name = "an Excel workbook", reader = "xlsx", takes = TABLE_OPTIONS .. " sheet", starts = { "^PK\3\4" } },
  {
    name = "a Stata file",
    reader = "statistical",
    kind = "dta",
    takes = "encoding",
    starts = { "^<stata_dta>", "^[\104-\115][\1\2]\1" },
  },
  { name = "an SPSS file", reader = "statistical", kind = "sav", takes = "encoding", starts = { "^%$FL[23]@" } },
  {
    name = "a SAS file",
    reader = "statistical",
    kind = "sas7bdat",
    takes = "encoding catalog",
    starts = { "^............\xC2\xEA\x81\x60" },
  },
  {
    name = "a SAS transport file",
    reader = "statistical",
    kind = "xpt",
    takes = "encoding catalog",
    starts = { "^HEADER RECORD%*%*%*" },
  },
  {
    name = "a GEO file",
    reader = "geo",
    takes = "transpose missing dates last_year encoding",
    starts = { '^[\xEF\xBB\xBF%s"]*!S[ea][rm][ip][el][se]_', "^[\xEF\xBB\xBF%s]*%^[APD][nLA][nAT]" },
  },
  {
    name = "a GCT file",
    reader = "gct",
    takes = "transpose names missing text dates last_year decimal delimiter encoding",
    starts = { '^[\xEF\xBB\xBF"]*#1%.[23]"?[\t,; ]*[\r\n]' },
  },
  {
    name = "a SAS catalog",
    advice = "read the .sas7bdat file, and name this one in option 'catalog'",
    starts = { "^............\xC2\xEA\x81\x63" },
  },
  { name = "an Excel workbook", reader = "xls", takes = TABLE_OPTIONS .. " sheet", starts = { "^\xD0\xCF\x11\xE0" } },
  { name = "an R file", reader = "r_data", takes = "object transpose names", starts = { "^RDX%d\nX\n", "^X\n\0\0" } },
  {
    name = "an R file in ASCII",
    advice = "save it with ascii = FALSE",
    starts = { "^RDA%d\n", "^A\n[23]\n%d%d%d%d%d%d\n" },
  },
  {
    name = "not gzip but another archive",
    advice = "unpack it (R's files too: xz -dc or bzip2 -dc)",
    starts = { "^BZh%d1AY", "^\xFD7zXZ", "^%(\xB5/\xFD" },
  },
  {
    name = "a web page",
    advice = "download the data again",
    starts = { "^%s*<!DOCTYPE [hH]", "^%s*<!doctype", "^%s*<html" },
  },
}

---@type plateau.Format
local TEXT =
  { name = "a text table", reader = "delimited", takes = TABLE_OPTIONS .. " delimiter encoding", starts = {} }

local IN_TEXT = { delimited = true, geo = true, gct = true }

---@param start string
---@return plateau.Format
local function format_of(start)
  for _, format in ipairs(FORMATS) do
    for _, pattern in ipairs(format.starts) do
      if start:find(pattern) then
        return format
      end
    end
  end
  return TEXT
end

---@param path string
---@param settings table
---@return plateau.Source
---@return plateau.Format
local function open(path, settings)
  local source = { path = path }
  if core.file_kind(path) == "other" then -- a pipe can be read only once
    source.content = core.load_source(source)
  end
  files.note_source(path)
  local start = core.load_source(source, 64)
  local format = format_of(start)
  -- Excel's "Unicode Text" says what it is in its first two bytes.
  local encoding = settings.encoding or (start:find "^\xFF\xFE" or start:find "^\xFE\xFF") and "UTF-16"
  if encoding and IN_TEXT[format.reader] then
    source.content = source.content or core.load_source(source)
    source.content = core.recode_source(source, encoding)
    format = format_of(source.content:sub(1, 64))
    format = IN_TEXT[format.reader] and format or TEXT
  end
  return source, format
end

---@param path string
---@param given? table
---@return plateau.Frame
function read.read(path, given)
  files.check_path(path, "read")
  local settings = options.check(read.options, given, "read")
  local source, format = open(path, settings)
  if not format.reader then
    errors.raise("%s is %s; %s", path, format.name, format.advice)
  elseif settings.names and not settings.transpose and format.reader ~= "gct" then
    errors.raise "read: option 'names' goes with 'transpose'"
  end
  for _, option in ipairs(read.options) do
    if settings[option.name] and not (" " .. format.takes .. " "):find(" " .. option.name .. " ") then
      errors.raise("read: option '%s' does not apply to %s, which is %s", option.name, path, format.name)
    end
  end
  local found = require("plateau.io.formats." .. format.reader).read(source, settings, format.kind)
  local d = frame.new(names.distinct(found.names, found.notes), found.columns)
  return exports.tidy(d, found.notes):derive { source = path, notes = found.notes }
end

return read
