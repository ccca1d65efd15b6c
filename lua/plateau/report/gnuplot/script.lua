-- A whole figure as a gnuplot script: the terminal, the panels' places and the shared legend.

local Writer = require "plateau.report.gnuplot.writer"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local panels = require "plateau.report.gnuplot.panel"
local text = require "plateau.base.text"

local script = {}

local FONT = 9 -- points
local WIDTH, HEIGHT = 5, 3.6 -- of a panel, in inches
local ROW_GAP = 0.8 -- lines between rows of panels
local NARROW, NARROWEST = 4, 2.2 -- below these widths a panel gets smaller type, and then fewer neighbours

---The first series with each label, emptied of its data.
---@param figure plateau.Figure
---@return plateau.Series[]
local function legend_entries(figure)
  local entries, seen = {}, {}
  for _, panel in ipairs(figure.shared_legend and figure.panels or {}) do
    for _, series in ipairs(panel.legend ~= "off" and panel.series or {}) do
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

---@param writer plateau.ScriptWriter
---@param width number inches
---@param height number
---@param dpi number
---@return string
local function terminal(writer, width, height, dpi)
  local font = ("font 'DejaVu Sans,%g'"):format(writer.font_size)
  if writer.format == "png" then
    local scale = dpi / 96
    local form = "pngcairo size %.0f, %.0f %s fontscale %g linewidth %g pointscale %g dashlength 1.8"
    return form:format(width * dpi, height * dpi, font, scale, scale, scale)
  elseif writer.format == "svg" then
    return ("svg size %.0f, %.0f dynamic %s fontscale 1.333 background '#ffffff'"):format(width * 96, height * 96, font)
  end
  local scales = "fontscale 0.75 linewidth 1.4 pointscale 0.75 dashlength 1.3"
  return ("%scairo %s %s size %gin, %gin"):format(writer.format, font, scales, width, height)
end

---In a terminal the panels follow one another. One with named rows, at -1, -2 and so on, gets a line for each.
---@param figure plateau.Figure
---@return plateau.ScriptWriter
local function stack(figure)
  local writer, columns = Writer.new { format = "text", font_size = FONT }, math.max(40, math.min(text.width, 120) - 1)
  writer:add(figure.title and "set print '-'; print %s" or "", writer:quote(figure.title or ""))
  for _, panel in ipairs(figure.panels) do
    local named = not panel.y.fixed and panel.y.ticks
    if named then
      panel = options.merge(panel, { y = options.merge(panel.y, { min = -#named - 1, max = 0 }) })
    end
    local lines = named and #named + (panel.title and 9 or 8) or 24 + (panel.below and #panel.below.rows + 1 or 0)
    local layout = panels.lay_out(writer, panel, true, columns, lines)
    writer:add("set terminal dumb size %d, %d mono nofeed noenhanced", columns, lines + math.ceil(layout.extra))
    panels.write(writer, layout)
  end
  return writer
end

---Gives two neighbours the same top and bottom, unless only one has a table below it.
---@param a plateau.Layout
---@param b plateau.Layout
local function level(a, b)
  if (a.panel.below == nil) == (b.panel.below == nil) then
    a.bottom, a.top = math.max(a.bottom, b.bottom), math.max(a.top, b.top)
    b.bottom, b.top = a.bottom, a.top
  end
end

---The columns' widths. They are equal, but for the first column's stub.
---@param writer plateau.ScriptWriter
---@param figure plateau.Figure
---@param columns integer
---@param width number of the figure
---@return number[]
local function column_widths(writer, figure, columns, width)
  local first = figure.panels[1]
  local stub = first.stub and columns > 1 and panels.lay_out(writer, first, false, width / writer.digit, 10).left or 0
  stub = math.min(stub * writer.digit, 0.45 * width)
  return list.map(list.range(columns), function(column)
    return (width - stub) / columns + (column == 1 and stub or 0)
  end)
end

---Lays out each panel. One that is narrower than its grapher meant is lower too, unless it has a line for each row.
---@param writer plateau.ScriptWriter
---@param figure plateau.Figure
---@param widths number[] of the columns
---@param stretch number of the heights
---@return plateau.Layout[] layouts
---@return number[] heights of the rows of panels
local function lay_out(writer, figure, widths, stretch)
  local layouts, heights, columns = {}, {}, #widths
  local scale = math.max(0.72, math.min(1, widths[1] / (figure.width or WIDTH)))
  for k, panel in ipairs(figure.panels) do
    local row, height = (k - 1) // columns + 1, stretch * (panel.height or scale * (figure.height or HEIGHT))
    local column = (k - 1) % columns + 1
    local width = widths[column]
    panel = panel.stub and column > 1 and options.merge(panel, { stub = { title = "", rows = {} } }) or panel
    layouts[k] = panels.lay_out(writer, panel, not figure.shared_legend, width / writer.digit, height / writer.line)
    local gap = row * columns < #figure.panels and ROW_GAP or 0
    layouts[k].bottom, layouts[k].extra = layouts[k].bottom + gap, layouts[k].extra + gap
    heights[row] = math.max(heights[row] or 0, height + layouts[k].extra * writer.line)
    for neighbour = (row - 1) * columns + 1, k - 1 do
      level(layouts[neighbour], layouts[k])
    end
  end
  return layouts, heights
end

---@param numbers number[]
---@return number
local function sum(numbers)
  local total = 0
  for _, value in ipairs(numbers) do
    total = total + value
  end
  return total
end

---@param writer plateau.ScriptWriter
---@param entries plateau.Series[]
---@param across integer
---@param share number of the figure's height
local function write_shared_legend(writer, entries, across, share)
  writer:add "unset label; unset logscale; unset border; unset tics"
  writer:add "unset title; unset xlabel; unset ylabel"
  writer:add("set size 1, %g; set origin 0, 0; set margins 0, 0, 0, 0; set xrange [0:1]; set yrange [0:1]", share)
  writer:add("set key inside center center horizontal Left reverse maxrows auto maxcols %d samplen 4 width 1", across)
  writer:plot(entries, true)
end

---@param figure plateau.Figure
---@param settings table
---@return plateau.ScriptWriter
local function arrange(figure, settings)
  local columns, entries = math.min(figure.columns or #figure.panels, #figure.panels), legend_entries(figure)
  local width = settings.width or columns * (figure.width or WIDTH)
  columns = settings.columns and columns or math.max(1, math.min(columns, math.floor(width / NARROWEST)))
  local font_size = settings.font_size or width / columns < NARROW and FONT - 1 or FONT
  local writer = Writer.new { format = settings.format, greyscale = settings.greyscale, font_size = font_size }
  local title, widest = writer:wrap(figure.title, 0.8 * width / writer.digit), 0
  for _, entry in ipairs(entries) do
    widest = math.max(widest, writer:width(entry.label --[[@as string]], 2 * Writer.LONGEST_NAME))
  end
  local across = math.max(1, math.floor(width / writer.digit / (1.1 * widest + 9)))
  local heading = title[1] and (0.7 + 1.15 * #title) * writer.line or 0
  local strip = entries[1] and (0.9 + 1.15 * math.ceil(#entries / across)) * writer.line or 0
  local widths = column_widths(writer, figure, columns, width)
  local layouts, heights = lay_out(writer, figure, widths, 1)
  local height = settings.height or heading + strip + sum(heights)
  local room = math.max(0.5, height - heading - strip)
  if settings.height then
    layouts, heights = lay_out(writer, figure, widths, room / sum(heights))
  end

  local dpi = settings.pixels and settings.pixels / width or settings.dpi
  writer:add("set terminal %s noenhanced", terminal(writer, width, height, dpi))
  writer:add("set multiplot title %s font ':Bold,%g'", writer:quote_lines(title), font_size + 1)
  local top = 1 - heading / height
  for k, layout in ipairs(layouts) do
    local share, column = heights[(k - 1) // columns + 1] / sum(heights) * room / height, (k - 1) % columns
    top = column == 0 and top - share or top
    writer:add("set size %g, %g", widths[column + 1] / width, share)
    writer:add("set origin %g, %g", sum(list.first(widths, column)) / width, top)
    panels.write(writer, layout)
  end
  if entries[1] then
    write_shared_legend(writer, entries, across, strip / height)
  end
  writer:add "unset multiplot"
  return writer
end

---@param figure plateau.Figure
---@param settings table `format`, and the options of `graph`
---@return string
function script.write(figure, settings)
  local writer = settings.format == "text" and stack(figure) or arrange(figure, settings)
  return table.concat(writer.lines, "\n") .. "\n"
end

return script
