-- The forest plot of subgroups: a panel for each part, and a row of panels for each arm against the control.

local captions = require "plateau.data.captions"
local effects = require "plateau.report.effects"
local estimates = require "plateau.report.estimates"
local list = require "plateau.base.list"

local subgroups = {}

-- One wide interval must not squeeze the others, so the axis ends here.
local WIDEST = 20

---@param found plateau.Subgroups
---@param comparison table
---@param part plateau.Part
---@param group integer
---@return plateau.Panel
local function panel_of(found, comparison, part, group)
  local drawn, ticks, right = { style = "x_interval", x = {}, y = {}, low = {}, high = {}, group = group }, {}, {}
  local function add(label, said)
    local y = -#right - 1
    ticks[#ticks + 1], right[#right + 1] = label ~= "" and { y, label } or nil, { y = y, text = said }
  end
  add(group == 2 and "Events/patients" or "", found.parts[2] and "" or "Ratio, and events/patients")
  for _, block in ipairs(comparison.blocks) do
    for _, own in ipairs(block.groups) do
      local effect, treated, control = own.effects[part], own.treated, own.control
      local counts = ("%d/%d v %d/%d"):format(treated.events, treated.patients, control.events, control.patients)
      local name = block.variable and captions.term(found.labels, block.variable) .. ": " .. own.label or own.label
      -- The first panel names the rows, and the second counts them.
      add(group == 1 and name or counts, effects.ratio(effect) .. (found.parts[2] and "" or "   " .. counts))
      if effect.ratio and math.abs(math.log(effect.ratio)) < math.log(WIDEST) then
        local k = #drawn.x + 1
        drawn.x[k], drawn.y[k] = effect.ratio, -#right
        drawn.low[k], drawn.high[k] = math.max(effect.ratio_lower, 1 / WIDEST), math.min(effect.ratio_upper, WIDEST)
      end
    end
    add("", block.interaction[part] and "Interaction " .. estimates.p(block.interaction[part]) or "")
  end
  local overall = comparison.blocks[1].groups[1].effects[part].ratio
  local y = { min = -#right - 0.6, max = -0.4, ticks = ticks }
  return {
    title = ("%s: %s v %s"):format(effects.PARTS[part], comparison.treated, comparison.control),
    x = { label = effects.heading(effects.RATIOS[found.ratio_kinds[part]], found.level), log = true },
    y = y,
    series = { drawn, overall and { style = "line", x = { overall, overall }, y = { y.min, y.max }, thin = true } },
    rules = { { x = 1 } },
    right = right,
    height = 1.05 + 0.2 * #right,
  }
end

---@return string[]
function subgroups.kinds()
  return { "subgroups" }
end

---@param found plateau.Subgroups
---@return plateau.Figure
function subgroups.draw(found)
  local panels = {}
  for _, comparison in ipairs(found.comparisons) do
    list.append(
      panels,
      list.map(found.parts, function(part, group)
        return panel_of(found, comparison, part, group)
      end)
    )
  end
  return { panels = panels, columns = #found.parts, width = found.parts[2] and 5 or 7 }
end

return subgroups
