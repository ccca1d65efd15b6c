-- The pictures that only a blend or a model of trees has.

local list = require "plateau.base.list"
local wording = require "plateau.report.wording.learned"

local learned = {}

---@param model plateau.Fit
---@return string[]
function learned.kinds(model)
  local details = model.details or {}
  local splits = details.importance and (next(details.importance.incidence) or next(details.importance.latency))
  return { details.share_logliks and "tuning" or splits and "importance" or nil }
end

---@param model plateau.Fit
---@param part plateau.Part
---@param group integer
---@return plateau.Panel?
local function importance_panel(model, part, group)
  local points, ticks = { style = "points", x = {}, y = {}, group = group }, {}
  for k, gene in ipairs(wording.important(model, part)) do
    points.x[k], points.y[k], ticks[k] = gene.percent, -k, { -k, gene.name }
  end
  return ticks[1]
    and {
      title = part == "incidence" and "Incidence" or "Latency",
      x = { label = "Share of the gain (%)", min = 0, max = 1.1 * points.x[1] },
      y = { min = -#ticks - 0.6, max = -0.4, ticks = ticks },
      series = { points },
      height = 1.1 + 0.22 * #ticks,
    }
end

---@param model plateau.Fit
---@return plateau.Figure
function learned.draw(model)
  local details = model.details or {}
  if details.importance then
    local panels = list.concat({ importance_panel(model, "incidence", 1) }, { importance_panel(model, "latency", 2) })
    return { panels = panels, columns = #panels, width = 4.4 }
  end
  local shares = list.map(details.share_logliks, function(_, k)
    return (k - 1) / (#details.share_logliks - 1)
  end)
  local panel = {
    x = { label = "Share of the sparse model", min = 0, max = 1 },
    y = { label = "Held-out log-likelihood" },
    series = { { style = "line", x = shares, y = details.share_logliks, group = 1 } },
    rules = { { x = details.sparse_share } },
  }
  return { panels = { panel } }
end

return learned
