-- The forest plot of subgroups: a panel for each part, and a row of panels for each arm against the control.

local captions = require "plateau.data.captions"
local effects = require "plateau.report.wording.effects"
local estimates = require "plateau.report.wording.estimates"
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
  local drawn = { style = "x_interval", x = {}, y = {}, low = {}, high = {}, group = group }
  local rows, ticks, right = {}, {}, {}
  local function add(row, said)
    row.y = -#rows - 1
    rows[#rows + 1], ticks[#rows + 1], right[#rows + 1] = row, { row.y, row.name }, { y = row.y, text = said }
  end
  for _, block in ipairs(comparison.blocks) do
    if block.variable then
      local p = block.interaction[part]
      add({ name = captions.term(found.labels, block.variable) }, p and "Interaction " .. estimates.p(p) or "")
    end
    for _, own in ipairs(block.groups) do
      local effect, treated, control = own.effects[part], own.treated, own.control
      local counts = ("%d/%d v %d/%d"):format(treated.events, treated.patients, control.events, control.patients)
      add({ name = own.label, cell = counts, indented = block.variable ~= nil }, effects.ratio(effect))
      if effect.ratio and math.abs(math.log(effect.ratio)) < math.log(WIDEST) then
        local k = #drawn.x + 1
        drawn.x[k], drawn.y[k] = effect.ratio, -#right
        drawn.low[k], drawn.high[k] = math.max(effect.ratio_lower, 1 / WIDEST), math.min(effect.ratio_upper, WIDEST)
      end
    end
  end
  local overall = comparison.blocks[1].groups[1].effects[part].ratio
  local y = { min = -#right - 0.6, max = -0.4, ticks = ticks }
  return {
    title = effects.PARTS[part] .. (group == 1 and (": %s v %s"):format(comparison.treated, comparison.control) or ""),
    x = { label = effects.heading(effects.RATIOS[found.ratio_kinds[part]], found.level), log = true },
    y = y,
    series = list.concat(
      { overall and { style = "line", x = { overall, overall }, y = { y.min, y.max }, thin = true } },
      { drawn }
    ),
    rules = { { x = 1 } },
    stub = { title = "Events/patients", rows = rows },
    right = right,
    height = 1.15 + 0.2 * #right,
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
  return { panels = panels, columns = #found.parts, width = found.parts[2] and 4.6 or 6.5 }
end

return subgroups
