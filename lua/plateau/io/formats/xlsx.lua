-- Excel workbooks. Finds a sheet and the meaning of its styles; the text reader does the rest.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local sheets = require "plateau.io.formats.sheets"

local xlsx = {}

---A link's target as a part's name, without any . and .. in it.
---@param folder string of the part that links
---@param target string
---@return string
local function resolved(folder, target)
  local steps = {}
  for step in (target:find "^/" and target or folder .. target):gmatch "[^/\\]+" do
    if step == ".." then
      table.remove(steps)
    elseif step ~= "." then
      steps[#steps + 1] = step
    end
  end
  return table.concat(steps, "/")
end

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
      local target = resolved(folder, link.Target)
      by_id[link.Id], by_type[link.Type:match "^.*/(.*)" or ""] = target, target
    end
  end
  return by_id, by_type
end

---@param source plateau.Source
---@param part? string
---@return plateau.Vector
local function read_styles(source, part)
  local codes, styles = {}, {}
  local elements = part and core.workbook_elements(source, { part = part, names = { "numFmt", "xf" } }) or {}
  for _, element in ipairs(elements) do
    local format = tonumber(element.numFmtId or "") or 0
    if element.parent == "numFmts" then
      codes[format] = element.formatCode or ""
    elseif element.parent == "cellXfs" then
      styles[#styles + 1] = sheets.style(format, codes)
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

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function xlsx.read(source, settings)
  source = files.loaded(source)
  local book = open(source)
  return sheets.read(source.path, book.sheets, settings, function(sheet)
    local wanted = { part = sheet.part, strings_part = book.strings_part, from_1904 = book.from_1904 }
    wanted.decimal_comma = settings.decimal == ","
    return core.workbook_sheet(source, wanted, book.styles)
  end)
end

return xlsx
