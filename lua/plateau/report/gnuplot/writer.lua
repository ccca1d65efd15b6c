-- A gnuplot script as it is written: its lines, its data, and users' text in safe quotes.

local list = require "plateau.base.list"
local styles = require "plateau.report.gnuplot.styles"
local text = require "plateau.base.text"

local LONGEST_TEXT = 200
local LONGEST_LINE = 500 -- gnuplot 6.0.5 cuts a line at 1,023 bytes and runs the rest, but it joins continued ones

---@class plateau.ScriptWriter: plateau.Medium
---@field lines string[]
---@field blocks integer
---@field digit number the width of a digit, in inches
---@field line number the height of a line of text
local Writer = { LONGEST_NAME = 32 }
Writer.__index = Writer

---Gnuplot's SVG does not escape markup everywhere, so these private-use characters stand in for it until it is done.
Writer.STAND_INS = { ["&"] = "\u{E000}", ["<"] = "\u{E001}", [">"] = "\u{E002}", ['"'] = "\u{E003}" }

---@param medium plateau.Medium
---@return plateau.ScriptWriter
function Writer.new(medium)
  local em = medium.font_size / 72
  return setmetatable({
    format = medium.format,
    greyscale = medium.greyscale,
    font_size = medium.font_size,
    digit = 0.65 * em,
    line = (medium.format == "svg" and 1.5 or 1.3) * em,
    lines = { "set encoding utf8" },
    blocks = 0,
  }, Writer)
end

---@param format string
---@param ... any
function Writer:add(format, ...)
  local command = format:format(...)
  for first = 1, #command, LONGEST_LINE do
    local last = first + LONGEST_LINE - 1
    self.lines[#self.lines + 1] = command:sub(first, last) .. (last < #command and "\\" or "")
  end
end

---Single quotes keep backticks, macros and backslashes as text.
---@param value string
---@param most? integer
---@return string
function Writer:quote(value, most)
  value = text.plain(value)
  value = (utf8.len(value) and value or value:gsub("[\128-\255]", "?")):gsub("\xEF\xBF[\xBE\xBF]", "?")
  value = text.abridge(value, most or LONGEST_TEXT)
  if self.format == "svg" then
    value = value:gsub('[&<>"]', Writer.STAND_INS)
  end
  -- Gnuplot misreads a doubled quote at the start or beside another, so apostrophes get strings of their own.
  return "'" .. value:gsub("'+", [['."%0".']]) .. "'"
end

---Several lines as one string.
---@param lines string[]
---@return string
function Writer:quote_lines(lines)
  local quoted = list.map(lines, function(line)
    return self:quote(line)
  end)
  return lines[1] and table.concat(quoted, '."\\n".') or "''"
end

---About how many digits wide a name is drawn.
---@param name string
---@param most? integer the characters that are drawn
---@return number
function Writer:width(name, most)
  name = text.abridge(name, most or Writer.LONGEST_NAME)
  local function count(pattern)
    return self.format == "text" and 0 or select(2, name:gsub(pattern, ""))
  end
  local east_asian = count "[\xE3-\xED]"
  return text.length(name)
    + 0.2 * count "%u"
    + 0.45 * count "[=+<>#%%@&~mwMW]"
    + 0.8 * east_asian
    - 0.3 * count "[ .,:ijl()tfr]"
end

---Breaks a text between its words into lines of at most so many digits' width.
---@param sentence string?
---@param room number
---@return string[]
function Writer:wrap(sentence, room)
  local lines = {}
  for word in text.shorten(text.plain(sentence or ""), LONGEST_TEXT):gmatch "%S+" do
    local longer = lines[1] and lines[#lines] .. " " .. word
    if longer and self:width(longer, LONGEST_TEXT) <= room then
      lines[#lines] = longer
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

---@param value number?
---@return string
function Writer.number(value)
  return value and math.abs(value) < math.huge and ("%.9g"):format(value) or "NaN"
end

---@param series plateau.Series
---@return string name
function Writer:data(series)
  self.blocks = self.blocks + 1
  self:add("$d%d << END", self.blocks)
  local cells, count = {}, 0
  for k, name in ipairs(styles.COLUMNS) do
    count = series[name] and k or count
  end
  for i = 1, #series.x do
    for k = 1, count do
      local values = series[styles.COLUMNS[k]]
      cells[k] = Writer.number(values and values[i])
    end
    self.lines[#self.lines + 1] = table.concat(cells, " ")
  end
  self:add "END"
  return "$d" .. self.blocks
end

---@param all plateau.Series[]
---@param labelled boolean
function Writer:plot(all, labelled)
  local clauses = { "NaN notitle" }
  for _, series in ipairs(styles.stacked(self, all)) do
    local layers = styles.layers(self, series)
    local data = #series.x > 0 and layers[1] and self:data(series)
    for k, layer in ipairs(data and layers or {}) do
      local label = labelled and k == #layers and series.label
      local title = label and "title " .. self:quote(label, 2 * Writer.LONGEST_NAME) or "notitle"
      clauses[#clauses + 1] = ("%s using %s %s %s"):format(data, layer, styles.look(self, series, layer), title)
    end
  end
  self:add("plot %s", table.concat(clauses, ", "))
end

return Writer
