-- A result's tables as a sheet of a workbook. Only a plain figure in a column of figures becomes a number.

local grid = require "plateau.report.documents.grid"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local WIDEST_TEXT, NARROWEST_SHEET, LINE_HEIGHT, TALLEST_ROW = 50, 80, 15, 409
local EXACT_DIGITS = 15

---The number that a cell shows, with the format that shows it so.
---@param content string
---@return number?
---@return string?
local function figure(content)
  local whole, point, decimals = content:match "^%-?(%d+)(%.?)(%d*)$"
  if whole and #whole + #decimals <= EXACT_DIGITS and not whole:find "^0%d" and (point == "") == (decimals == "") then
    return tonumber(content), "0" .. point .. ("0"):rep(#decimals)
  end
end

---@param grids plateau.Grid[]
---@return number[] widths
---@return number total
local function column_widths(grids)
  local widths, total = {}, 0
  for _, made in ipairs(grids) do
    for j, width in ipairs((select(2, grid.across(made, WIDEST_TEXT)))) do
      widths[j] = math.max(widths[j] or 0, width + 1)
    end
  end
  for _, width in ipairs(widths) do
    total = total + width
  end
  widths[1] = widths[1] or NARROWEST_SHEET
  return widths, total > 0 and total or NARROWEST_SHEET
end

---@param line plateau.GridLine
---@param row integer
---@return plateau.SheetCell[]
local function cells_of(line, row)
  local column = 1
  return list.map(line.cells, function(cell)
    local number, format
    if line.kind == "row" and cell.side == "right" then
      number, format = figure(cell.text)
    end
    column = column + cell.span
    return {
      row = row,
      column = column - cell.span,
      span = cell.span,
      text = not number and cell.text or nil,
      number = number,
      format = format,
      side = cell.side,
      indent = cell.indent,
      bold = line.kind ~= "row",
      rule_above = line.rule_above,
      rule_below = line.rule_below or cell.underlined,
    }
  end)
end

---@param name string
---@param grids plateau.Grid[] one below the other
---@return plateau.WrittenSheet
return function(name, grids)
  local widths, across = column_widths(grids)
  local cells, row = {}, 0
  local function add_paragraph(content, bold)
    row = row + 1
    -- Excel does not fit a row's height to a merged cell.
    local height = math.min(TALLEST_ROW, LINE_HEIGHT * math.ceil(1.05 * text.length(content) / across))
    cells[#cells + 1] = { row = row, column = 1, span = #widths, text = content, bold = bold, height = height }
  end
  for _, made in ipairs(grids) do
    if made.title then
      add_paragraph(made.title, true)
    end
    for _, line in ipairs(made.lines) do
      row = row + 1
      list.append(cells, cells_of(line, row))
    end
    for _, note in ipairs(made.notes) do
      add_paragraph(note, false)
    end
    row = row + 1
  end
  return { name = name, widths = widths, cells = cells }
end
