-- Adaptive knockoffs (Ren and Candes 2023). Every knockoff is a rival that blurs the fit. So units that lead by little
-- give up their knockoffs, in stages, and a clearer fit ranks the rest again.
--
-- The FDR holds because the first fit settles which copy leads, the later ones only how far, and a unit always ranks
-- above those that were unmasked before it.

local core = require "plateau.core"

local unmasking = {}

---The lead that a unit needs to stay masked for each further fit.
unmasking.BARS = { 0.05, 0.15, 0.3 }

---Orders the units whose lead has fallen back under the bar that they cleared.
local TIE_BREAK = 1e-6

---@param importance plateau.Vector
---@param before integer
---@param count integer
---@param leader integer
---@return number lead of that copy over the mean of the others
local function lead_of(importance, before, count, leader)
  local values = table.move(importance --[[@as table]], before + 1, before + count, 1, {})
  local own, lead = values[leader], 0
  table.sort(values) -- so that not even rounding depends on which copy is real
  for _, value in ipairs(values) do
    lead = lead + (own - value)
  end
  return lead / (count - 1)
end

---Gives the evidence its `w`, and each gene the effect and probability of the last fit that masked it.
---@param plan { units: integer, unit_of: integer[] }
---@param evidence plateau.Evidence with every unit masked
---@param refit fun(masked: table<integer, any>): plateau.Evidence
function unmasking.refine(plan, evidence, refit)
  local count = #evidence.importance // plan.units
  local first_w, first_leaders = core.knockoff_statistics(evidence.importance, count - 1)
  local w, effect, probability = core.array(first_w), core.array(evidence.effect), core.array(evidence.probability)
  for _, bar in ipairs(unmasking.BARS) do
    local leaders = {}
    for unit, value in ipairs(w) do
      leaders[unit] = math.abs(value) >= bar and first_leaders[unit] or nil
    end
    if not next(leaders) then
      break
    end
    local clearer = refit(leaders)
    for unit, leader in pairs(leaders) do
      local lead = lead_of(clearer.importance, (unit - 1) * count, count, leader)
      w[unit] = math.max(lead, bar + TIE_BREAK * math.exp(lead)) * (leader == 1 and 1 or -1)
    end
    for j, unit in ipairs(plan.unit_of) do
      if leaders[unit] then
        effect[j], probability[j] = clearer.effect[j], clearer.probability[j]
      end
    end
  end
  evidence.w, evidence.effect, evidence.probability = core.vector(w), core.vector(effect), core.vector(probability)
end

return unmasking
