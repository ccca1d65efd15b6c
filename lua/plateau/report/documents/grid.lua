-- A table as lines of cells with their places and styles, so that each format has only to spell them.

local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@class plateau.GridCell
---@field text string valid UTF-8 on one line
---@field span integer columns
---@field side "left"|"center"|"right"
---@field indent integer steps
---@field underlined? boolean a heading over several columns

---@class plateau.GridLine
---@field kind "header"|"heading"|"row"
---@field cells plateau.GridCell[]
---@field rule_above? boolean
---@field rule_below? boolean

---@class plateau.Grid
---@field title? string
---@field lines plateau.GridLine[] none if there are only a title and notes
---@field sides ("left"|"right")[]
---@field widths integer[] characters that each column needs if nothing in its body wraps
---@field notes string[]

local grid = {}

local NO_VALUE = "–"

---Text that every format can hold.
---@param value any
---@return string
function grid.clean(value)
  local rest, parts = text.plain(value), {}
  while not utf8.len(rest) do
    local at = select(2, utf8.len(rest))
    parts[#parts + 1], rest = rest:sub(1, at - 1) .. "\u{FFFD}", rest:sub(at + 1)
  end
  return ((table.concat(parts) .. rest):gsub("\xEF\xBF[\xBE\xBF]", "\u{FFFD}")) -- XML bars these two
end

---@param value any
---@param side "left"|"center"|"right"
---@param span? integer
---@return plateau.GridCell
local function cell(value, side, span)
  local content = grid.clean(value or "")
  local spaces = content:find "[^ ]" or #content + 1
  content = content:sub(spaces)
  return {
    text = side == "right" and content == "." and NO_VALUE or content,
    span = span or 1,
    side = side,
    indent = side == "left" and math.min((spaces - 1) // 2, 4) or 0,
  }
end

---@param source plateau.Table
---@param sides ("left"|"right")[]
---@return plateau.GridLine[]
local function lines_of(source, sides)
  local function line(kind, values)
    local cells = list.map(sides, function(side, j)
      return cell(values[j], side)
    end)
    return { kind = kind, cells = cells }
  end
  local spanning = list.map(source.spans or {}, function(span)
    local made = cell(span[1], "center", span[2])
    made.underlined = made.text ~= ""
    return made
  end)
  local lines, ruled = { spanning[1] and { kind = "header", cells = spanning } }, false
  lines[#lines + 1] = line("header", source.header)
  lines[1].rule_above, lines[#lines].rule_below = true, true
  for _, row in ipairs(source.rows) do
    if row ~= "-" and row ~= "" then
      lines[#lines + 1] = type(row) == "table" and line("row", row)
        or { kind = "heading", cells = { cell(row, "left", #sides) } }
      lines[#lines].rule_above = ruled
    end
    ruled = row == "-"
  end
  lines[#lines].rule_below = true
  return lines
end

local WRAPPED_HEADER = 22

---In digits' widths. A word cannot wrap, and bold capitals are wide.
---@param title string
---@return integer
local function longest_word(title)
  local longest = 0
  for word in title:gmatch "%S+" do
    longest = math.max(longest, 1.1 * text.length(word) + 0.7 * select(2, word:gsub("[%u=+%%]", "")))
  end
  return math.ceil(longest)
end

---@param lines plateau.GridLine[]
---@return integer[]
local function widths_of(lines)
  local widths = {}
  for _, line in ipairs(lines) do
    local j = 1
    for _, each in ipairs(line.cells) do
      local width = line.kind == "heading" and 0 or text.length(each.text) + 2 * each.indent
      width = (line.kind == "header" and math.min(width + 1, WRAPPED_HEADER) or width) // each.span
      width = line.kind == "header" and each.span == 1 and math.max(width, longest_word(each.text)) or width
      for k = j, j + each.span - 1 do
        widths[k] = math.max(widths[k] or 3, width)
      end
      j = j + each.span
    end
  end
  return widths
end

---@param source plateau.Table
---@return plateau.Grid
function grid.of(source)
  local sides = list.map(source.header, function(_, j)
    return (source.align or "l"):sub(j, j) == "l" and "left" or "right"
  end)
  local lines = sides[1] and lines_of(source, sides) or {}
  local notes = list.map(source.notes or {}, grid.clean)
  return {
    title = source.title and grid.clean(source.title),
    lines = lines,
    sides = sides,
    widths = widths_of(lines),
    notes = notes,
  }
end

local PADDING, NARROWEST_TEXT = 2, 16

---The characters across a table, if its columns of text are at most so wide.
---@param made plateau.Grid
---@param widest_text? number
---@return number total
---@return number[] widths with their padding
function grid.across(made, widest_text)
  local total = 0
  local widths = list.map(made.widths, function(width, j)
    width = PADDING + (made.sides[j] == "left" and math.min(width, widest_text or width) or width)
    total = total + width
    return width
  end)
  return total, widths
end

---How a table fills a line of so many characters. Text wraps first, and only then does the type shrink.
---@param made plateau.Grid
---@param room number
---@return number[] shares of the line, for each column
---@return number scale of the type, up to 1
function grid.fitted(made, room)
  local total, widths = grid.across(made)
  for widest = math.floor(room), NARROWEST_TEXT, -1 do
    if total > room then
      total, widths = grid.across(made, widest)
    end
  end
  local shares = list.map(widths, function(width)
    return width / total
  end)
  return shares, math.min(1, room / total)
end

---Characters of 9-point type across an upright page and a turned one, with margins of an inch.
grid.UPRIGHT, grid.TURNED = 96, 138

---The most lines of a table that is kept on one page with its notes.
grid.UNBROKEN = 30

---Whether any of the tables needs the pages turned.
---@param grids plateau.Grid[]
---@return boolean
function grid.any_wide(grids)
  return list.filter(grids, function(made)
    return select(2, grid.fitted(made, grid.UPRIGHT)) < 0.9
  end)[1] ~= nil
end

return grid
