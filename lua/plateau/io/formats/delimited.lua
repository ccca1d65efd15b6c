-- Reads a text table with one patient a row or, transposed, one variable a row.

local body = require "plateau.io.formats.body"
local column = require "plateau.data.column"
local core = require "plateau.core"
local counts = require "plateau.io.formats.counts"
local errors = require "plateau.base.errors"
local header = require "plateau.io.formats.header"
local identifiers = require "plateau.io.identifiers"
local layout = require "plateau.io.formats.layout"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local spellings = require "plateau.io.spellings"
local text = require "plateau.base.text"
local transposed = require "plateau.io.formats.transposed"
local typing = require "plateau.io.typing"
local vector = require "plateau.data.vector"

local delimited = {}

---What every reader gives.
---@class plateau.FileTable
---@field names string[] not yet distinct
---@field columns plateau.Column[]
---@field notes string[]

local DELIMITER_NAMES = { comma = ",", semicolon = ";", tab = "\t", ["\\t"] = "\t", space = " " }

---@param given? string
---@return string?
local function delimiter_of(given)
  local delimiter = DELIMITER_NAMES[given] or given
  if delimiter and not delimiter:find "^[\t !#-*,/:-@[-`{-~]$" then
    errors.raise "read: option 'delimiter' must be comma, semicolon, tab, space or one punctuation mark"
  end
  return delimiter
end

---@param source plateau.Column
---@return boolean
local function is_blank(source)
  return vector.present(source.values) == 0
end

---@param source plateau.Source
---@param plan plateau.Layout
---@param cells string[]
---@param settings table
---@param context plateau.Typing
---@return string[] names
---@return plateau.Column[] columns
---@return plateau.Body
local function read_upright(source, plan, cells, settings, context)
  plan.text = body.positions(cells, settings.text, source.path)
  local read = core.read_delimited(source, plan)
  function context.place(_, row)
    return ("line %d"):format(body.line(read, row))
  end
  local codes = identifiers.keep_apart(source, plan, cells, read, settings.usual_mark ~= nil)
  if codes[1] then
    local format = "Kept as text, since 1.10 and 1.1 would be different codes: %s. If they are amounts, use destring."
    table.insert(context.notes, format:format(text.some(list.at(cells, codes))))
  end
  local kept, columns, as_typed = {}, {}, list.positions(list.concat(plan.text, codes))
  context.as_typed = {}
  for j, name in ipairs(cells) do
    if name ~= "" or not is_blank(read.columns[j]) then
      kept[#kept + 1], columns[#kept + 1] = name, read.columns[j]
      context.as_typed[#kept] = as_typed[j]
    end
  end
  if cells[1] == "" and columns[1] == read.columns[1] and settings.header ~= false then
    kept[1] = list.positions(kept)["id"] and "row" or "id"
  end
  body.refuse_summary(source.path, read, columns[1] and read.rows > 0 and column.get(columns[1], read.rows), settings)
  return kept, columns, read
end

---Sets the decimal mark for the fast reader and for the columns that it leaves as text.
---@param found plateau.TextLayout
---@param settings table
---@param context plateau.Typing
---@return string mark
local function choose_mark(found, settings, context)
  local shown = not settings.usual_mark and layout.decimal_mark(found.rows) or nil
  context.mark = settings.decimal or settings.usual_mark or shown
  context.sure = settings.decimal ~= nil or shown == "." or shown == "," and found.delimiter == ";"
  -- Semicolons hint at decimal commas, so there even 1.234 waits until all rows are seen.
  return context.mark or found.delimiter == ";" and "" or "."
end

---@param source plateau.Source
---@param found plateau.TextLayout
---@param settings table
---@param given_names? string[] for a file without a header
---@return plateau.FileTable
local function read_table(source, found, settings, given_names)
  local notes = {}
  local cells, skip = header.read(source, found, settings, notes)
  if settings.header == false then
    cells = list.map(cells, function(_, j)
      return given_names and given_names[j] or "v" .. j
    end)
  end
  local context = { path = source.path, notes = notes, dates = settings.dates, last_year = settings.last_year }
  local mark = choose_mark(found, settings, context)
  local plan = options.merge(
    spellings.missing_rules(settings.missing, mark),
    { delimiter = found.delimiter, skip = skip, width = #cells, rows = settings.rows, mark = mark }
  )
  local variables, columns, read
  if settings.transpose then
    variables, columns, read = transposed.read(source, plan, cells, found.rows, settings, context)
  else
    variables, columns, read = read_upright(source, plan, cells, settings, context)
  end
  notes[#notes + 1] = read.comments > 0 and ("Comment lines among the rows: %d."):format(read.comments) or nil
  notes[#notes + 1] = read.unfinished and "The last line has no line end. Check that the file is not cut short." or nil
  typing.settle(variables, columns, context)
  body.unguard(read, columns)
  return { names = variables, columns = columns, notes = notes }
end

---@param source plateau.Source
---@param settings table the options of `read`; and `usual_mark`, where the format has one
---@return plateau.FileTable
function delimited.read(source, settings)
  local header_line = math.type(settings.header) and settings.header or settings.header == false and 1 or nil
  local found = layout.find(source, delimiter_of(settings.delimiter), header_line)
  local first = found.header
  if header_line then
    return read_table(source, found, settings)
  elseif not counts.lacks_header(first.cells) then
    if found.nameless then
      local format =
        "%s, line %d: these look like values, not names; give header = false, or header = %d if they are names"
      errors.raise(format, source.path, first.line, first.line)
    end
    local table_read = read_table(source, found, settings)
    if not counts.lacks_header(first.cells, table_read) then
      return table_read
    end
  end
  local names = counts.names(first.cells, source.path, settings.transpose)
  return read_table(source, found, options.merge(settings, { header = false }), names)
end

return delimited
