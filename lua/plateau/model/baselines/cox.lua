-- A step function: `hazard[k]` is the cumulative hazard from `times[k]` on. With `zero_tail`, as in the cure model,
-- none of the susceptible outlive the last of the times.

local list = require "plateau.base.list"

local cox = {}

---@param baseline plateau.Baseline
---@param risk number
---@param time number
---@return number
function cox.survival(baseline, risk, time)
  local times = baseline.times
  local passed = list.count_up_to(times, time)
  local hazard = baseline.zero_tail and time > times[#times] and math.huge or baseline.hazard[passed] or 0
  return math.exp(-math.exp(math.log(hazard) + risk))
end

---It has no shape or rate to show.
---@return table<string, number>
function cox.report()
  return {}
end

return cox
