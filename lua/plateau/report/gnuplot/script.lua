-- A whole figure as a gnuplot script: the terminal, the panels' places and the shared legend.

local Writer = require "plateau.report.gnuplot.writer"
local options = require "plateau.base.options"
local text = require "plateau.base.text"

local script = { STAND_INS = Writer.STAND_INS }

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
    local form = "pngcairo size %.0f, %.0f font 'DejaVu Sans,9' fontscale %g linewidth %g pointscale %g dashlength 1.8"
    return form:format(width * dpi, height * dpi, scale, scale, scale)
  elseif format == "pdf" then
    local scales = "fontscale 0.75 linewidth 0.9 pointscale 0.75 dashlength 1.8"
    return ("pdfcairo font 'DejaVu Sans,9' " .. scales .. " size %gin, %gin"):format(width, height)
  end
  return ("svg size %.0f, %.0f dynamic font 'DejaVu Sans,9' fontscale 1.333 background '#ffffff'"):format(
    width * 96,
    height * 96
  )
end

---In a terminal the panels follow one another. One with named rows, at -1, -2 and so on, gets a line for each.
---@param writer plateau.ScriptWriter
---@param figure plateau.Figure
local function stack(writer, figure)
  writer:add(figure.title and "set print '-'; print %s" or "", writer:quote(figure.title or ""))
  for _, panel in ipairs(figure.panels) do
    if panel.y.ticks then
      panel = options.merge(panel, { y = options.merge(panel.y, { min = -#panel.y.ticks - 1, max = 0 }) })
    end
    local lines = panel.y.ticks and #panel.y.ticks + (panel.title and 9 or 8)
      or 24 + (panel.below and #panel.below.rows + 1 or 0)
    writer:add(
      "set terminal dumb size %d, %d mono nofeed noenhanced",
      math.max(40, math.min(text.width, 120) - 1),
      lines
    )
    writer:panel(panel, true, 0.9 + 0.14 * (lines - 8))
  end
end

---@param writer plateau.ScriptWriter
---@param figure plateau.Figure
---@param settings table
local function arrange(writer, figure, settings)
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
  writer:add("set terminal %s noenhanced", terminal(settings.format, width, height, settings.dpi))
  writer:add("set multiplot title %s font ':Bold,10'", writer:quote(figure.title or ""))
  for k, panel in ipairs(figure.panels) do
    local share, column = heights[(k - 1) // columns + 1] / natural, (k - 1) % columns
    top = column == 0 and top - share or top
    writer:add("set size %g, %g; set origin %g, %g", 1 / columns, share, column / columns, top)
    writer:panel(panel, not figure.shared_legend, share * height)
  end
  if #entries > 0 then
    writer:add "unset label; unset logscale; unset border; unset tics"
    writer:add "unset title; unset xlabel; unset ylabel"
    writer:add(
      "set size 1, %g; set origin 0, 0; set margins 0, 0, 0, 0; set xrange [0:1]; set yrange [0:1]",
      strip / natural
    )
    writer:add("set key inside center center horizontal maxcols %d samplen 4 title ''", across)
    writer:plot(entries, true)
  end
  writer:add "unset multiplot"
end

---@param figure plateau.Figure
---@param settings { format: string, width: number?, height: number?, dpi: number } the size is the whole figure's
---@return string
function script.write(figure, settings)
  local writer = Writer.new(settings.format)
  if settings.format == "text" then
    stack(writer, figure)
  else
    arrange(writer, figure, settings)
  end
  return table.concat(writer.lines, "\n") .. "\n"
end

return script
