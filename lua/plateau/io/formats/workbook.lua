-- Writing Excel's workbooks.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"

---@class plateau.WrittenSheet
---@field name string
---@field widths number[] in characters
---@field cells plateau.SheetCell[] in the order of their rows
---@field columns? plateau.ExportColumn[] data below the first row
---@field rows? integer of the data

local workbook = {}

local MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT, LONGEST_NAME = 1048575, 16384, 32767, 31
local NARROWEST, MOMENT, WIDEST, MEASURED = 11, 19, 50, 1000

---Excel reads _x0041_ as a character's code, and libxlsxwriter passes <r>...</r> on as markup.
---@param content string
---@return string
local function literal(content)
  if text.length(content) > LONGEST_TEXT then
    errors.raise("Excel holds %s in a cell, and a text has more; write .csv", text.count(LONGEST_TEXT, "character"))
  end
  return (content:gsub("_(x%x%x%x%x)%f[_]", "_x005F_%1"):gsub("^<r>", "_x003C_r>"))
end

---@param d plateau.Frame
---@return boolean
function workbook.holds(d)
  return d.size <= MOST_ROWS and #d.order <= MOST_COLUMNS
end

---@param name string
---@param d plateau.Frame
---@return plateau.WrittenSheet
function workbook.sheet_of(name, d)
  if not workbook.holds(d) then
    local limits = text.count(MOST_ROWS, "row") .. " and " .. text.count(MOST_COLUMNS, "variable")
    errors.raise("Excel holds %s, and the data have more; write .csv or .dta", limits)
  elseif
    name == ""
    or text.length(name) > LONGEST_NAME
    or name:find "[%[%]:*?/\\%c]"
    or name:find "^'"
    or name:find "'$"
  then
    errors.raise(
      "Excel takes no sheet named '%s': use 1 to %d characters, and none of []:*?/\\",
      text.plain(name),
      LONGEST_NAME
    )
  end
  local sheet = { name = name, widths = {}, cells = {}, columns = {}, rows = d.size }
  for j, variable in ipairs(d.order) do
    local source = d.columns[variable]
    local side = source.type == "text" and "left" or "right"
    local width = source.type == "date" and MOMENT or NARROWEST
    for _, shown in ipairs(list.concat({ variable }, list.first(source.levels or {}, MEASURED))) do
      width = math.max(width, text.length(shown) + 2)
    end
    sheet.widths[j] = math.min(WIDEST, width)
    sheet.cells[j] = { row = 1, column = j, text = variable, side = side, bold = true, rule_below = true }
    sheet.columns[j] =
      { name = variable, values = source.values, type = source.type, levels = list.map(source.levels or {}, literal) }
  end
  return sheet
end

---The bytes of a workbook.
---@param sheets plateau.WrittenSheet[]
---@return string
function workbook.build(sheets)
  local spelled = list.map(sheets, function(sheet)
    local cells = list.map(sheet.cells, function(cell)
      return options.merge(cell, { text = cell.text and literal(cell.text) })
    end)
    return options.merge(sheet, { cells = cells, widths = core.vector(sheet.widths) })
  end)
  local scratch <close> = setmetatable({ path = core.temporary_file() }, {
    __close = function(self)
      os.remove(self.path)
    end,
  })
  core.write_workbook(scratch.path, spelled) -- libxlsxwriter writes only to a path, and not whole or not at all
  return files.read(scratch.path)
end

return workbook
