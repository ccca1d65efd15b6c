-- Whether the data can tell an effect on incidence from one on latency.

local coarse = require "plateau.model.coarse"
local core = require "plateau.core"
local curetest = require "plateau.workflow.curetest"
local errors = require "plateau.base.errors"
local options = require "plateau.base.options"
local value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"
local working = require "plateau.model.working"

---@class plateau.Attribution
---@field supported boolean
---@field verdict string curetest's while enough are followed, or "not asked", "several rows" or "not tested"
---@field horizon number where the plateau is read
---@field unit? string of time
---@field uncured? number at most this share of those free of the event by then will still have it

local parts = {}

---Everyone is censored at the horizon, so that an event among the last few patients changes nothing. One in an interval
---that spans the horizon stays.
---@param outcome plateau.Outcome
---@param horizon number
---@return plateau.Outcome
local function cut(outcome, horizon)
  local kept = outcome:take(vector.integers((vector.where({ "below", outcome.entry or 0, horizon }, outcome.n))))
  local seen = { "both", kept.event, { "at_most", kept.lower or kept.time, horizon } }
  local time = vector.of({ "choose", seen, kept.time, { "min", kept.time, horizon } }, kept.n)
  local fields = options.merge(kept, { time = time, event = vector.of(seen, kept.n) })
  fields.lower, fields.cause = kept.lower and vector.of({ "choose", seen, kept.lower, time }, kept.n), nil
  return value.new(fields)
end

---The share who will still have the event after a time, one standard error above the likeliest law's estimate. A
---plateau that passed its test looks flatter than it is, so the estimate itself would credit incidence with delays.
---@param seen plateau.Outcome
---@param time number
---@return number?
local function most_uncured(seen, time)
  local best, model = working.likeliest({ outcome = seen }, working.MIXTURES, { robust = seen.weight ~= nil })
  if not best or best.stop ~= "maximum" then
    return nil
  end
  local intercept, log_rate, log_shape = table.unpack(core.array(best.estimate))
  local cured = core.predict {
    model = model,
    baseline = core.vector { log_rate, log_shape },
    incidence = core.vector { intercept },
    latency = core.vector { 0 },
    quantity = "cured",
    time = time,
    uncertainty = { covariance = best.robust or best.covariance, flat = best.flat },
    standardized = {},
    z = 1,
  }
  return cured.lower[1] > 0 and 1 - cured.lower[1] or nil
end

---@param outcome plateau.Outcome
---@param declared plateau.DeclaredOutcome
---@param settings { cure: boolean?, threads: integer? }
---@return plateau.Attribution
function parts.judge(outcome, declared, settings)
  local followed, horizon = core.reliable_horizon(outcome)
  local judged = { supported = false, verdict = "not asked", horizon = horizon, unit = declared.unit }
  if outcome.subject then
    judged.verdict = "several rows"
  elseif settings.cure ~= false then
    local seen = cut(outcome, followed)
    local tested, test =
      errors.attempt(curetest.evidence, seen, { threads = settings.threads, coarse = declared.coarse })
    judged.uncured = tested and test.supported and most_uncured(coarse.read(seen, declared.coarse), horizon) or nil
    judged.supported = judged.uncured ~= nil
    judged.verdict = not tested and "not tested"
      or judged.supported ~= test.supported and "short follow-up"
      or test.verdict
  end
  return judged
end

return parts
