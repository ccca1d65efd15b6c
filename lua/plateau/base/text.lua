-- Numbers, sentences and tables as text, the same way in every report.

local list = require "plateau.base.list"

local text = {}

---Columns of the output. The prompt sets it to the terminal's width.
text.width = 100

---True while `text.for_journal` runs a report: figures take a journal's form, and lists should be whole.
text.journal = false

---What `text.table` was given.
---@class plateau.Table
---@field header string[]
---@field rows (string[]|string)[] the string "-" is a rule, and any other a heading; leading spaces indent
---@field align? string "l" or "r" for each column; by default the first is left and the others right
---@field spans? [string, integer][] headings above the header, each with its count of columns; for journals only
---@field title? string
---@field notes? string[]

---@type plateau.Table[]
local gathered = {}

---Users' text on one line, without control characters that could drive a terminal.
---@param value any
---@return string
function text.plain(value)
  return (tostring(value):gsub("[\0-\31\127]", " "):gsub("\xC2[\x80-\x9F]", " "))
end

---@param value string
---@return integer
function text.length(value)
  return utf8.len(value) or #value
end

---@param value string
---@param most integer
---@return string
function text.shorten(value, most)
  if text.length(value) <= most then
    return value
  end
  return value:sub(1, (utf8.len(value) and utf8.offset(value, most) or most) - 1) .. "~"
end

---The same for a label, whose end often tells it from its neighbours, as "Arm: Lev x Sex: Male" does.
---@param value string
---@param most integer
---@return string
function text.abridge(value, most)
  local kept = (most - 1) // 2
  if text.length(value) <= most or kept < 1 or not utf8.len(value) then
    return text.shorten(value, most)
  end
  return text.shorten(value, most - kept) .. value:sub(utf8.offset(value, -kept))
end

---A number with fixed decimals; "." if it is missing, as in Stata.
---@param value number?
---@param decimals integer
---@return string
function text.fixed(value, decimals)
  return (value == nil or value ~= value) and "." or ("%." .. decimals .. "f"):format(value)
end

---A whole number in full, and any other with significant digits (4 by default); "." if it is missing.
---@param value number?
---@param digits? integer
---@return string
function text.number(value, digits)
  if value == nil or value ~= value then
    return "."
  elseif math.abs(value) < 1e15 and (value % 1 == 0 or math.abs(value) >= 10 ^ (digits or 4)) then
    return ("%.0f"):format(value + 0.0)
  end
  return ("%." .. (digits or 4) .. "g"):format(value)
end

---@param p number?
---@param however_small? boolean even in a journal, as suits one test among thousands
---@return string
function text.p_value(p, however_small)
  if not (p and p < 0.001) then
    return text.fixed(p, 3)
  end
  return text.journal and not however_small and "<0.001" or p > 0 and ("%.1e"):format(p) or "<1e-300"
end

---"(0.34, 0.67)", or in a journal "(0.34 to 0.67)".
---@param lower string
---@param upper string
---@return string
function text.limits(lower, upper)
  return (text.journal and "(%s to %s)" or "(%s, %s)"):format(lower, upper)
end

local MOST_DECIMALS = 9

---Enough to give two digits to an interval's width, or to a lone value, and at least two.
---@param size number
---@return integer
local function decimals_for(size)
  local wanted = size > 0 and size < 1 and 1 - math.floor(math.log(size, 10)) or 2
  return math.min(wanted, MOST_DECIMALS)
end

---"0.319 (0.268, 0.374)", or the value alone if it has no interval.
---@param value number?
---@param lower number?
---@param upper number?
---@param decimals? integer 3 by default, but in a journal what the interval's width calls for
---@return string
function text.interval(value, lower, upper, decimals)
  local has_limits = lower and upper and lower == lower
  decimals = decimals or text.journal and decimals_for(has_limits and upper - lower or math.abs(value or 1)) or 3
  local limits = has_limits and " " .. text.limits(text.fixed(lower, decimals), text.fixed(upper, decimals))
  return text.fixed(value, decimals) .. (limits or "")
end

---"1 gene", "20,000 genes".
---@param count integer
---@param noun string
---@param plural? string
---@return string
function text.count(count, noun, plural)
  local digits = ("%d"):format(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return digits .. " " .. (count == 1 and noun or plural or noun .. "s")
end

---"a, b, c and 4 more".
---@param items any[]
---@param most? integer 5 by default
---@param count? integer how many there are, if `items` holds only the first
---@return string
function text.some(items, most, count)
  most, count = math.min(most or 5, #items), count or #items
  local shown = table.concat(list.map(list.first(items, most), text.plain), ", ")
  return count > most and ("%s and %d more"):format(shown, count - most) or shown
end

---A paragraph broken to the output's width.
---@param paragraph string
---@param indent? string put before every line but the first
---@return string
function text.wrap(paragraph, indent)
  local lines, line = {}, nil
  for word in text.plain(paragraph):gmatch "%S+" do
    if line and text.length(line) + 1 + text.length(word) > text.width then
      lines[#lines + 1], line = line, (indent or "") .. word
    else
      line = line and line .. " " .. word or word
    end
  end
  lines[#lines + 1] = line
  return table.concat(lines, "\n")
end

---A paragraph for each warning.
---@param warnings string[]
---@return string[]
function text.warnings(warnings)
  return list.map(warnings, function(warning)
    return text.wrap("Warning: " .. warning, "  ")
  end)
end

local NARROWEST_TEXT = 24

---Shrinks the widest left-aligned column until the table fits the output.
---@param widths integer[]
---@param left table<integer, boolean>
local function fit_widths(widths, left)
  local total = 2 * (#widths - 1)
  for _, width in ipairs(widths) do
    total = total + width
  end
  for _ = 1, total - text.width do
    local widest
    for j, width in ipairs(widths) do
      widest = left[j] and width > (widths[widest] or NARROWEST_TEXT) and j or widest
    end
    if not widest then
      return
    end
    widths[widest] = widths[widest] - 1
  end
end

---An aligned table. A row that is the string "-" is a rule, and any other string a heading across the table.
---@param header string[]
---@param rows (string[]|string)[]
---@param align? string "l" or "r" for each column; by default the first is left and the others right
---@param spans? [string, integer][] see plateau.Table
---@return string
function text.table(header, rows, align, spans)
  if text.journal then
    gathered[#gathered + 1] = { header = header, rows = rows, align = align, spans = spans }
    return "\0" .. #gathered
  end
  local all = list.concat({ header, "-" }, rows)
  local widths, left = {}, {}
  for j = 1, #header do
    left[j], widths[j] = (align or "l"):sub(j, j) == "l", 0
    for _, row in ipairs(all) do
      widths[j] = math.max(widths[j], type(row) == "table" and text.length(text.plain(row[j] or "")) or 0)
    end
  end
  fit_widths(widths, left)
  local lines = list.map(all, function(row)
    if type(row) == "string" and row ~= "-" then
      return text.plain(row)
    end
    local cells = list.map(widths, function(width, j)
      local cell = row == "-" and ("-"):rep(width) or text.abridge(text.plain(row[j] or ""), width)
      local padding = (" "):rep(width - text.length(cell))
      return left[j] and cell .. padding or padding .. cell
    end)
    return (table.concat(cells, row == "-" and "--" or "  "):gsub(" +$", ""))
  end)
  return table.concat(lines, "\n")
end

---Runs a report for a journal. No line is wrapped, and a table is a line of its own: a zero byte and its position.
---@param report fun(...): string
---@param ... any its arguments
---@return string
---@return plateau.Table[]
function text.for_journal(report, ...)
  local width, tables = text.width, {}
  local _restored <close> = setmetatable({}, {
    __close = function()
      text.width, text.journal, gathered = width, false, {}
    end,
  })
  text.width, text.journal, gathered = math.maxinteger // 2, true, tables
  return report(...), tables
end

return text
