-- The time by which an event is predicted.

local errors = require "plateau.base.errors"
local survival = require "plateau.model.survival"

local horizon = {}

local STILL_FOLLOWED = 0.25

---The given horizon if the cohort can answer for it. Otherwise the earliest of the last event, the median follow-up
---and the last time with a quarter of the patients beyond it: past these, a few heavy weights would decide every score.
---@param time plateau.Vector
---@param event plateau.Vector
---@param given number?
---@param owner string
---@return number
function horizon.choose(time, event, given, owner)
  local curve = survival.curve(time, event)
  local first_event, supported
  for k, now in ipairs(curve.time) do
    first_event = first_event or curve.events[k] > 0 and now or nil
    supported = (curve.at_risk[k + 1] or 0) >= STILL_FOLLOWED * curve.n and now or supported
  end
  local last = curve.time[#curve.time]
  if not first_event or first_event == last then
    errors.raise("%s: nobody is followed beyond an event, so predictions cannot be scored; check stset", owner)
  elseif given and (given < first_event or given >= last) then
    local message = "%s: the horizon must lie between the first event (%.4g) and the end of follow-up (%.4g)"
    errors.raise(message, owner, first_event, last)
  end
  local follow_up = survival.follow_up(time, event) or last
  return given or math.max(first_event, math.min(curve.last_event, follow_up, supported or 0))
end

return horizon
