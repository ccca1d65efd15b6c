-- A discovery's pictures: its scan's, a heat map, survival by module, the pathways and the components.

local km = require "plateau.report.graphs.km"
local list = require "plateau.base.list"
local scan = require "plateau.report.graphs.scan"
local tables = require "plateau.report.discovery.tables"
local text = require "plateau.base.text"

local discovery = {}

local MOST_SETS = 15
local COLOUR_GAIN = 2 -- the tiles' scale ends at 2.5, and a band's mean seldom passes half of that

---@param names string[]
---@return plateau.Axis axis with a row for each, at -1, -2 and so on
local function named_rows(names)
  local ticks = list.map(names, function(name, row)
    return { -row, name }
  end)
  return { ticks = ticks, min = -#names - 0.5, max = -0.5 }
end

---@param source plateau.Frame
---@param rows integer[]
---@param fields { name: string, label: string }[] columns of p-values or FDRs
---@return plateau.Series[]
local function dots(source, rows, fields)
  return list.map(fields, function(field, k)
    local series = { style = "points", x = {}, y = {}, group = k, label = field.label }
    for place, row in ipairs(rows) do
      series.x[place], series.y[place] = -math.log(math.max(source.columns[field.name].values[row], 1e-300), 10), -place
    end
    return series
  end)
end

local FIGURES = {}

---@param found plateau.Discovery
---@return plateau.Figure
function FIGURES.heatmap(found)
  local map, tiles = assert(found.heat_map), { style = "tiles", x = {}, y = {}, low = {} }
  for row = #map.rows, 1, -1 do
    for band, mean in ipairs(map.rows[row]) do
      local k = #tiles.x + 1
      tiles.x[k], tiles.y[k], tiles.low[k] = band, -row, COLOUR_GAIN * mean
    end
  end
  local bands, edge = #map.rows[1], map.event_bands + 0.5
  local ticks =
    { { edge / 2, "Event, early to late" }, edge < bands and { (edge + bands) / 2, "Censored, early to late" } or nil }
  local y = named_rows(map.genes)
  local panel = {
    x = {
      label = "Patients in bands; orange is high expression, blue low",
      ticks = ticks,
      min = 0.5,
      max = bands + 0.5,
    },
    y = y,
    series = { tiles, { style = "line", x = { edge, edge }, y = { y.min, y.max }, group = 7, dashed = false } },
  }
  return { panels = { panel }, width = 7.5, height = 1.1 + 0.15 * #map.genes }
end

---@param found plateau.Discovery
---@return plateau.Figure
function FIGURES.modules(found)
  local rows = list.positions(found.modules.table:column "name")
  local panels = list.map(found.module_curves, function(curves)
    local module = found.modules.members[curves.name]
    local title = ("%s: %s +%d"):format(
      module.name,
      text.shorten(table.concat(list.first(module.genes, 2), ", "), 32),
      #module.genes - 2
    )
    local panel = km.draw(curves.km, { kind = km.kinds(curves.km)[1] }).panels[1]
    panel.title = title
    panel.remark = "FDR " .. text.p_value(found.modules.table.columns.fdr_any.values[rows[module.name]])
    return panel
  end)
  return { panels = panels, columns = 2, width = 4.6, height = 4.2 }
end

---@param found plateau.Discovery
---@return plateau.Figure
function FIGURES.pathways(found)
  local source = found.sets.table
  local all = source:column "name"
  local names = list.first(
    list.unique(list.concat(tables.leading_sets(found.sets, "any"), list.first(all, found.sets.tested))),
    MOST_SETS
  )
  local row_of = list.positions(all)
  local rows = list.map(names, function(name)
    return row_of[name]
  end)
  local panel = {
    x = { label = "-log10 FDR", min = 0 },
    y = named_rows(names),
    series = dots(
      source,
      rows,
      { { name = "fdr_any", label = "Associated" }, { name = "fdr_stands_out_any", label = "Stands out" } }
    ),
    rules = { { x = -math.log(found.fdr, 10) } },
    right = list.map(rows, function(row, place)
      return {
        y = -place,
        text = ("%d of %d"):format(source.columns.matched.values[row], source.columns.size.values[row]),
      }
    end),
  }
  return { panels = { panel }, width = 7, height = 1.1 + 0.22 * #names, shared_legend = true }
end

---@param found plateau.Discovery
---@return plateau.Figure
function FIGURES.confounding(found)
  local source = found.confounding.components
  local names = list.map(source:column "share", function(share, k)
    return ("Component %d (%.0f%%)"):format(k, 100 * share)
  end)
  local panel = {
    x = { label = "-log10 p", min = 0 },
    y = named_rows(names),
    series = dots(
      source,
      list.range(source.size),
      { { name = "p_outcome", label = "Outcome" }, { name = "p_follow_up", label = "Follow-up" } }
    ),
    rules = { { x = -math.log(found.confounding.level, 10) } },
  }
  return {
    panels = { scan.draw(found.scan, { kind = "histogram" }).panels[1], panel },
    width = 4.6,
    shared_legend = true,
  }
end

---@param found plateau.Discovery
---@return string[]
function discovery.kinds(found)
  local kinds = scan.kinds(found.scan)
  kinds[#kinds + 1] = found.heat_map and "heatmap"
  kinds[#kinds + 1] = found.module_curves[1] and "modules"
  kinds[#kinds + 1] = found.sets and "pathways"
  return list.append(kinds, { "confounding" })
end

---@param found plateau.Discovery
---@param settings table
---@return plateau.Figure
function discovery.draw(found, settings)
  return FIGURES[settings.kind] and FIGURES[settings.kind](found) or scan.draw(found.scan, settings)
end

return discovery
