-- Reads a text table with one patient a row or, transposed, one variable a row.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local layout = require "plateau.io.layout"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local spellings = require "plateau.io.spellings"
local text = require "plateau.base.text"
local typing = require "plateau.io.typing"

local delimited = {}

---What every reader gives.
---@class plateau.FileTable
---@field names string[] not yet distinct
---@field columns plateau.Column[]
---@field notes string[]

local DELIMITER_NAMES = { comma = ",", semicolon = ";", tab = "\t", ["\\t"] = "\t", space = " " }
local SUMMARY_ROWS = list.positions { "total", "totals", "sum", "mean", "average", "median", "grand total" }

---Numeric columns that describe genes in the files of cBioPortal, featureCounts and their like.
-- stylua: ignore
local GENE_ANNOTATIONS = list.positions {
  "entrez_gene_id", "entrezid", "entrez_id", "entrez", "gene_id", "gene id", "geneid", "locus id",
  "chr", "chrom", "chromosome", "start", "end", "strand", "length", "gene_length", "gweight", "description",
}

---@param given? string
---@return string?
local function delimiter_of(given)
  local delimiter = DELIMITER_NAMES[given] or given
  if delimiter and not delimiter:find "^[\t !#-*,/:-@[-`{-~]$" then
    errors.raise "read: option 'delimiter' must be comma, semicolon, tab, space or one punctuation mark"
  end
  return delimiter
end

---@param name string
---@return string
local function tidy_name(name)
  return name:find "^['=]" and spellings.unguard(name) or name:find "%c" and name:gsub("[%s%c]+", " ") or name
end

---The header's cells, one for each column of the file.
---@param source plateau.Source
---@param found plateau.TextLayout
---@param notes string[]
---@return string[]
local function read_header(source, found, notes)
  local line = found.header.line
  local header = core.peek_records(source, { delimiter = found.delimiter, skip = line - 1 })[1]
  if not header or header.misquoted then
    errors.raise("%s, line %d: the header has a quote that is not closed, or text after one", source.path, line)
  elseif not utf8.len(table.concat(header.cells, ",")) then
    errors.raise(
      '%s, line %d: this is not UTF-8 text; name its encoding, as in encoding = "windows-1252"',
      source.path,
      line
    )
  end
  local width = math.max(header.extent, math.min(header.width, found.width))
  local cells = list.map(table.move(header.cells, 1, width, 1, {}), tidy_name)
  if header.filled > 1 and not header.quoted and cells[1]:find "^#[^#]" then
    cells[1] = cells[1]:match "^#%s*(.*)$"
  end
  local longer, alike = false, false
  for _, row in ipairs(found.rows) do
    longer, alike = longer or row.extent > width, alike or row.width == width
  end
  if width == found.width - 1 and longer and not alike then
    table.insert(cells, 1, "")
    notes[#notes + 1] = "The header is one name short, so the first column was taken for row names."
  end
  return cells
end

---@param cells string[]
---@param wanted? string|string[]
---@param path string
---@return integer[]
local function positions_of(cells, wanted, path)
  local positions = wanted and list.positions(cells) or {}
  if type(wanted) == "string" then
    wanted = positions[wanted] and { wanted } or list.words(wanted)
  end
  return list.map(wanted or {}, function(name)
    return positions[name] or errors.raise("%s has no column '%s'%s", path, name, errors.suggest(name, cells))
  end)
end

---The layout's fields for missing values, with those that the user adds.
---@param extra? (string|number)[]
---@return table
function delimited.missing(extra)
  local words, codes = list.concat(spellings.MISSING), {}
  for _, value in ipairs(extra or {}) do
    words[#words + 1] = type(value) == "string" and value or nil
    codes[#codes + 1] = type(value) == "number" and value or core.read_decimal(value --[[@as string]])
  end
  return { missing = words, gaps = spellings.GAPS, codes = core.vector(codes) }
end

---In a transposed table, the first column that is not blank, unless it holds measurements.
---@param cells string[]
---@param rows plateau.Record[]
---@return integer?
local function find_names(cells, rows)
  local named = 1
  while named < #cells and cells[named] == "" and rows[1] and rows[1].cells[named] == "" do
    named = named + 1
  end
  local measured = list.filter(rows, function(row)
    return spellings.mark_of(row.cells[named] or "")
  end)
  return 2 * #measured <= #rows and named or nil
end

---In a transposed table, the columns that hold no sample: blank ones, and those that describe the genes.
---@param cells string[]
---@param rows plateau.Record[]
---@param named integer the column of names
---@return integer[]
local function find_annotations(cells, rows, named)
  local function is_words(j)
    local words = 0
    for _, row in ipairs(rows) do
      local cell = row.cells[j]
      if not cell or cell:find "^[-+.%d]" and (spellings.number(cell, ".") or spellings.number(cell, ",")) then
        return false
      end
      words = words + ((cell == "" or spellings.is_missing[cell] or spellings.is_gap[cell]) and 0 or 1)
    end
    return words > 0
  end
  local wordy = list.filter(list.range(#cells), is_words)
  local is_wordy = 2 * #wordy <= math.min(#cells, rows[1] and #rows[1].cells or 0) + 1 and list.positions(wordy) or {}
  return list.filter(list.range(#cells), function(j)
    return j ~= named and (cells[j] == "" or is_wordy[j] or GENE_ANNOTATIONS[cells[j]:lower()])
  end)
end

---@param source plateau.Column
---@return boolean
local function is_blank(source)
  for _, value in ipairs(source.values) do
    if value == value then
      return false
    end
  end
  return true
end

---@param columns plateau.Column[]
---@param row integer
---@return boolean
local function is_blank_row(columns, row)
  for _, source in ipairs(columns) do
    if source.values[row] == source.values[row] then
      return false
    end
  end
  return true
end

---@param path string
---@param body plateau.Body
---@param label any the first cell of the last row
---@param settings table
local function refuse_summary(path, body, label, settings)
  if type(label) == "string" and SUMMARY_ROWS[label:lower():gsub(":$", "")] and not settings.rows then
    local format = "%s, line %d: the row '%s' looks like a summary; give rows = %d to leave it out, or %d to keep it"
    errors.raise(format, path, body.lines[#body.lines], label, #body.lines - 1, #body.lines)
  end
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
  plan.text = positions_of(cells, settings.text, source.path)
  local body = core.read_delimited(source, plan)
  function context.place(_, row)
    return ("line %d"):format(body.lines[row])
  end
  local kept, columns, as_typed = {}, {}, list.positions(plan.text)
  context.as_typed = {}
  for j, name in ipairs(cells) do
    if name ~= "" or not is_blank(body.columns[j]) then
      kept[#kept + 1], columns[#kept + 1] = name, body.columns[j]
      context.as_typed[#kept] = as_typed[j]
    end
  end
  if cells[1] == "" and columns[1] == body.columns[1] and settings.header ~= false then
    kept[1] = list.positions(kept)["id"] and "row" or "id"
  end
  refuse_summary(source.path, body, columns[1] and column.get(columns[1], #body.lines), settings)
  return kept, columns, body
end

---@param source plateau.Source
---@param plan plateau.Layout
---@param cells string[]
---@param sample plateau.Record[]
---@param settings table
---@param context plateau.Typing
---@return string[] names
---@return plateau.Column[] columns
---@return plateau.Body
local function read_transposed(source, plan, cells, sample, settings, context)
  local named = positions_of(cells, settings.names and { settings.names }, source.path)[1] or find_names(cells, sample)
  if not named then
    errors.raise("%s: the first column holds values, not the names of genes; give option 'names'", source.path)
  end
  plan.transposed, plan.text, plan.ignored = true, { named }, find_annotations(cells, sample, named)
  if named > 1 and plan.ignored[1] ~= 1 and find_names(cells, sample) then -- other names for the genes
    table.insert(plan.ignored, 1)
  end
  local ignored, left_out = list.positions(plan.ignored), {}
  local ids = list.filter(cells, function(name, j)
    left_out[#left_out + 1] = ignored[j] and (name ~= "" and name or "column " .. j) or nil
    return j ~= named and not ignored[j]
  end)
  if #left_out > 0 then
    table.insert(context.notes, ("Left out as not being samples: %s."):format(text.some(left_out)))
  end
  local body = core.read_delimited(source, plan)
  refuse_summary(source.path, body, body.names[#body.names], settings)
  local empty = list.filter(ids, function(_, row)
    return body.columns[1] and is_blank_row(body.columns, row)
  end)
  if empty[1] then
    table.insert(context.notes, ("These samples have no values: %s."):format(text.some(empty)))
  end
  function context.place(variable, row)
    return variable == 1 and "the header" or ("line %d, sample %s"):format(body.lines[variable - 1], ids[row])
  end
  local variables = list.concat({ "id" }, list.map(body.names, tidy_name))
  context.as_typed = list.positions(positions_of(variables, settings.text, source.path))
  return variables, list.concat({ column.texts(ids) }, body.columns), body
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
---@param settings table the options of `read`; and `usual_mark`, where the format has one
---@return plateau.FileTable
function delimited.read(source, settings)
  local header_line = math.type(settings.header) and settings.header or settings.header == false and 1 or nil
  local found, notes = layout.find(source, delimiter_of(settings.delimiter), header_line), {}
  local header = found.header
  if not header_line and found.nameless then
    local format =
      "%s, line %d: these look like values, not names; give header = false, or header = %d if they are names"
    errors.raise(format, source.path, header.line, header.line)
  end
  if found.titles > 0 then
    notes[1] = ("The names are on line %d; what is above them was passed over."):format(header.line)
  end
  local cells = read_header(source, found, notes)
  if settings.header == false then
    cells = list.map(cells, function(_, j)
      return "v" .. j
    end)
  end
  local context = { path = source.path, notes = notes, dates = settings.dates, last_year = settings.last_year }
  local plan = options.merge(delimited.missing(settings.missing), {
    delimiter = found.delimiter,
    skip = (settings.header == false and header.line - 1 or header.last_line) + (settings.skip or 0),
    width = #cells,
    rows = settings.rows,
    mark = choose_mark(found, settings, context),
  })
  local variables, columns, body
  if settings.transpose then
    variables, columns, body = read_transposed(source, plan, cells, found.rows, settings, context)
  else
    variables, columns, body = read_upright(source, plan, cells, settings, context)
  end
  notes[#notes + 1] = body.comments > 0 and ("Comment lines among the rows: %d."):format(body.comments) or nil
  notes[#notes + 1] = body.unfinished and "The last line has no line end. Check that the file is not cut short." or nil
  typing.settle(variables, columns, context)
  typing.unguard(columns)
  return { names = variables, columns = columns, notes = notes }
end

return delimited
