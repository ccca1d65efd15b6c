-- What a figure is made of, and the geometry of its panels: ranges and ticks.

local list = require "plateau.base.list"

---@alias plateau.Tick { [1]: number, [2]: string, lines: string[]? }

---@class plateau.Axis
---@field label? string
---@field min? number
---@field max? number
---@field log? boolean
---@field ticks? plateau.Tick[] in place of the automatic ones
---@field fixed? boolean the user chose the ticks, so all are shown

---A row with a missing or infinite value leaves a gap.
---@class plateau.Series
---@field style string one of those in styles.lua, such as "line", "points" or "band"
---@field x number[]
---@field y? number[] a band has none
---@field low? number[] for bands, intervals and boxes; for tiles, which fill a grid row by row, values of -2.5 to 2.5
---@field high? number[]
---@field least? number[] the ends of a box's whiskers; also `most`
---@field most? number[]
---@field label? string for the legend
---@field group? integer chooses colour, dashes and symbol; grey without one
---@field dashed? boolean overrides the group's dashes
---@field thin? boolean

---A table under the horizontal axis.
---@class plateau.TableBelow
---@field title string
---@field rows { label: string, group: integer?, at: fun(x: number): string }[] each has a cell under every tick

---Small text beside a point.
---@class plateau.PointLabel
---@field x number
---@field y number
---@field text string
---@field group? integer
---@field left? boolean

---A table in place of the vertical axis's ticks. Panels side by side share the first one's.
---@class plateau.Stub
---@field title string above the cells, which go first if room is short
---@field rows { y: number, name: string, cell: string?, indented: boolean? }[]

---@class plateau.Panel
---@field title? string
---@field x plateau.Axis
---@field y plateau.Axis
---@field series plateau.Series[]
---@field rules? { x: number?, y: number? }[] dotted lines across the panel
---@field labels? plateau.PointLabel[]
---@field remark? string|string[] lines of text, set where they hide nothing
---@field legend? string "off", "above" or a corner such as "top right"; by default, wherever it hides nothing
---@field letter? string its name in a combined figure
---@field below? plateau.TableBelow
---@field stub? plateau.Stub
---@field right? { y: number, text: string, group: integer? }[] text right of the panel, moved apart if it would overlap
---@field height? number in inches, in place of the figure's

---@class plateau.Figure
---@field title? string
---@field panels plateau.Panel[]
---@field columns? integer all panels are in one row by default
---@field width? number of one panel, in inches; also `height`
---@field height? number
---@field shared_legend? boolean one legend under all panels

local axes = {}

---The range of the data, a little wider, within any limits that the axis sets. It is never empty.
---@param panel plateau.Panel
---@param name "x"|"y"
---@return number
---@return number
function axes.range(panel, name)
  local axis, low, high = panel[name], math.huge, -math.huge
  local function cover(values)
    for _, value in ipairs(values or {}) do
      value = axis.log and math.log(value) or value
      if math.abs(value) < math.huge then
        low, high = math.min(low, value), math.max(high, value)
      end
    end
  end
  for _, series in ipairs(panel.series) do
    cover(series[name])
    if series.style ~= "tiles" and (name == "x") == (series.style == "x_interval" or series.style == "box") then
      cover(series.low)
      cover(series.high)
    end
  end
  for _, rule in ipairs(panel.rules or {}) do
    cover { rule[name] }
  end
  cover { axis.min }
  cover { axis.max }
  if low > high then
    low, high = 0, 1
  end
  local pad = high - low > 1e-6 * math.abs(high) and 0.04 * (high - low) or math.max(0.1 * math.abs(high), 0.5)
  local back = axis.log and math.exp or tonumber
  return axis.min or back(low - pad), axis.max or back(high + pad)
end

---Round ticks for a log axis that spans too little for powers of ten alone.
---@param low number
---@param high number
---@return table[]?
function axes.log_ticks(low, high)
  low, high = math.min(low, high), math.max(low, high)
  local span, ticks = high / low, {}
  if span > 3000 then
    return nil
  end
  local multiples = span > 300 and { 1, 3 } or span > 8 and { 1, 2, 5 } or { 1, 1.5, 2, 3, 5, 7 }
  for power = math.floor(math.log(low, 10)), math.floor(math.log(high, 10)) do
    for _, multiple in ipairs(span > 2.5 and multiples or { 1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9 }) do
      ticks[#ticks + 1] = { multiple * 10 ^ power, ("%g"):format(multiple * 10 ^ power) }
    end
  end
  return ticks
end

---A round distance that gives a span three to seven ticks; gnuplot's own choice crowds a small panel.
---@param span number
---@return number
function axes.step(span)
  local rough = span / 7
  local unit = 10 ^ math.floor(math.log(rough, 10))
  return unit * (rough > 5 * unit and 10 or rough > 2 * unit and 5 or rough > unit and 2 or 1)
end

---Places as near as possible to the wanted ones, in the same order, at least `gap` apart and between 0 and 1.
---@param wanted number[] increasing
---@param gap number
---@return number[]
function axes.spread(wanted, gap)
  local runs, places = {}, {}
  local function start(run)
    return math.max(0, math.min(run.sum / run.count - gap * (run.count - 1) / 2, 1 - gap * (run.count - 1)))
  end
  for _, place in ipairs(wanted) do
    local run = { sum = place, count = 1 }
    while runs[1] and start(runs[#runs]) + gap * runs[#runs].count > start(run) do
      local before = table.remove(runs)
      run = { sum = before.sum + run.sum, count = before.count + run.count }
    end
    runs[#runs + 1] = run
  end
  for _, run in ipairs(runs) do
    for k = 0, run.count - 1 do
      places[#places + 1] = start(run) + k * gap
    end
  end
  return places
end

---@param ticks plateau.Tick[]
---@return boolean
function axes.are_numbers(ticks)
  for _, tick in ipairs(ticks) do
    if not tonumber(tick[2]) then
      return false
    end
  end
  return true
end

---Every second, third or further tick, if that is what keeps their labels apart. Zero stays, or else one.
---@param ticks plateau.Tick[] increasing
---@param place fun(value: number): number in digits
---@param width fun(tick: plateau.Tick): number
---@return plateau.Tick[]
function axes.thinned(ticks, place, width)
  local values = list.positions(list.pluck(ticks, 1 --[[@as string]]))
  local anchor = values[0] or values[1] or 1
  for stride = 1, #ticks - 1 do
    local kept, apart = {}, true
    for k = (anchor - 1) % stride + 1, #ticks, stride do
      local tick, before = ticks[k], kept[#kept]
      apart = apart and (not before or math.abs(place(tick[1]) - place(before[1])) >= (width(tick) + width(before)) / 2)
      kept[#kept + 1] = tick
    end
    if apart then
      return kept
    end
  end
  return ticks
end

---A function from an axis's values to their share of its length.
---@param panel plateau.Panel
---@param name "x"|"y"
---@return fun(value: number): number
function axes.share(panel, name)
  local scale = panel[name].log and math.log or tonumber
  local low, high = axes.range(panel, name)
  return function(value)
    return (scale(value) - scale(low)) / (scale(high) - scale(low))
  end
end

return axes
