-- A latency gene beats its knockoffs in incidence too, since a patient who relapses late can pass for cured. The
-- chance of that does not depend on which copy is real, so it may steer the incidence list's threshold.
-- When times are intervals the reverse happens too, and the same holds with the parts exchanged.

local core = require "plateau.core"
local list = require "plateau.base.list"

---The probability from which a copy counts as found in latency.
local FOUND = 0.75

---A fit that finds few latency genes may face many, which it takes for noise. So each gene's odds of acting in latency
---are multiplied by 1 + this / (1 + the number found).
local UNDERCOUNT = 3

---The fit assumes that the parts choose their genes independently. These are the prior odds of overlap instead: that
---half the latency genes act in incidence too.
local OVERLAP_ODDS = 0.01

---@param probabilities number[] zero for a gene that the part was not offered
---@return number rate the share of offered copies that are in the model
local function inclusion_rate(probabilities)
  local sum, offered = 0, 0
  for at = 1, #probabilities do
    sum, offered = sum + probabilities[at], offered + (probabilities[at] > 0 and 1 or 0)
  end
  return offered > 0 and math.min(sum / offered, 0.5) or 0.5
end

---@param evidence table<plateau.Part, plateau.Evidence>
---@param w plateau.Vector in incidence; zero for the units that do not count
---@param leaders integer[] each unit's leading copy in incidence
---@return plateau.Vector chance that each unit's leading copy acts in latency and not in incidence
return function(evidence, w, leaders)
  local incidence, latency = core.array(evidence.incidence.importance), core.array(evidence.latency.importance)
  local rate, count = inclusion_rate(incidence), #incidence // #w

  ---The Bayes factor of a latency gene for overlap.
  local function support(at)
    local chance = math.min(incidence[at], 1)
    return (chance / rate + (1 - chance) / (1 - rate)) / 2
  end

  local found, odds = 0, OVERLAP_ODDS
  for at = 1, #latency do
    if latency[at] >= FOUND then
      found, odds = found + 1, odds * support(at)
    end
  end
  local apart, boost = 1 / (1 + odds), 1 + UNDERCOUNT / (1 + found)
  return core.vector(list.map(core.array(w), function(lead, unit)
    if lead == 0 then
      return 0
    end
    local at = (unit - 1) * count + leaders[unit]
    local fitted, out = math.min(latency[at], 1), math.max(1 - incidence[at], 0)
    local in_latency = boost * fitted / (boost * fitted + 1 - fitted)
    return in_latency * out * (apart + (1 - apart) / (2 * (1 - rate) * support(at)))
  end))
end
