-- Turns the description of a figure into gnuplot commands. Every picture gets its look here.

local axes = require "plateau.report.gnuplot.axes"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.report.text"

local script = {}

---The palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness, without its yellow.
local COLOURS = { "0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "000000" }
local GREY = "A8A8A8"
local SYMBOLS = { 7, 5, 9, 13, 11, 6, 4, 8 }
local DASHES = { "solid", "(8,4)", "(2,3)", "(8,3,2,3)", "(14,4)", "(4,4)" }
local LETTERS = "*o+x#@%&"
local LONGEST_TEXT, LONGEST_NAME = 90, 32

---Gnuplot's SVG does not escape markup everywhere, so these private-use characters stand in for it until it is done.
script.STAND_INS = { ["&"] = "\u{E000}", ["<"] = "\u{E001}", [">"] = "\u{E002}", ['"'] = "\u{E003}" }

---@class plateau.ScriptWriter
---@field format string
---@field lines string[]
---@field blocks integer
local Writer = {}
Writer.__index = Writer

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
    value = value:gsub('[&<>"]', script.STAND_INS)
  end
  -- Gnuplot would take a doubled quote at the very start for an empty string.
  return "'" .. value:gsub("^'", " '"):gsub("'", "''") .. "'"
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
  local y, low, high = series.y or {}, series.low or {}, series.high or {}
  for i, x in ipairs(series.x) do
    self:add("%s %s %s %s", number(x), number(y[i]), number(low[i]), number(high[i]))
  end
  self:add "END"
  return "$d" .. self.blocks
end

---How each style is drawn: in a picture, and in text if at all.
local STYLES = {
  line = { "1:2 with lines", "1:2 with lines" },
  points = { "1:2 with points", "1:2 with points" },
  joined = { "1:2 with linespoints", "1:2 with linespoints" },
  band = { "1:3:4 with filledcurves fillstyle transparent solid 0.15 noborder" },
  spikes = { "1:2 with impulses", "1:2 with impulses" },
  x_interval = { "1:2:3:4 with xerrorbars", "1:2:3:4 with xerrorbars" },
  y_interval = { "1:2:3:4 with yerrorbars" },
  marks = { "1:2 with points" },
  box = {
    "3:1:3:4:($1-0.28):($1+0.28) with boxxyerror fillstyle transparent solid 0.25",
    "3:1:3:4:($1-0.28):($1+0.28) with boxxyerror",
  },
}

---@param series plateau.Series
---@return string
function Writer:look(series)
  local style, group = series.style, series.group
  local has_symbols = style == "points" or style == "joined" or style:find "interval"
  if self.format == "text" then
    local at = group and (group - 1) % #LETTERS + 1
    local letter = has_symbols and (" pointtype '%s'"):format(at and LETTERS:sub(at, at) or ".") or ""
    return ("linetype %d"):format((style == "joined" or not group) and 0 or group) .. letter
  elseif style == "band" then
    return "linecolor " .. colour(group)
  end
  local dashes = series.dashed and DASHES[2]
    or series.dashed == nil and (style == "line" or style == "joined") and in_turn(DASHES, group or 1)
    or "solid"
  local look = ("linecolor %s linewidth %s dashtype %s"):format(colour(group), series.thin and 0.9 or 1.7, dashes)
  if style == "marks" then
    return look .. " pointtype 1 pointsize 0.55"
  end
  return has_symbols
      and ("%s pointtype %d pointsize %s"):format(look, in_turn(SYMBOLS, group or 1), series.thin and 0.4 or 0.75)
    or look
end

---@param all plateau.Series[]
---@param labelled boolean
function Writer:plot(all, labelled)
  local clauses = { "NaN notitle" }
  for _, series in ipairs(all) do
    local style = STYLES[series.style][self.format == "text" and 2 or 1]
    if style and #series.x > 0 then
      local title = labelled and series.label and "title " .. self:quote(series.label, 2 * LONGEST_NAME) or "notitle"
      clauses[#clauses + 1] = ("%s using %s %s %s"):format(self:data(series), style, self:look(series), title)
    end
  end
  self:add("plot %s", table.concat(clauses, ", "))
end

---@param panel plateau.Panel
---@param name "x"|"y"
---@return integer longest tick label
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
    longest = math.max(longest, math.min(text.length(tick[2]), LONGEST_NAME))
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
    widest = math.max(widest, math.min(text.length(row.label), LONGEST_NAME))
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
    widest = math.max(widest, math.min(text.length(entry.text), LONGEST_NAME))
  end
  return widest
end

---@param panel plateau.Panel
function Writer:annotate(panel)
  local dotted = self.format == "text" and "linetype 0" or "linecolor rgb '#555555' linewidth 1 dashtype (2,3)"
  for _, rule in ipairs(panel.rules or {}) do
    local line = rule.x and "first %s, graph 0 to first %s, graph 1" or "graph 0, first %s to graph 1, first %s"
    self:add("set arrow from " .. line .. " nohead back %s", number(rule.x or rule.y), number(rule.x or rule.y), dotted)
  end
  if panel.remark then
    self:add("set label %s at graph 0, 0 left offset 2, 1 front", self:quote(panel.remark))
  end
end

---@param panel plateau.Panel
---@param labelled boolean whether it has its own legend
---@param height number in inches
function Writer:panel(panel, labelled, height)
  self:add "unset label; unset arrow; unset logscale; set xtics autofreq; set ytics autofreq; set format '%g'"
  self:add "set border 3 linewidth 1; set errorbars small; set clip two"
  self:add("set title %s font ':Bold'", self:quote(panel.title or ""))
  self:axis(panel, "x")
  local left, bottom, right = self:axis(panel, "y") + (panel.y.label and 4.5 or 2.5), 3.6, 2.5
  if panel.below then
    local lines, width = self:table_below(panel.below)
    bottom, left = lines, math.max(left, width)
  end
  right = right + self:column_beside(panel, height)
  self:annotate(panel)
  local top = panel.title and 2.4 or 1
  if self.format == "text" then
    self:add("set ylabel ''; set label %s at graph 0, 1 left offset 0, 1 front", self:quote(panel.y.label or ""))
    self:add "set title offset 0, 1"
    left, bottom, right, top = math.ceil(left), math.ceil(bottom), math.ceil(right), panel.title and 3 or 2
  end
  self:add("set margins %s, %s, %s, %s", left, right, bottom, top)
  self:add("set key inside %s vertical Left reverse samplen 2.5 spacing 1.1", axes.emptiest_corner(panel))
  self:plot(panel.series, labelled)
end

---The first series with each label, emptied of its data.
---@param figure plateau.Figure
---@return plateau.Series[]
local function legend_entries(figure)
  local entries, seen = {}, {}
  for _, panel in ipairs(figure.shared_legend and figure.panels or {}) do
    for _, series in ipairs(panel.series) do
      if series.label and not seen[series.label] then
        seen[series.label] = true
        entries[#entries + 1] = setmetatable({ x = { -1 }, y = { -1 } }, { __index = series })
      end
    end
  end
  table.sort(entries, function(a, b)
    return (a.group or math.huge) < (b.group or math.huge)
  end)
  return entries
end

---@param format string
---@param width number inches
---@param height number
---@param dpi number
---@return string
local function terminal(format, width, height, dpi)
  if format == "png" then
    local scale = dpi / 96
    return ("pngcairo size %.0f, %.0f font 'DejaVu Sans,9' fontscale %g linewidth %g pointscale %g dashlength 1.8"):format(
      width * dpi,
      height * dpi,
      scale,
      scale,
      scale
    )
  elseif format == "pdf" then
    return ("pdfcairo size %gin, %gin font 'DejaVu Sans,9' fontscale 0.75 linewidth 0.9 pointscale 0.75 dashlength 1.8"):format(
      width,
      height
    )
  end
  return ("svg size %.0f, %.0f dynamic font 'DejaVu Sans,9' fontscale 1.333 background '#ffffff'"):format(
    width * 96,
    height * 96
  )
end

---In a terminal the panels follow one another. One with named rows, at -1, -2 and so on, gets a line for each.
---@param figure plateau.Figure
function Writer:stack(figure)
  self:add(figure.title and "set print '-'; print %s" or "", self:quote(figure.title or ""))
  for _, panel in ipairs(figure.panels) do
    if panel.y.ticks then
      panel = options.merge(panel, { y = options.merge(panel.y, { min = -#panel.y.ticks - 1, max = 0 }) })
    end
    local lines = panel.y.ticks and #panel.y.ticks + (panel.title and 9 or 8)
      or 24 + (panel.below and #panel.below.rows + 1 or 0)
    self:add("set terminal dumb size %d, %d mono nofeed noenhanced", math.max(40, math.min(text.width, 120) - 1), lines)
    self:panel(panel, true, 0.9 + 0.14 * (lines - 8))
  end
end

---@param figure plateau.Figure
---@param settings table
function Writer:arrange(figure, settings)
  local columns, entries = math.min(figure.columns or #figure.panels, #figure.panels), legend_entries(figure)
  local width = settings.width or columns * (figure.width or 5)
  local across = math.max(1, math.floor(width / 2.2))
  local heading, strip = figure.title and 0.3 or 0, #entries > 0 and 0.15 + 0.19 * math.ceil(#entries / across) or 0
  local heights, natural = {}, heading + strip
  for k, panel in ipairs(figure.panels) do
    local row = (k - 1) // columns + 1
    local before = heights[row] or 0
    heights[row] = math.max(before, panel.height or figure.height or 3.6)
    natural = natural + heights[row] - before
  end
  local height, top = settings.height or natural, 1 - heading / natural
  self:add("set terminal %s noenhanced", terminal(settings.format, width, height, settings.dpi))
  self:add("set multiplot title %s font ':Bold,10'", self:quote(figure.title or ""))
  for k, panel in ipairs(figure.panels) do
    local share, column = heights[(k - 1) // columns + 1] / natural, (k - 1) % columns
    top = column == 0 and top - share or top
    self:add("set size %g, %g; set origin %g, %g", 1 / columns, share, column / columns, top)
    self:panel(panel, not figure.shared_legend, share * height)
  end
  if #entries > 0 then
    self:add "unset label; unset arrow; unset logscale; unset border; unset tics"
    self:add "unset title; unset xlabel; unset ylabel"
    self:add(
      "set size 1, %g; set origin 0, 0; set margins 0, 0, 0, 0; set xrange [0:1]; set yrange [0:1]",
      strip / natural
    )
    self:add("set key inside center center horizontal maxcols %d samplen 4", across)
    self:plot(entries, true)
  end
  self:add "unset multiplot"
end

---@param figure plateau.Figure
---@param settings { format: string, width: number?, height: number?, dpi: number } the size is the whole figure's
---@return string
function script.write(figure, settings)
  local writer = setmetatable({ format = settings.format, lines = { "set encoding utf8" }, blocks = 0 }, Writer)
  if settings.format == "text" then
    writer:stack(figure)
  else
    writer:arrange(figure, settings)
  end
  return table.concat(writer.lines, "\n") .. "\n"
end

return script
