-- Where a panel's legend and remark go: into corners that hold no data, or else above the panel.

local axes = require "plateau.report.gnuplot.axes"
local list = require "plateau.base.list"

local legend = {}

legend.CORNERS = { "top right", "bottom left", "bottom right", "top left" }

local CELLS = 50 -- a side of the grid on which the data are traced
local BAND_WEIGHT = 1e-4 -- text is readable over a band, but better beside it
local SAMPLE = 5.5 -- digits of width for the piece of line before a label

---How much each cell of the panel holds.
---@param panel plateau.Panel
---@return table<integer, number>
local function traced(panel)
  local across, up, grid = axes.share(panel, "x"), axes.share(panel, "y"), {}
  local function trace(x1, y1, x2, y2, weight)
    local length = math.max(math.abs(x2 - x1), math.abs(y2 - y1))
    local steps = length < 10 and math.ceil(length * CELLS) or 0
    for k = 0, steps do
      local share = steps > 0 and k / steps or 0
      local x, y = steps > 0 and x1 + (x2 - x1) * share or x2, steps > 0 and y1 + (y2 - y1) * share or y2
      if x >= 0 and x <= 1 and y >= 0 and y <= 1 then
        local cell = math.floor(x * (CELLS - 1e-9)) * CELLS + math.floor(y * (CELLS - 1e-9))
        grid[cell] = math.max(grid[cell] or 0, weight)
      end
    end
  end
  for _, rule in ipairs(panel.rules or {}) do
    local x, y = rule.x and across(rule.x), rule.y and up(rule.y)
    trace(x or 0, y or 0, x or 1, y or 1, 1)
  end
  for _, series in ipairs(panel.series) do
    local style, last_x, last_y = series.style, nil, nil
    for i = 1, #series.x do
      local x, y = across(series.x[i]), up(series.y and series.y[i] or 0 / 0)
      local low, high = series.low and series.low[i] or 0 / 0, series.high and series.high[i] or 0 / 0
      if style == "band" or style == "y_interval" then
        trace(x, up(low), x, up(high), style == "band" and BAND_WEIGHT or 1)
      elseif style == "x_interval" or style == "box" then
        trace(across(low), y, across(high), y, 1)
      elseif style == "spikes" or style == "bars" then
        trace(x, up(0), x, y, 1)
      else
        local joined = last_x and (style == "line" or style == "joined")
        trace(joined and last_x or x, joined and last_y or y, x, y, 1)
      end
      last_x, last_y = x, y
    end
  end
  return grid
end

---Of these corners, the one where a box hides the least.
---@param grid table<integer, number>
---@param corners string[]
---@param wide number shares of the panel
---@param tall number
---@return string corner
---@return boolean is_free
local function emptiest(grid, corners, wide, tall)
  local best, least = corners[1], math.huge
  for _, corner in ipairs(corners) do
    local hidden = 0
    for cell, weight in pairs(grid) do
      local x, y = (cell // CELLS + 0.5) / CELLS, (cell % CELLS + 0.5) / CELLS
      local inside = (corner:find "left" and x or 1 - x) < wide and (corner:find "bottom" and y or 1 - y) < tall
      hidden = hidden + (inside and (weight < 1 and 1 or 1 / BAND_WEIGHT) or 0)
    end
    best, least = hidden < least and corner or best, math.min(hidden, least)
  end
  return best, least < 1 / BAND_WEIGHT and wide <= 1 and tall <= 1
end

---@class plateau.LegendPlaces
---@field key? string a corner or "above"; nil for no legend
---@field rows integer of the legend, if it is above
---@field remark string[]
---@field remark_at string a corner or "above"
---@field lines number what both take above the panel

---@param writer plateau.ScriptWriter
---@param panel plateau.Panel
---@param labelled boolean
---@param wide number the room for data, in digits
---@param tall number the same in lines
---@return plateau.LegendPlaces
function legend.place(writer, panel, labelled, wide, tall)
  local remark = type(panel.remark) == "table" and panel.remark or { panel.remark }
  ---@cast remark string[]
  local places, count, widest = { rows = 0, remark = remark, remark_at = "above", lines = 0 }, 0, 0
  for _, series in ipairs(labelled and panel.legend ~= "off" and panel.series or {}) do
    if series.label then
      count, widest = count + 1, math.max(widest, writer:width(series.label, 2 * writer.LONGEST_NAME) + SAMPLE)
    end
  end
  local grid, corners = (count > 0 or remark[1]) and traced(panel) or {}, legend.CORNERS
  if count > 0 then
    local corner, is_free = emptiest(grid, corners, (widest + 1) / wide, (1.1 * count + 0.8) / tall)
    places.key = panel.legend or (is_free or writer.format == "text") and corner or "above"
    places.rows = places.key == "above" and math.ceil(count / math.max(1, wide // (widest + 1))) or 0
    corners = list.without(corners, { places.key })
  end
  if remark[1] then
    local longest = 0
    for _, line in ipairs(remark) do
      longest = math.max(longest, writer:width(line, 200))
    end
    -- Beside the legend there is only the width that it leaves.
    corners = list.filter(corners, function(corner)
      return not places.key or corner:match "%a+" ~= places.key:match "%a+" or longest + widest + 3 < wide
    end)
    local corner, is_free = emptiest(grid, corners, (longest + 2) / wide, (#remark + 0.8) / tall)
    places.remark_at = (is_free or writer.format == "text") and corner or "above"
  end
  places.lines = 1.1 * places.rows + (places.remark_at == "above" and #remark or 0)
  return places
end

---@param writer plateau.ScriptWriter
---@param places plateau.LegendPlaces
function legend.write(writer, places)
  local look = "vertical Left reverse samplen 2.5 spacing 1.1"
  if places.key == "above" then
    writer:add("set key at graph 0, 1.01 left bottom %s maxrows %d", look, places.rows)
  else
    writer:add(places.key and "set key inside %s %s maxrows auto" or "unset key", places.key, look)
  end
  local at, count = places.remark_at, #places.remark
  local is_right, is_low = at:find "right", at:find "bottom"
  local rise = at == "above" and places.lines - 0.2 or is_low and count or -0.8
  for k, line in ipairs(places.remark) do
    writer:add(
      "set label %s at graph %d, %d %s offset %d, %g front",
      writer:quote(line),
      is_right and 1 or 0,
      is_low and 0 or 1,
      is_right and "right" or "left",
      is_right and -1 or 1,
      writer.format == "text" and math.floor(rise - k + 1) or rise - k + 1
    )
  end
end

return legend
