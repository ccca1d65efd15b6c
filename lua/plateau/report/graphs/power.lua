-- A planned trial's power against its size.

local power = {}

---@return string[]
function power.kinds()
  return { "power" }
end

---@param plan plateau.Power
---@return plateau.Figure
function power.draw(plan)
  local panel = {
    x = { label = "Patients in all", min = 0 },
    y = { label = "Power", min = 0, max = 1 },
    series = {
      { style = "line", x = plan.curve.n, y = plan.curve.power, group = 1 },
      { style = "points", x = plan.table:column "n", y = plan.table:column "power", group = 1 },
    },
  }
  return { panels = { panel }, width = 4.6, height = 3.4 }
end

return power
