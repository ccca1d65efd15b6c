-- Gnuplot commands for one panel. Every picture gets its look here, and users' text its quotes.

local axes = require "plateau.report.gnuplot.axes"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---The palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness, without its yellow.
local COLOURS = { "0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "000000" }
local GREY = "A8A8A8"
local SYMBOLS = { 7, 5, 9, 13, 11, 6, 4, 8 }
local DASHES = { "solid", "(8,4)", "(2,3)", "(8,3,2,3)", "(14,4)", "(4,4)" }
local LETTERS = "*o+x#@%&"
local COLUMNS = { "x", "y", "low", "high", "least", "most" }
local LONGEST_TEXT, LONGEST_NAME = 90, 32

---@class plateau.ScriptWriter
---@field format string
---@field lines string[]
---@field blocks integer
local Writer = {}
Writer.__index = Writer

---Gnuplot's SVG does not escape markup everywhere, so these private-use characters stand in for it until it is done.
Writer.STAND_INS = { ["&"] = "\u{E000}", ["<"] = "\u{E001}", [">"] = "\u{E002}", ['"'] = "\u{E003}" }

---@param format string png, svg, pdf or text
---@return plateau.ScriptWriter
function Writer.new(format)
  return setmetatable({ format = format, lines = { "set encoding utf8" }, blocks = 0 }, Writer)
end

---@param format string
---@param ... any
function Writer:add(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

---Single quotes keep backticks, macros and backslashes as text.
---@param value string
---@param most? integer
---@return string
function Writer:quote(value, most)
  value = text.plain(value)
  value = (utf8.len(value) and value or value:gsub("[\128-\255]", "?")):gsub("\xEF\xBF[\xBE\xBF]", "?")
  value = text.shorten(value, most or LONGEST_TEXT)
  if self.format == "svg" then
    value = value:gsub('[&<>"]', Writer.STAND_INS)
  end
  -- Gnuplot misreads a doubled quote at the start or beside another, so apostrophes get strings of their own.
  return "'" .. value:gsub("'+", [['."%0".']]) .. "'"
end

---About how many digits wide a name is drawn.
---@param name string
---@return number
function Writer:width(name)
  name = text.shorten(name, LONGEST_NAME)
  local function count(pattern)
    return self.format == "text" and 0 or select(2, name:gsub(pattern, ""))
  end
  local east_asian = count "[\xE3-\xED]"
  return text.length(name)
    + 0.2 * count "%u"
    + 0.45 * count "[=+<>#%%@&~mwMW]"
    + 0.8 * east_asian
    - 0.3 * count "[ .,:ijl]"
end

---@param value number?
---@return string
local function number(value)
  return value and math.abs(value) < math.huge and ("%.9g"):format(value) or "NaN"
end

---@generic T
---@param choices T[]
---@param group integer
---@return T
local function in_turn(choices, group)
  return choices[(group - 1) % #choices + 1]
end

---@param group integer?
---@return string
local function colour(group)
  return "rgb '#" .. (group and in_turn(COLOURS, group) or GREY) .. "'"
end

---@param series plateau.Series
---@return string name
function Writer:data(series)
  self.blocks = self.blocks + 1
  self:add("$d%d << END", self.blocks)
  for i = 1, #series.x do
    local cells = list.map(COLUMNS, function(name)
      return number(series[name] and series[name][i])
    end)
    self:add("%s", table.concat(cells, " "))
  end
  self:add "END"
  return "$d" .. self.blocks
end

---How each style is drawn, in one or more layers, from the numbered COLUMNS.
local STYLES = {
  line = { "1:2 with lines" },
  rule = { "1:2 with lines" },
  points = { "1:2 with points" },
  joined = { "1:2 with linespoints" },
  band = { "1:3:4 with filledcurves fillstyle transparent solid 0.15 noborder" },
  spikes = { "1:2 with impulses" },
  x_interval = { "3:2:($4-$3):(0) with vectors nohead", "1:2 with points" },
  y_interval = { "1:3:(0):($4-$3) with vectors nohead" },
  marks = { "1:2 with points" },
  bars = { "1:2 with boxes fillstyle solid 0.5" },
  tiles = { "1:2:3 with image" },
  box = {
    "1:2:3:4:($2-0.28):($2+0.28) with boxxyerror fillstyle transparent solid 0.2 border",
    "1:($2-0.28):(0):(0.56) with vectors nohead",
    "5:2:($3-$5):(0) with vectors nohead",
    "4:2:($6-$4):(0) with vectors nohead",
  },
}

---What differs in a terminal, where shading and small marks would only hide the lines.
local TEXT_STYLES = {
  band = {},
  y_interval = {},
  marks = {},
  bars = { "1:2 with boxes" },
  tiles = {},
  box = {
    "5:2:($6-$5):(0) with vectors nohead",
    "3:2 with points pointtype '['",
    "4:2 with points pointtype ']'",
    "1:2 with points",
  },
}

---@param series plateau.Series
---@param layer string
---@return string
function Writer:look(series, layer)
  local style, group = series.style, series.group
  local has_symbols = layer:find "points$"
  if self.format == "text" then
    local at = group and (group - 1) % #LETTERS + 1
    local letter = has_symbols and (" pointtype '%s'"):format(at and LETTERS:sub(at, at) or ".") or ""
    return ("linetype %d"):format((style == "joined" or not group) and 0 or group) .. letter
  elseif style == "tiles" then
    return ""
  elseif style == "band" or style == "bars" then
    return "linecolor " .. colour(group)
  elseif style == "rule" then
    return "linecolor rgb '#555555' linewidth 1 dashtype (2,3)"
  elseif layer:find "boxxyerror" then
    return ("fillcolor %s linewidth 1.3"):format(colour(group))
  end
  local own_dashes = series.dashed == nil and (style == "line" or style == "joined") and in_turn(DASHES, group or 1)
  local width = series.thin and 0.9 or style == "box" and 1.3 or 1.7
  local look = ("linecolor %s linewidth %s dashtype %s"):format(
    colour(group),
    width,
    series.dashed and DASHES[2] or own_dashes or "solid"
  )
  if style == "marks" then
    return look .. " pointtype 1 pointsize 0.8"
  elseif has_symbols then
    return ("%s pointtype %d pointsize %s"):format(look, in_turn(SYMBOLS, group or 1), series.thin and 0.4 or 0.75)
  end
  return look
end

---@param all plateau.Series[]
---@param labelled boolean
function Writer:plot(all, labelled)
  local clauses = { "NaN notitle" }
  for _, series in ipairs(all) do
    local layers = self.format == "text" and TEXT_STYLES[series.style] or STYLES[series.style]
    local data = #series.x > 0 and layers[1] and self:data(series)
    for k, layer in ipairs(data and layers or {}) do
      local label = labelled and k == #layers and series.label
      local title = label and "title " .. self:quote(label, 2 * LONGEST_NAME) or "notitle"
      clauses[#clauses + 1] = ("%s using %s %s %s"):format(data, layer, self:look(series, layer), title)
    end
  end
  self:add("plot %s", table.concat(clauses, ", "))
end

---@param panel plateau.Panel
---@param name "x"|"y"
---@return number longest tick label
function Writer:axis(panel, name)
  local axis, low, high = panel[name], axes.range(panel, name)
  self:add("set %srange [%s:%s]", name, number(low), number(high))
  self:add(axis.log and "set logscale %s; unset m%stics" or "", name, name)
  self:add("set %slabel %s", name, self:quote(axis.label or ""))
  self:add("set %stics out nomirror scale %s", name, self.format == "text" and 0 or 0.6)
  local ticks, longest = axis.ticks or axis.log and axes.log_ticks(low, high), 0
  if not ticks then
    if axis.log then
      return 6
    end
    local step, largest = axes.step(math.abs(high - low)), math.max(math.abs(low), math.abs(high))
    local decimals = math.max(0, -math.floor(math.log(step, 10) + 1e-9))
    local format = (decimals > 5 or largest >= 1e7) and "%g" or "%." .. decimals .. "f"
    self:add("set %stics %s format '%s'", name, number(step), format)
    return #format:format(-largest)
  end
  local marks = list.map(ticks, function(tick)
    longest = math.max(longest, self:width(tick[2]))
    -- A tick's label is read as a format.
    return self:quote(tick[2], LONGEST_NAME):gsub("%%", "%%%%") .. " " .. number(tick[1])
  end)
  self:add(#marks > 0 and "set %stics (%s)" or "unset %stics", name, table.concat(marks, ", "))
  return longest
end

---Writes the table under the axis, and returns the lines and the left margin that it needs.
---@param below table
---@return number
---@return number
function Writer:table_below(below)
  local top, step, widest = self.format == "text" and 3 or 4.2, self.format == "text" and 1 or 1.1, 0
  self:add("set label %s at graph 0, 0 left offset -1, %s", self:quote(below.title), -top)
  for k, row in ipairs(below.rows) do
    local look = self.format == "text" and "" or "textcolor " .. colour(row.group or #COLOURS)
    self:add(
      "set label %s at graph 0, 0 right offset -3, %s %s",
      self:quote(row.label, LONGEST_NAME),
      -top - k * step,
      look
    )
    for j, cell in ipairs(row.cells) do
      self:add(
        "set label %s at first %s, graph 0 center offset 0, %s",
        self:quote(cell),
        number(below.x[j]),
        -top - k * step
      )
    end
    widest = math.max(widest, self:width(row.label))
  end
  return top + #below.rows * step + 1, widest + 5
end

---Writes the text right of the panel, and returns the margin that it needs.
---@param panel plateau.Panel
---@param height number of the panel, in inches
---@return number
function Writer:column_beside(panel, height)
  local entries, widest, low, high = list.concat(panel.right or {}), 0, axes.range(panel, "y")
  table.sort(entries, function(a, b)
    return a.y < b.y or a.y == b.y and a.text < b.text
  end)
  local wanted = list.map(entries, function(entry)
    return (entry.y - low) / (high - low)
  end)
  for k, place in ipairs(axes.spread(wanted, 0.14 / math.max(0.5, height - 0.9))) do
    local entry = entries[k]
    local look = self.format ~= "text" and entry.group and "textcolor " .. colour(entry.group) or ""
    self:add(
      "set label %s at graph 1, %s left offset 1, 0 font ',8' %s",
      self:quote(entry.text, LONGEST_NAME),
      number(place),
      look
    )
    widest = math.max(widest, self:width(entry.text))
  end
  return widest
end

---@param labels plateau.PointLabel[]
function Writer:labels(labels)
  for _, label in ipairs(labels) do
    self:add(
      "set label %s at first %s, %s %s font ',7' front %s",
      self:quote(label.text, LONGEST_NAME),
      number(label.x),
      number(label.y),
      label.left and "right offset -0.7, 0" or "left offset 0.7, 0",
      self.format ~= "text" and label.group and "textcolor " .. colour(label.group) or ""
    )
  end
end

---@param panel plateau.Panel
---@return plateau.Series[]
local function rules_of(panel)
  local across, up = { axes.range(panel, "x") }, { axes.range(panel, "y") }
  return list.map(panel.rules or {}, function(rule)
    return { style = "rule", x = rule.x and { rule.x, rule.x } or across, y = rule.y and { rule.y, rule.y } or up }
  end)
end

---@param panel plateau.Panel
---@param labelled boolean whether it has its own legend
---@param height number in inches
function Writer:panel(panel, labelled, height)
  self:add "unset label; unset logscale; set xtics autofreq; set ytics autofreq; set format '%%g'"
  self:add "set border 3 linewidth 1; set clip two"
  self:add "set palette defined (0 '#0072B2', 1 '#FFFFFF', 2 '#D55E00'); set cbrange [-2.5:2.5]; unset colorbox"
  self:add("set title %s font ':Bold'", self:quote(panel.title or ""))
  self:axis(panel, "x")
  local left, bottom, right = self:axis(panel, "y") + (panel.y.label and 4.5 or 2.5), 3.6, 2.5
  if panel.below then
    local lines, width = self:table_below(panel.below)
    bottom, left = lines, math.max(left, width)
  end
  right = right + self:column_beside(panel, height)
  self:labels(panel.labels or {})

  local top = panel.title and 2.4 or 1
  if self.format == "text" then
    self:add("set ylabel ''; set label %s at graph 0, 1 left offset 0, 1 front", self:quote(panel.y.label or ""))
    self:add "set title offset 0, 1"
    left, bottom, right, top = math.ceil(left), math.ceil(bottom), math.ceil(right), panel.title and 3 or 2
  end
  self:add("set margins %s, %s, %s, %s", left, right, bottom, top)
  local key = "set key inside %s vertical Left reverse samplen 2.5 spacing 1.1 title %s"
  self:add(key, axes.emptiest_corner(panel), self:quote(panel.remark or ""))
  self:plot(list.concat(rules_of(panel), panel.series), labelled)
end

return Writer
