-- Excel's old format, .xls. FreeXL decodes the texts. The other cells come from the records, since FreeXL leaves a
-- formula's result blank, gives #N/A as 1, and knows few formats of dates.

local compound = require "plateau.io.formats.compound"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local guarded = require "plateau.io.formats.guarded"
local list = require "plateau.base.list"
local sheets = require "plateau.io.formats.sheets"

local xls = {}

---@class plateau.OldWorkbook
---@field sheets plateau.OldSheet[]
---@field codes table<integer, string> its number formats
---@field styles integer[]
---@field unicode? boolean it is from Excel 97 or later
---@field from_1904? boolean
---@field decimal_comma? boolean
---@field encrypted? boolean

---@class plateau.OldSheet: plateau.Sheet
---@field start integer of its records
---@field cells table<integer, string|true> fields by 256 * row + column; true is a text of FreeXL's
---@field merged integer
---@field texts table<integer|"name", string>
---@field awaited? integer the formula whose text comes next

local COLUMNS, ROWS = 256, 65536
local BEGINNING, END, EXCEL_97 = 0x809, 0x0A, 0x600
local ERROR = "#N/A"

---@param value string
---@return string
local function quoted(value)
  return '"' .. value:gsub('"', '""'):gsub("\r?\n", "\f"):gsub("\r", "\f") .. '"'
end

---A string after its length: since Excel 97, a flag and then Latin-1 or UTF-16.
---@param record string
---@param at integer
---@param length integer
---@param book plateau.OldWorkbook
---@return string
local function string_at(record, at, length, book)
  local wide = book.unicode and record:byte(at) & 1 == 1
  local bytes = string.unpack("c" .. (wide and 2 * length or length), record, book.unicode and at + 1 or at)
  return core.recode_source({ path = "", content = bytes }, wide and "UTF-16LE" or "LATIN1")
end

---A number in four bytes: a whole one or a double's upper half, perhaps in hundredths.
---@param packed integer
---@return number
local function short_number(packed)
  local value = packed & 2 == 2 and packed // 4 + 0.0 or string.unpack("<d", string.pack("<i8", packed >> 2 << 34))
  return packed & 1 == 1 and value / 100 or value
end

---@param record string
---@return integer
local function place_of(record)
  local row, column = string.unpack("<I2I2", record)
  assert(column < COLUMNS)
  return row * COLUMNS + column
end

---@param value number
---@param style integer
---@param book plateau.OldWorkbook
---@return string
local function number_field(value, style, book)
  return core.sheet_number(value, book.styles[style + 1] or 0, book)
end

---@type table<integer, fun(record: string, book: plateau.OldWorkbook)> by the record's type
local OF_BOOK = {
  [BEGINNING] = function(record, book)
    book.unicode = string.unpack("<I2", record) == EXCEL_97
  end,
  [0x22] = function(record, book)
    book.from_1904 = record:byte() == 1
  end,
  [0x2F] = function(_, book)
    book.encrypted = true
  end,
  [0x41E] = function(record, book)
    local format, length, at = string.unpack(book.unicode and "<I2I2" or "<I2B", record)
    book.codes[format] = string_at(record, at, length, book)
  end,
  [0xE0] = function(record, book)
    table.insert(book.styles, sheets.style(string.unpack("<I2", record, 3), book.codes))
  end,
  [0x85] = function(record, book)
    local start, state, kind = string.unpack("<I4BB", record)
    if kind == 0 then -- not a chart or a macro
      table.insert(book.sheets, { start = start + 1, hidden = state & 3 ~= 0, cells = {}, merged = 0 })
    end
  end,
}

---@param record string
---@param _ plateau.OldWorkbook
---@param sheet plateau.OldSheet
local function add_text(record, _, sheet)
  sheet.cells[place_of(record)] = true
end

---@type table<integer, fun(record: string, book: plateau.OldWorkbook, sheet: plateau.OldSheet)>
local OF_SHEET = {
  [0xFD] = add_text,
  [0x204] = add_text,
  [0xD6] = add_text,
  [0x200] = function(record, book) -- the dimensions, for which FreeXL takes memory
    local _, rows, _, columns = string.unpack(book.unicode and "<I4I4I2I2" or "<I2I2I2I2", record)
    assert(rows <= ROWS and columns <= COLUMNS + 1)
  end,
  [0x203] = function(record, book, sheet)
    local style, value = string.unpack("<I2d", record, 5)
    sheet.cells[place_of(record)] = number_field(value, style, book)
  end,
  [0x205] = function(record, _, sheet)
    local value, is_error = string.unpack("BB", record, 7)
    sheet.cells[place_of(record)] = is_error ~= 0 and ERROR or value ~= 0 and "TRUE" or "FALSE"
  end,
  [0xBD] = function(record, book, sheet) -- a run of short numbers
    for k = 0, (#record - 4) // 6 - 1 do
      local style, packed = string.unpack("<I2i4", record, 5 + 6 * k)
      sheet.cells[place_of(record) + k] = number_field(short_number(packed), style, book)
    end
  end,
  [0x06] = function(record, book, sheet) -- a formula, whose result is a double unless it ends in two full bytes
    local style, value = string.unpack("<I2d", record, 5)
    local kind, truth, mark = string.unpack("<BxBxxxI2", record, 7)
    local special = kind == 1 and (truth ~= 0 and "TRUE" or "FALSE") or kind == 2 and ERROR or nil
    sheet.cells[place_of(record)] = mark ~= 0xFFFF and number_field(value, style, book) or special
    sheet.awaited = mark == 0xFFFF and kind == 0 and place_of(record) or nil
  end,
  [0x207] = function(record, book, sheet)
    if sheet.awaited then
      sheet.cells[sheet.awaited] = quoted(string_at(record, 3, string.unpack("<I2", record), book))
    end
  end,
  [0xE5] = function(record, _, sheet)
    sheet.merged = sheet.merged + string.unpack("<I2", record)
  end,
}
OF_SHEET[0x27E] = OF_SHEET[0xBD] -- one short number

---Hands each record from a beginning to its end to its reader. A chart within has a beginning and an end of its own.
---@param stream string
---@param at integer
---@param readers table<integer, function>
---@param book plateau.OldWorkbook
---@param sheet? plateau.OldSheet
---@return integer after
local function walk(stream, at, readers, book, sheet)
  assert(string.unpack("<I2", stream, at) == BEGINNING)
  local depth = 0
  repeat
    local kind, record, after = string.unpack("<I2s2", stream, at)
    at, depth = after, depth + (kind == BEGINNING and 1 or kind == END and -1 or 0)
    if depth == 1 and readers[kind] then
      readers[kind](record, book, sheet)
    end
  until depth == 0 or book.encrypted
  return at
end

---@param file string
---@param decimal_comma boolean
---@return plateau.OldWorkbook?
local function open(file, decimal_comma)
  local stream = compound.stream(file, { Workbook = true, Book = true })
  local book, walked = { sheets = {}, codes = {}, styles = {}, decimal_comma = decimal_comma }, 0
  if not stream then
    return nil
  end
  walk(stream, 1, OF_BOOK, book)
  for _, sheet in ipairs(book.encrypted and {} or book.sheets) do
    walked = walked + walk(stream, sheet.start, OF_SHEET, book, sheet) - sheet.start
    assert(walked <= #stream)
  end
  return not book.encrypted and book or nil
end

---The sheet as core.workbook_sheet gives one.
---@param sheet plateau.OldSheet
---@param path string
---@return string
local function as_text(sheet, path)
  local used, rows, last = {}, {}, -1
  for place, field in pairs(sheet.cells) do
    local cell = field == true and sheet.texts[place]
    if cell == nil then
      errors.raise("%s, row %d: FreeXL cannot read a text there; save the file as .xlsx", path, place // COLUMNS + 1)
    end
    sheet.cells[place] = cell and quoted(cell) or field
    used[place % COLUMNS], rows[place // COLUMNS], last = true, true, math.max(last, place // COLUMNS)
  end
  local columns = list.keys(used)
  return table.concat(list.map(list.range(last + 1), function(line)
    local fields = list.map(rows[line - 1] and columns or {}, function(column)
      return sheet.cells[(line - 1) * COLUMNS + column] or ""
    end)
    return table.concat(fields, "\t") .. "\n"
  end))
end

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function xls.read(source, settings)
  source = files.loaded(source)
  local whole, book = errors.attempt(open, source.content, settings.decimal == ",")
  if not whole then
    errors.raise("%s is cut short or damaged; get it again, or save it as plain .xlsx", source.path)
  elseif not book then
    errors.raise("%s is an encrypted workbook, or no workbook; save it as plain .xlsx", source.path)
  end
  local texts = guarded(core.xls_texts, source)
  for k, sheet in ipairs(book.sheets) do
    if #texts ~= #book.sheets or not (texts[k] and texts[k].name) then
      errors.raise("%s: FreeXL cannot find all its sheets; save the file as .xlsx", source.path)
    end
    sheet.texts, sheet.name = texts[k], texts[k].name
  end
  return sheets.read(source.path, book.sheets, settings, function(sheet)
    return as_text(sheet, source.path), sheet.merged
  end)
end

return xls
