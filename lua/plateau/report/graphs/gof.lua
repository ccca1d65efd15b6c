-- The cumulative hazard of a model's Cox-Snell residuals, against the diagonal.

local captions = require "plateau.data.captions"
local list = require "plateau.base.list"

local gof = {}

---@return string[]
function gof.kinds()
  return { "gof" }
end

---@param found plateau.Gof
---@return plateau.Figure
function gof.draw(found)
  local reach = 0
  local lines = list.map(found.curves, function(curve, g)
    reach = math.max(reach, curve.residual[#curve.residual])
    local label = found.by and captions.term(found.labels, found.by .. "=" .. curve.label)
    return { style = "line", x = curve.residual, y = curve.hazard, group = g, label = label }
  end)
  local diagonal = { style = "line", x = { 0, reach }, y = { 0, reach }, dashed = true, thin = true }
  local panel = {
    x = { label = "Cox-Snell residual", min = 0 },
    y = { label = "Its cumulative hazard", min = 0 },
    series = list.concat({ diagonal }, lines),
  }
  return { panels = { panel }, width = 4.2, height = 4 }
end

return gof
