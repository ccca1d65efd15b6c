-- One panel: its margins, axes, the table below it and the text in and beside it. Lengths are in digits and lines.

local axes = require "plateau.report.gnuplot.axes"
local legend = require "plateau.report.gnuplot.legend"
local list = require "plateau.base.list"
local styles = require "plateau.report.gnuplot.styles"

local number = require("plateau.report.gnuplot.writer").number

local panels = {}

local WIDEST_MARGIN = 0.3 -- of a panel; longer names in the table below get lines of their own
local WIDEST_NAMES = 0.55 -- of a panel, for the names on its vertical axis
local BOLD = 1.12
local NARROWEST = 10 -- digits of room for data, which a stub's cells must leave

---@class plateau.Layout
---@field panel plateau.Panel
---@field left number margins; also `right`, `bottom` and `top`
---@field right number
---@field bottom number
---@field top number
---@field tall number the room for data
---@field extra number lines that it needs beyond what its grapher foresaw
---@field ticks { x: plateau.Tick[]?, y: plateau.Tick[]?, table: plateau.Tick[] } nil leaves them to gnuplot
---@field title string[]
---@field xlabel string[]
---@field tick_lines integer of the tallest label on the horizontal axis
---@field stacked boolean whether the table's names are above its rows
---@field longest integer the characters of a tick that are drawn
---@field has_cells boolean whether the stub's are shown
---@field legend plateau.LegendPlaces

---@param panel plateau.Panel
---@param name "x"|"y"
---@return plateau.Tick[]?
local function ticks_of(panel, name)
  local axis, low, high = panel[name], axes.range(panel, name)
  low, high = math.min(low, high), math.max(low, high)
  local ticks = axis.ticks or axis.log and axes.log_ticks(low, high)
  if not ticks and not axis.log then
    local step, largest = axes.step(high - low), math.max(-low, high)
    local decimals = math.max(0, -math.floor(math.log(step, 10) + 1e-9))
    local format = (decimals > 5 or largest >= 1e7) and "%g" or "%." .. decimals .. "f"
    ticks = {}
    for k = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) do
      ticks[#ticks + 1] = { k * step, format:format(k * step) }
    end
  end
  local slack = 1e-9 * (high - low)
  return ticks
      and list.filter(ticks, function(tick)
        return tick[1] >= low - slack and tick[1] <= high + slack
      end)
    or nil
end

---@param writer plateau.ScriptWriter
---@param items table[]
---@param field string|integer
---@param longest? integer characters that are drawn
---@return number
local function widest(writer, items, field, longest)
  local most = 0
  for _, item in ipairs(items) do
    most = math.max(most, writer:width(item[field] or "", longest))
  end
  return most
end

---@param writer plateau.ScriptWriter
---@param stub plateau.Stub
---@param room number
---@param longest integer characters of a name that are drawn
---@return number width
---@return boolean has_cells
local function stub_width(writer, stub, room, longest)
  local counted = list.filter(stub.rows, function(row)
    return row.cell
  end)
  local names = widest(writer, stub.rows, "name", longest) + 4
  local whole = math.max(names, widest(writer, counted, "name", longest) + widest(writer, counted, "cell") + 5)
  local has_cells = counted[1] ~= nil and whole <= room
  return has_cells and whole or names, has_cells
end

---@param writer plateau.ScriptWriter
---@param panel plateau.Panel
---@param labelled boolean whether it has its own legend
---@param across number its whole width
---@param down number its whole height
---@return plateau.Layout
function panels.lay_out(writer, panel, labelled, across, down)
  local is_text, rows = writer.format == "text", panel.below and panel.below.rows or {}
  local ticks, names = { x = ticks_of(panel, "x"), y = ticks_of(panel, "y") }, widest(writer, rows, "label") + 5
  local stacked = not is_text and rows[1] ~= nil and names > WIDEST_MARGIN * across
  local longest = math.max(writer.LONGEST_NAME, math.floor(WIDEST_NAMES * across))
  local left = (ticks.y and widest(writer, ticks.y, 2, longest) or 6) + (panel.y.label and 5 or 2.5)
  left = rows[1] and not stacked and math.max(left, names) or left
  local right = 2.5 + (is_text and 1 or 0.95) * widest(writer, panel.right or {}, "text")
  local has_cells = false
  if panel.stub and not is_text then
    left, has_cells = stub_width(writer, panel.stub, across - right - NARROWEST, longest)
    ticks.y = {}
  end
  local wide = math.max(8, across - left - right)

  local share = axes.share(panel, "x")
  local function place(value)
    return share(value) * wide
  end
  local function cell_width(tick)
    return rows[1]
        and widest(
          writer,
          list.map(rows, function(row)
            return { row.at(tick[1]) }
          end),
          1
        )
      or 0
  end
  if ticks.x and not panel.x.fixed and axes.are_numbers(ticks.x) then
    ticks.x = axes.thinned(ticks.x, place, function(tick)
      return 1 + math.max(writer:width(tick[2]), cell_width(tick))
    end)
  end
  local tick_lines = 1
  if ticks.x and not is_text and not axes.are_numbers(ticks.x) then
    ticks.x = list.map(ticks.x, function(tick)
      local lines = writer:wrap(tick[2], wide / #ticks.x - 1)
      tick_lines = math.max(tick_lines, #lines)
      return { tick[1], tick[2], lines = lines }
    end)
  end
  ticks.table = axes.thinned(ticks.x or {}, place, function(tick)
    return 0.4 + cell_width(tick)
  end)
  local centred = wide + 2 * math.min(left, right) - 1
  local title, xlabel = writer:wrap(panel.title, centred / BOLD), writer:wrap(panel.x.label, centred)
  local wrapped, step = math.max(0, #xlabel - 1) + tick_lines - 1, is_text and 1 or 1.1
  local bottom = wrapped + (rows[1] and (is_text and 4 or 5.2) + #rows * step * (stacked and 2 or 1) or 3.6)
  local top = is_text and 2 + #title or title[1] and 1.4 + #title or panel.letter and 2 or 1
  local extra = wrapped + math.max(0, #title - 1) + (stacked and #rows * step or 0)
  local tall = math.max(3, down + extra - bottom - top)
  local places = legend.place(writer, panel, labelled, wide, tall)
  return {
    panel = panel,
    left = left,
    right = right,
    bottom = bottom,
    top = top + places.lines,
    tall = tall,
    extra = extra + places.lines,
    ticks = ticks,
    title = title,
    xlabel = xlabel,
    tick_lines = tick_lines,
    stacked = stacked,
    longest = longest,
    has_cells = has_cells,
    legend = places,
  }
end

---@param writer plateau.ScriptWriter
---@param layout plateau.Layout
---@param name "x"|"y"
local function write_axis(writer, layout, name)
  local low, high = axes.range(layout.panel, name)
  writer:add("set %srange [%s:%s]", name, number(low), number(high))
  writer:add(layout.panel[name].log and "set logscale %s; unset m%stics" or "", name, name)
  writer:add("set %stics out nomirror scale %s", name, writer.format == "text" and 0 or 0.6)
  if layout.ticks[name] then
    local marks = list.map(layout.ticks[name], function(tick)
      -- A tick's label is read as a format.
      local label = tick.lines and writer:quote_lines(tick.lines) or writer:quote(tick[2], layout.longest)
      return label:gsub("%%", "%%%%") .. " " .. number(tick[1])
    end)
    writer:add(#marks > 0 and "set %stics (%s)" or "unset %stics", name, table.concat(marks, ", "))
  end
end

---@param writer plateau.ScriptWriter
---@param layout plateau.Layout
local function write_table(writer, layout)
  local below, is_text = assert(layout.panel.below), writer.format == "text"
  local line, step = (is_text and 3 or 4.2) + math.max(0, #layout.xlabel - 1), is_text and 1 or 1.1
  writer:add("set label %s at graph 0, 0 left offset -1, %s", writer:quote(below.title), -line)
  for _, row in ipairs(below.rows) do
    line = line + step
    local name, place =
      writer:quote(row.label, writer.LONGEST_NAME), layout.stacked and "left offset -1" or "right offset -3"
    writer:add("set label %s at graph 0, 0 %s, %s %s", name, place, -line, styles.text_colour(writer, row.group))
    line = line + (layout.stacked and step or 0)
    for _, tick in ipairs(layout.ticks.table) do
      local cell = writer:quote(row.at(tick[1]))
      writer:add("set label %s at first %s, graph 0 center offset 0, %s", cell, number(tick[1]), -line)
    end
  end
end

---@param writer plateau.ScriptWriter
---@param layout plateau.Layout
local function write_stub(writer, layout)
  local stub, cell = assert(layout.panel.stub), "set label %s at graph 0, %s right offset -0.5, %s"
  for _, row in ipairs(stub.rows) do
    local name, place = writer:quote(row.name, layout.longest), "first " .. number(row.y)
    writer:add("set label %s at graph 0, %s left offset %g, 0", name, place, (row.indented and 2.5 or 1) - layout.left)
    writer:add(layout.has_cells and row.cell and cell or "", writer:quote(row.cell or ""), place, 0)
  end
  writer:add(layout.has_cells and cell or "", writer:quote(stub.title), "1", 0.4)
  writer:add "set border 1"
end

---@param writer plateau.ScriptWriter
---@param layout plateau.Layout
local function write_labels(writer, layout)
  local panel, up = layout.panel, axes.share(layout.panel, "y")
  local function put(entry, place, shrink)
    local words, look = writer:quote(entry.text, writer.LONGEST_NAME), styles.text_colour(writer, entry.group)
    writer:add("set label %s at %s font ',%g' front %s", words, place, math.max(7, writer.font_size - shrink), look)
  end
  local entries = list.concat(panel.right or {})
  table.sort(entries, function(a, b)
    return a.y < b.y or a.y == b.y and a.text < b.text
  end)
  for k, place in ipairs(axes.spread(list.map(list.pluck(entries, "y"), up), 0.86 / layout.tall)) do
    put(entries[k], ("graph 1, %s left offset 1, 0"):format(number(place)), 1)
  end
  local across = axes.share(panel, "x")
  for _, label in ipairs(panel.labels or {}) do
    local side = label.left and "right offset -0.7, 0" or "left offset 0.7, 0"
    if math.max(math.abs(across(label.x) - 0.5), math.abs(up(label.y) - 0.5)) <= 0.5 then
      put(label, ("first %s, %s %s"):format(number(label.x), number(label.y), side), 2)
    end
  end
  if panel.letter and writer.format ~= "text" then
    local place = ("offset %g, %g"):format(0.5 - layout.left, layout.top - 0.8)
    writer:add("set label '%s' at graph 0, 1 left %s font ':Bold,%g'", panel.letter, place, writer.font_size + 2)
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

---@param writer plateau.ScriptWriter
---@param layout plateau.Layout
function panels.write(writer, layout)
  local panel, is_text = layout.panel, writer.format == "text"
  writer:add "unset label; unset logscale; set xtics autofreq; set ytics autofreq; set format '%%g'"
  writer:add "set border 3 linewidth 1; set clip two"
  writer:add("set palette defined (%s); set cbrange [-2.5:2.5]; unset colorbox", styles.palette(writer))
  local rise = is_text and 1 or layout.legend.lines
  writer:add("set title %s font ':Bold' offset 0, %g", writer:quote_lines(layout.title), rise)
  writer:add("set xlabel %s offset 0, %d", writer:quote_lines(layout.xlabel), 1 - layout.tick_lines)
  local ylabel = writer:quote(panel.y.label or "")
  writer:add(is_text and "set label %s at graph 0, 1 left offset 0, 1 front" or "set ylabel %s", ylabel)
  write_axis(writer, layout, "x")
  write_axis(writer, layout, "y")
  if panel.below then
    write_table(writer, layout)
  end
  if panel.stub and not is_text then
    write_stub(writer, layout)
  end
  write_labels(writer, layout)
  local margins = list.map({ layout.left, layout.right, layout.bottom, layout.top }, function(margin)
    return is_text and math.ceil(margin) or margin
  end)
  writer:add("set margins %s, %s, %s, %s", table.unpack(margins))
  legend.write(writer, layout.legend)
  writer:plot(list.concat(rules_of(panel), panel.series), layout.legend.key ~= nil)
end

return panels
