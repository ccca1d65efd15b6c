-- What Excel's two formats share: the meaning of number formats, the choice of a sheet, and reading it as text.

local delimited = require "plateau.io.formats.delimited"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"

local sheets = {}

---@class plateau.Sheet
---@field name string
---@field hidden boolean

local DATE_STYLE = -1
local LONGEST_FORMAT = 255

---The built-in formats that show a day. Those from 27 up are East Asian, and from 71 up Thai.
-- stylua: ignore
local DATE_FORMATS = list.positions {
  14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 77, 81,
}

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

---The meaning of a cell's style, as pl_sheet takes it.
---@param format integer the number of its format
---@param codes table<integer, string> the formats that the workbook defines
---@return integer
function sheets.style(format, codes)
  return codes[format] and meaning_of(codes[format]) or DATE_FORMATS[format] and DATE_STYLE or 0
end

---The sheet asked for, or else all that are not hidden.
---@param all plateau.Sheet[]
---@param wanted? integer|string
---@param path string
---@return plateau.Sheet[]
local function choose(all, wanted, path)
  local titles = list.pluck(all, "name")
  local chosen = list.filter(all, function(sheet, position)
    return not wanted and not sheet.hidden or wanted == position or wanted == sheet.name
  end)
  if wanted and #chosen == 0 then
    local sheet = all[list.positions(titles)[tostring(wanted)] or tonumber(wanted)]
    chosen[1] = sheet or errors.raise("%s has no sheet '%s'; it has %s", path, wanted, table.concat(titles, ", "))
  end
  return chosen
end

---@param columns plateau.Column[]
local function restore_line_breaks(columns)
  for _, source in ipairs(columns) do
    for k, level in ipairs(source.levels or {}) do
      source.levels[k] = level:gsub("\f", "\n")
    end
  end
end

---@param path string
---@param all plateau.Sheet[]
---@param settings table the options of `read`
---@param text_of fun(sheet: table): string, integer as core.workbook_sheet
---@return plateau.FileTable
function sheets.read(path, all, settings, text_of)
  local chosen, cells, merged = nil, "", 0
  for _, sheet in ipairs(choose(all, settings.sheet, path)) do
    local found, ranges = text_of(sheet)
    local is_table = found:find("\t", 1, true) -- a single column may be a page of remarks
    if is_table or cells == "" then
      chosen, cells, merged = sheet, found, ranges
    end
    if is_table then
      break
    end
  end
  if not chosen or cells == "" then
    errors.raise("%s: %s empty", path, settings.sheet and "that sheet is" or "its sheets are hidden or")
  end
  local name = chosen and chosen.name
  local as_text = { path = ("%s, sheet '%s'"):format(path, name), content = cells }
  local found = delimited.read(as_text, options.merge(settings, { delimiter = "\t", usual_mark = "." }))
  restore_line_breaks(cells:find("\f", 1, true) and found.columns or {})
  if #all > 1 and not settings.sheet then
    table.insert(
      found.notes,
      1,
      ("This is sheet '%s' of %s; option 'sheet' picks another."):format(name, text.some(list.pluck(all, "name")))
    )
  end
  found.notes[#found.notes + 1] = merged > 0 and "Of merged cells, only the first holds the value." or nil
  return found
end

return sheets
