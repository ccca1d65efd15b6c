-- A scan's pictures: volcano, QQ, the p-values' histogram, and incidence against latency.

local core = require "plateau.core"
local list = require "plateau.base.list"
local tables = require "plateau.report.discovery.tables"
local text = require "plateau.base.text"

local scan = {}

local MOST_NAMED, BINS = 12, 20
local CELLS = 150 -- across a panel; points that fall in one cell are drawn once

---@param p number
---@return number
local function surprise(p)
  return -math.log(math.max(p, 1e-300), 10)
end

---@class plateau.Point
---@field x number
---@field y number
---@field kind integer which series
---@field name? string

---@param points plateau.Point[]
---@return fun(point: plateau.Point): number, number place as shares of the panel
local function placer(points)
  local low, high = { x = math.huge, y = math.huge }, { x = -math.huge, y = -math.huge }
  for _, point in ipairs(points) do
    low.x, high.x = math.min(low.x, point.x), math.max(high.x, point.x)
    low.y, high.y = math.min(low.y, point.y), math.max(high.y, point.y)
  end
  return function(point)
    return (point.x - low.x) / (high.x - low.x + 1e-9), (point.y - low.y) / (high.y - low.y + 1e-9)
  end
end

---Names the first points that have one, as far as the names do not cover one another.
---@param points plateau.Point[]
---@param place fun(point: plateau.Point): number, number
---@return plateau.PointLabel[]
local function labels_of(points, place)
  local labels, boxes = {}, {}
  for _, point in ipairs(points) do
    if point.name and #labels < MOST_NAMED then
      local x, y = place(point)
      local width, left = 0.03 + 0.021 * math.min(text.length(point.name), 32), x > 0.5
      local box = { from = left and x - width or x, to = left and x or x + width, y = y }
      local clashes = list.filter(boxes, function(other)
        return math.abs(other.y - y) < 0.045 and other.from < box.to and box.from < other.to
      end)
      if #clashes == 0 then
        boxes[#boxes + 1], labels[#labels + 1] =
          box, { x = point.x, y = point.y, text = point.name, left = left, group = 7 }
      end
    end
  end
  return labels
end

---A genome's points would make a file of megabytes, with most of them hidden.
---@param points plateau.Point[] the most notable first
---@param kinds { label: string?, group: integer? }[]
---@return plateau.Series[]
---@return plateau.PointLabel[]
local function scatter(points, kinds)
  local place, taken = placer(points), {}
  local series = list.map(kinds, function(kind)
    return { style = "points", x = {}, y = {}, thin = true, label = kind.label, group = kind.group }
  end)
  for _, point in ipairs(points) do
    local x, y = place(point)
    local cell = (math.floor(x * CELLS) * (CELLS + 1) + math.floor(y * CELLS)) * #kinds + point.kind
    if not taken[cell] then
      taken[cell] = true
      table.insert(series[point.kind].x, point.x)
      table.insert(series[point.kind].y, point.y)
    end
  end
  return series, labels_of(points, place)
end

---The genes that were tested, as records.
---@param found plateau.Scan
---@param fields string[] numeric columns
---@return table[]
local function genes_of(found, fields)
  local genes = list.map(list.first(found.table:column "name", found.tested), function(name)
    return { name = name }
  end)
  for _, field in ipairs(fields) do
    local values = found.table:column(field)
    for row, gene in ipairs(genes) do
      gene[field] = values[row]
    end
  end
  return genes
end

---@param found plateau.Scan
---@return plateau.ListName[]
local function lists_of(found)
  return found.parts.supported and tables.LISTS or { "any" }
end

local FIGURES = {}

---Every gene has a one-step estimate, score over root of events, though only the findings are fitted.
---@param found plateau.Scan
---@return plateau.Figure
function FIGURES.volcano(found)
  local points = list.map(genes_of(found, { "z_any", "p_any", "fdr_any" }), function(gene)
    local kind = gene.fdr_any > found.fdr and 1 or gene.z_any < 0 and 2 or 3
    return {
      x = gene.z_any / math.sqrt(found.events),
      y = surprise(gene.p_any),
      kind = kind,
      name = kind > 1 and gene.name or nil,
    }
  end)
  local series, labels = scatter(
    points,
    { { label = "Not found" }, { label = "Better outcome", group = 1 }, { label = "Worse outcome", group = 2 } }
  )
  local panel = {
    title = ("%s at FDR %g"):format(text.count(#found.any, "gene"), found.fdr),
    x = { label = "Log hazard ratio for one SD, from the score" },
    y = { label = "-log10 p, any effect", min = 0 },
    series = series,
    labels = labels,
    rules = { { y = surprise(found.fdr * math.max(#found.any, 1) / found.tested) } },
  }
  return { panels = { panel }, width = 5.4, height = 4.2, shared_legend = true }
end

---@param found plateau.Scan
---@return plateau.Figure
function FIGURES.qq(found)
  local points, kinds, most = {}, {}, surprise(0.5 / found.tested)
  for k, name in ipairs(lists_of(found)) do
    local p = list.first(found.table:column("p_" .. name), found.tested)
    table.sort(p)
    for rank, value in ipairs(p) do
      points[#points + 1] = {
        x = surprise((rank - 0.5) / #p),
        y = surprise(value --[[@as number]]),
        kind = k,
      }
    end
    kinds[k] = { label = tables.TITLES[name], group = k }
  end
  local panel = {
    x = { label = "Expected by chance, -log10 p", min = 0 },
    y = { label = "Observed, -log10 p", min = 0 },
    series = list.concat({ { style = "rule", x = { 0, most }, y = { 0, most } } }, (scatter(points, kinds))),
    remark = ("Inflation %.2f"):format(found.inflation),
  }
  return { panels = { panel }, width = 4.6, height = 4 }
end

---@param found plateau.Scan
---@return plateau.Figure
function FIGURES.histogram(found)
  local bars = { style = "bars", x = {}, y = {}, group = 1 }
  for bin = 1, BINS do
    bars.x[bin], bars.y[bin] = (bin - 0.5) / BINS, 0
  end
  -- The Cox score's p-values are uniform by chance. Combined ones are so only where they are small.
  for _, p in ipairs(list.first(core.array(core.two_sided(found.table.columns.z_any.values)), found.tested)) do
    local bin = math.min(BINS, 1 + math.floor(p * BINS))
    bars.y[bin] = bars.y[bin] + 1
  end
  local panel = {
    x = { label = "p-value of the Cox score", min = 0, max = 1 },
    y = { label = "Genes", min = 0 },
    series = {
      bars,
      {
        style = "line",
        x = { 0, 1 },
        y = { found.tested / BINS, found.tested / BINS },
        group = 7,
        dashed = true,
        thin = true,
        label = "By chance",
      },
    },
  }
  return { panels = { panel }, width = 4.6 }
end

---@param found plateau.Scan
---@return plateau.Figure
function FIGURES.parts(found)
  local points = list.map(
    genes_of(found, { "z_incidence", "z_latency", "fdr_incidence", "fdr_latency" }),
    function(gene)
      local kind = 1 + (gene.fdr_incidence <= found.fdr and 1 or 0) + (gene.fdr_latency <= found.fdr and 2 or 0)
      return { x = gene.z_incidence, y = gene.z_latency, kind = kind, name = kind > 1 and gene.name or nil }
    end
  )
  local series, labels = scatter(points, {
    { label = "Neither" },
    { label = "Incidence", group = 1 },
    { label = "Latency", group = 2 },
    { label = "Both", group = 3 },
  })
  local panel = {
    x = { label = "Incidence z (right: fewer are cured)" },
    y = { label = "Latency z (up: earlier events)" },
    series = series,
    labels = labels,
    rules = { { x = 0 }, { y = 0 } },
  }
  return { panels = { panel }, width = 5.2, height = 4.4, shared_legend = true }
end

---@param found plateau.Scan
---@return string[]
function scan.kinds(found)
  return { "volcano", "qq", "histogram", found.parts.supported and "parts" or nil }
end

---@param found plateau.Scan
---@param settings table
---@return plateau.Figure
function scan.draw(found, settings)
  return FIGURES[settings.kind](found)
end

return scan
