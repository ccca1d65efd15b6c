-- Excel workbooks. Finds a sheet and the meaning of its styles; the text reader does the rest.

local core = require "plateau.core"
local delimited = require "plateau.io.delimited"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"

local xlsx = {}

local DATE_STYLE = -1
local LONGEST_FORMAT = 255

---The built-in formats that show a day; those from 27 up are East Asian.
local DATE_FORMATS = list.positions { 14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58 }

---The parts that a part links to, by identifier and by the last word of their type.
---@param source plateau.Source
---@param part string "" for the archive itself
---@return table<string, string> by_id
---@return table<string, string> by_type
local function links_of(source, part)
  local cut = part:match "^.*/()" or 1
  local folder, by_id, by_type = part:sub(1, cut - 1), {}, {}
  local wanted = { part = folder .. "_rels/" .. part:sub(cut) .. ".rels", names = { "Relationship" } }
  for _, link in ipairs(core.workbook_elements(source, wanted)) do
    if link.Id and link.Type and link.Target then
      local target = link.Target:match "^/(.*)" or folder .. link.Target:gsub("^%./", "")
      by_id[link.Id], by_type[link.Type:match "^.*/(.*)" or ""] = target, target
    end
  end
  return by_id, by_type
end

---What a number format says of its cells: that they are dates, or identifiers padded to so many digits, or nothing.
---@param code string
---@return integer
local function meaning_of(code)
  local bare = code:sub(1, LONGEST_FORMAT):gsub('"[^"]*"', ""):gsub("[\\_*].", ""):lower()
  local is_clock = bare:find "[hs]"
  bare = bare:gsub("%[[^%]]*%]", "")
  if bare:find "[dy]" or bare:find "m" and not is_clock then
    return DATE_STYLE
  end
  return code:find "^00+$" and #code or 0
end

---@param source plateau.Source
---@param part? string
---@return plateau.Vector
local function read_styles(source, part)
  local meanings, styles = {}, {}
  local elements = part and core.workbook_elements(source, { part = part, names = { "numFmt", "xf" } }) or {}
  for _, element in ipairs(elements) do
    local format = tonumber(element.numFmtId or "") or 0
    if element.parent == "numFmts" then
      meanings[format] = meaning_of(element.formatCode or "")
    elseif element.parent == "cellXfs" then
      styles[#styles + 1] = meanings[format] or DATE_FORMATS[format] and DATE_STYLE or 0
    end
  end
  return core.vector(styles)
end

---@class plateau.Workbook
---@field sheets { name: string, part: string, hidden: boolean }[]
---@field strings_part? string
---@field styles plateau.Vector
---@field from_1904? boolean

---@param source plateau.Source
---@return plateau.Workbook
local function open(source)
  if not source.content:find("_rels/.rels", 1, true) and source.content:find("PK\5\6", 1, true) then
    errors.raise("%s is a zip archive but no Excel workbook; unpack it, or save it as .xlsx", source.path)
  end
  local main = select(2, links_of(source, "")).officeDocument or "xl/workbook.xml"
  local by_id, by_type = links_of(source, main)
  local book = { sheets = {}, strings_part = by_type.sharedStrings, styles = read_styles(source, by_type.styles) }
  for _, element in ipairs(core.workbook_elements(source, { part = main, names = { "sheet", "workbookPr" } })) do
    if element.tag == "workbookPr" and element.parent == "workbook" then
      book.from_1904 = element.date1904 == "1" or element.date1904 == "true"
    elseif element.tag == "sheet" and element.name then
      local part = by_id[element.id] or errors.raise("%s is damaged: sheet '%s' has no part", source.path, element.name)
      table.insert(
        book.sheets,
        { name = element.name, part = part, hidden = (element.state or "visible") ~= "visible" }
      )
    end
  end
  return book
end

---The sheet asked for, or else all that are not hidden.
---@param book plateau.Workbook
---@param wanted? integer|string
---@param path string
---@return table[] sheets
---@return string[] titles of all sheets
local function choose(book, wanted, path)
  local titles = list.pluck(book.sheets, "name")
  local sheets = list.filter(book.sheets, function(sheet, position)
    return not wanted and not sheet.hidden or wanted == position or wanted == sheet.name
  end)
  if wanted and #sheets == 0 then
    local sheet = book.sheets[list.positions(titles)[tostring(wanted)] or tonumber(wanted)]
    sheets[1] = sheet or errors.raise("%s has no sheet '%s'; it has %s", path, wanted, table.concat(titles, ", "))
  end
  return sheets, titles
end

---@param columns plateau.Column[]
local function restore_line_breaks(columns)
  for _, source in ipairs(columns) do
    for k, level in ipairs(source.levels or {}) do
      source.levels[k] = level:gsub("\v", "\n")
    end
  end
end

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function xlsx.read(source, settings)
  source = { path = source.path, content = source.content or core.load_source(source) }
  local book = open(source)
  local sheets, titles = choose(book, settings.sheet, source.path)
  local chosen, cells, merged = nil, "", 0
  for _, sheet in ipairs(sheets) do
    local wanted = { part = sheet.part, strings_part = book.strings_part, from_1904 = book.from_1904 }
    wanted.decimal_comma = settings.decimal == ","
    local found, ranges = core.workbook_sheet(source, wanted, book.styles)
    local is_table = found:find("\t", 1, true) -- a single column may be a page of remarks
    if is_table or cells == "" then
      chosen, cells, merged = sheet, found, ranges
    end
    if is_table then
      break
    end
  end
  if not chosen or cells == "" then
    errors.raise("%s: %s empty", source.path, settings.sheet and "that sheet is" or "its sheets are hidden or")
  end
  local name = chosen and chosen.name
  local as_text = { path = ("%s, sheet '%s'"):format(source.path, name), content = cells }
  local found = delimited.read(as_text, options.merge(settings, { delimiter = "\t", usual_mark = "." }))
  restore_line_breaks(found.columns)
  if #titles > 1 and not settings.sheet then
    table.insert(
      found.notes,
      1,
      ("This is sheet '%s' of %s; option 'sheet' picks another."):format(name, text.some(titles))
    )
  end
  found.notes[#found.notes + 1] = merged > 0 and "Of merged cells, only the first holds the value." or nil
  return found
end

return xlsx
