-- Pictures of margins: the levels, their differences or their ratios, against time, a covariate or the groups.

local captions = require "plateau.data.captions"
local list = require "plateau.base.list"
local text = require "plateau.base.text"
local wording = require "plateau.report.wording.margins"

local margins = {}

local FEWEST_FOR_A_CURVE, DODGE = 5, 0.12

---What runs along the horizontal axis: time if there are several, else the last variable with several values, else the
---levels themselves.
---@class plateau.MarginsAxis
---@field label? string
---@field variable? string
---@field of fun(row: plateau.Margin): string|number
---@field names? string[] if it is not a scale of numbers
---@field count integer

---@param found plateau.Margins
---@param rows plateau.Margin[]
---@return plateau.MarginsAxis
local function axis_of(found, rows)
  local function axis(label, of, variable)
    local values = list.unique(list.map(rows, of))
    local is_scale = (variable ~= found.over or not variable)
      and #list.filter(values, function(value)
        return tonumber(value)
      end) == #values
    return { label = label, variable = variable, of = of, names = not is_scale and values or nil, count = #values }
  end
  if found.times[2] then
    return axis(found.time_name, function(row)
      return row.time
    end)
  end
  local variables = list.concat({ found.over }, found.at)
  for k = #variables, 1, -1 do
    local along = axis(captions.term(found.labels, variables[k]), function(row)
      return row.where[variables[k]]
    end, variables[k])
    if along.count > 1 then
      return along
    end
  end
  local along = axis(found.by and captions.term(found.labels, found.by), function(row)
    return row.name
  end, found.by)
  along.names = list.unique(list.pluck(rows, "name"))
  return along
end

---The rows of each line, in order, with its label.
---@param found plateau.Margins
---@param rows plateau.Margin[]
---@param along plateau.MarginsAxis
---@return { label: string, rows: plateau.Margin[] }[]
local function lines_of(found, rows, along)
  local lines, by_label = {}, {}
  for _, row in ipairs(rows) do
    local said = { found.by and along.variable ~= found.by and row.name or nil }
    for _, name in ipairs(list.without(list.concat({ found.over }, found.at), { along.variable })) do
      said[#said + 1] = captions.term(found.labels, name .. "=" .. row.where[name])
    end
    local label = table.concat(said, ", ")
    by_label[label] = by_label[label] or list.append(lines, { { label = label, rows = {} } })[#lines]
    table.insert(by_label[label].rows, row)
  end
  return lines
end

---@param found plateau.Margins
---@param kind string
---@return plateau.Panel
local function panel_of(found, kind)
  local rows = list.filter(found.rows, function(row)
    return row.is_difference == (kind ~= "levels")
  end)
  local along, series = axis_of(found, rows), {}
  local lines, place = lines_of(found, rows, along), along.names and list.positions(along.names)
  local fields = kind == "ratio" and { "ratio", "ratio_lower", "ratio_upper" } or { "estimate", "lower", "upper" }
  local is_curve, start = not place and along.count >= FEWEST_FOR_A_CURVE, nil
  if found.is_curve and kind ~= "ratio" then
    start = kind == "levels" and found.quantity == "survival" and 1 or 0
  end
  for k, line in ipairs(lines) do
    local x, values = { start and 0 }, { { start }, { start }, { start } }
    for _, row in ipairs(line.rows) do
      x[#x + 1] = place and place[along.of(row)] + DODGE * (k - (#lines + 1) / 2) or tonumber(along.of(row))
      for j, field in ipairs(fields) do
        values[j][#x] = row[field] or (0 / 0)
      end
    end
    -- A difference keeps the colour of its level.
    local group = #list.unique(list.pluck(rows, "level")) == #lines
        and along.variable ~= found.by
        and line.rows[1].level
      or k
    local style = is_curve and "line" or place and "points" or "joined"
    table.insert(series, 1, {
      style = is_curve and "band" or "y_interval",
      x = x,
      low = values[2],
      high = values[3],
      group = group,
      dashed = false,
    })
    series[#series + 1] =
      { style = style, x = x, y = values[1], group = group, label = line.label ~= "" and line.label or nil }
  end
  local x = { label = along.label, min = start and 0 }
  if place then
    x.min, x.max = 0.5, along.count + 0.5
    x.ticks = list.map(along.names, function(name, at)
      return { at, name }
    end)
  end
  local name, is_chance = wording.quantity(found), found.quantity ~= "rmst"
  local y = kind == "levels" and { label = name, min = 0, max = is_chance and 1 or nil }
    or {
      label = ("%s %s"):format(kind == "ratio" and "Ratio of" or "Difference in", name:lower()),
      log = kind == "ratio",
    }
  local beyond = list.filter(rows, function(row)
    return row.beyond
  end)[1]
  return {
    x = x,
    y = y,
    series = series,
    rules = { kind ~= "levels" and { y = kind == "ratio" and 1 or 0 } or nil },
    remark = beyond and ("Extrapolated from %s on"):format(text.number(beyond.time)),
  }
end

---@param found plateau.Margins
---@return string[]
function margins.kinds(found)
  return list.positions(list.pluck(found.rows, "is_difference"))[true]
      and { "margins", "levels", "difference", "ratio" }
    or { "margins" }
end

---@param found plateau.Margins
---@param settings table
---@return plateau.Figure
function margins.draw(found, settings)
  local kinds = settings.kind ~= "margins" and { settings.kind } or { "levels", margins.kinds(found)[3] }
  local panels = list.map(kinds, function(kind)
    return panel_of(found, kind)
  end)
  return { panels = panels, width = 4.4, height = 3.7 }
end

return margins
