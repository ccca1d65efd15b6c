-- How each kind of series is drawn: its layers, colours, dashes and symbols.

local list = require "plateau.base.list"

---@class plateau.Medium
---@field format string png, svg, pdf, eps or text
---@field greyscale? boolean
---@field font_size number in points

local styles = {}

---The palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness, without its yellow.
local COLOURS = { "0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "000000" }
local GREYS = { "000000", "707070", "383838", "8C8C8C" }
local FAINT = "A8A8A8"
local SYMBOLS = { 7, 5, 9, 13, 11, 6, 4, 8 }
local DASHES = { "solid", "(8,4)", "(2,3)", "(8,3,2,3)", "(14,4)", "(4,4)" }
local LETTERS = "*o+x#@%&"

styles.COLUMNS = { "x", "y", "low", "high", "least", "most" }

---How each style is drawn, in one or more layers, from the numbered COLUMNS.
local STYLES = {
  line = { "1:2 with lines" },
  edge = { "1:2 with lines" },
  rule = { "1:2 with lines" },
  points = { "1:2 with points" },
  joined = { "1:2 with linespoints" },
  -- Where the two limits touch, gnuplot draws a hairline down to the axis.
  band = { "1:($3-1e-9):4 with filledcurves fillstyle transparent solid 0.15 noborder" },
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

---@generic T
---@param choices T[]
---@param group integer
---@return T
local function in_turn(choices, group)
  return choices[(group - 1) % #choices + 1]
end

---@param medium plateau.Medium
---@param group integer?
---@return string
local function colour(medium, group)
  return "rgb '#" .. (group and in_turn(medium.greyscale and GREYS or COLOURS, group) or FAINT) .. "'"
end

---The clause that gives a label its group's colour.
---@param medium plateau.Medium
---@param group integer?
---@return string
function styles.text_colour(medium, group)
  return group and medium.format ~= "text" and not medium.greyscale and "textcolor " .. colour(medium, group) or ""
end

---@param medium plateau.Medium
---@return string
function styles.palette(medium)
  return medium.greyscale and "0 '#FFFFFF', 1 '#000000'" or "0 '#0072B2', 1 '#FFFFFF', 2 '#D55E00'"
end

---EPS has no transparency, and would fall back on a coarse bitmap.
---@param medium plateau.Medium
---@param series plateau.Series
---@return string[]
function styles.layers(medium, series)
  local layers = medium.format == "text" and TEXT_STYLES[series.style] or STYLES[series.style]
  return list.map(layers, function(layer)
    return medium.format == "eps" and (layer:gsub("transparent ", "")) or layer
  end)
end

---The series in the order of drawing, bands first. Where one band would hide another, their edges are drawn too.
---@param medium plateau.Medium
---@param all plateau.Series[]
---@return plateau.Series[]
function styles.stacked(medium, all)
  local bands, edges = {}, {}
  for _, series in ipairs(all) do
    bands[#bands + 1] = series.style == "band" and series or nil
  end
  for _, band in ipairs(medium.format == "eps" and bands[2] and bands or {}) do
    for _, y in ipairs { band.low, band.high } do
      edges[#edges + 1] = { style = "edge", x = band.x, y = y, group = band.group }
    end
  end
  return list.concat(bands, edges, list.without(all, bands))
end

---@param medium plateau.Medium
---@param series plateau.Series
---@param layer string
---@return string
function styles.look(medium, series, layer)
  local style, group = series.style, series.group
  local has_symbols = layer:find "points$"
  if medium.format == "text" then
    local at = group and (group - 1) % #LETTERS + 1
    local letter = has_symbols and (" pointtype '%s'"):format(at and LETTERS:sub(at, at) or ".") or ""
    return ("linetype %d"):format((style == "joined" or not group) and 0 or group) .. letter
  elseif style == "tiles" then
    return ""
  elseif style == "band" or style == "bars" then
    return "linecolor " .. colour(medium, group)
  elseif style == "edge" then
    return "linewidth 0.2 dashtype solid linecolor " .. colour(medium, group)
  elseif style == "rule" then
    return "linecolor rgb '#555555' linewidth 1 dashtype (2,3)"
  elseif layer:find "boxxyerror" then
    return ("fillcolor %s linewidth 1.3"):format(colour(medium, group))
  end
  local own_dashes = series.dashed == nil and (style == "line" or style == "joined") and in_turn(DASHES, group or 1)
  local width = series.thin and 0.9 or style == "box" and 1.3 or 1.7
  local look = ("linecolor %s linewidth %s dashtype %s"):format(
    colour(medium, group),
    width,
    series.dashed and DASHES[2] or own_dashes or "solid"
  )
  if style == "marks" then
    return ("%s pointtype 1 pointsize %.2f"):format(look, 0.8 * (medium.font_size / 9) ^ 3)
  elseif has_symbols then
    return ("%s pointtype %d pointsize %s"):format(look, in_turn(SYMBOLS, group or 1), series.thin and 0.4 or 0.75)
  end
  return look
end

return styles
