-- What `analyze` decides for the user: the clinical model's latency, and the horizon of the predictions.

local cohort = require "plateau.model.evaluation.cohort"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local horizon = require "plateau.model.evaluation.horizon"
local list = require "plateau.base.list"

local choices = {}

---The default has hazard ratios, which readers know, so it yields only to a law with considerably more support.
local USUAL, CLEARLY_BETTER = "weibull", 4

---@class plateau.LatencyChoice
---@field model string
---@field usual string the default, which the models with genes keep unless the user names another
---@field lead? number by how much its AIC is below the default's, if the data chose it

---@param test plateau.Curetest
---@param cure boolean
---@param given string?
---@return plateau.LatencyChoice
function choices.latency(test, cure, given)
  local aic = {}
  for _, fit in ipairs(test.families) do
    aic[fit.family] = cure and fit.aic_cure or fit.aic_noncure
  end
  local best = USUAL
  for _, name in ipairs(families.NAMES) do
    best = aic[name] and aic[name] < (aic[best] or math.huge) and name or best
  end
  local lead = aic[USUAL] and aic[USUAL] - aic[best]
  if given or not lead or lead < CLEARLY_BETTER then
    return { model = given or USUAL, usual = given or USUAL }
  end
  return { model = best, usual = USUAL, lead = lead }
end

local LANDMARKS = {
  months = { 1, 2, 3, 6, 12, 18, 24, 36, 60, 120 },
  weeks = { 1, 2, 4, 8, 12, 26, 52, 104, 156, 260, 520 },
  days = { 1, 7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650 },
}

---@param latest number
---@param unit string?
---@return number
local function round_below(latest, unit)
  local power = 10 ^ math.floor(math.log(latest, 10) + 1e-12)
  local round = LANDMARKS[unit] and latest >= 1 and LANDMARKS[unit]
    or list.map({ 1, 2, 3, 5 }, function(digit)
      return tonumber(("%.12g"):format(digit * power))
    end)
  return round[math.max(1, list.count_up_to(round, latest))]
end

---One round time for all cohorts, as late as all can answer for. There is none if they share no such time.
---@param frames plateau.Frame[]
---@return number?
function choices.horizon(frames)
  local seen, latest = {}, math.huge
  for k, d in ipairs(frames) do
    local sound, patients = errors.attempt(cohort.of, d, "analyze")
    if not sound then
      return nil
    end
    seen[k] = patients
    local known, own = errors.attempt(horizon.choose, patients, nil, "analyze")
    latest = known and math.min(latest, own) or latest
  end
  local round = latest < math.huge and round_below(latest, frames[1].outcome.unit) or nil
  for _, one in ipairs(round and seen or {}) do
    if not errors.attempt(horizon.choose, one, round, "analyze") then
      return #frames > 1 and choices.horizon { frames[1] } or nil
    end
  end
  return round
end

return choices
