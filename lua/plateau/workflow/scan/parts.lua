-- Whether the data can tell an effect on incidence from one on latency.

local core = require "plateau.core"
local curetest = require "plateau.workflow.curetest"
local errors = require "plateau.base.errors"
local options = require "plateau.base.options"
local value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"

---@class plateau.Attribution
---@field supported boolean
---@field verdict string curetest's on the data up to the horizon, or "not asked" or "not tested"
---@field horizon number where the plateau is read
---@field uncured? number the share of those free of the event by then who may still have it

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

---@param outcome plateau.Outcome
---@param coarse? string stset's option
---@param settings { cure: boolean?, threads: integer? }
---@return plateau.Attribution
function parts.judge(outcome, coarse, settings)
  local horizon = core.reliable_horizon(outcome)
  if settings.cure == false then
    return { supported = false, verdict = "not asked", horizon = horizon }
  end
  local tested, test =
    errors.attempt(curetest.evidence, cut(outcome, horizon), { threads = settings.threads, coarse = coarse })
  if not tested then
    return { supported = false, verdict = "not tested", horizon = horizon }
  end
  local uncured = test.supported and test.receus.uncured_share * (1 - test.receus.cure_fraction) or nil
  return { supported = test.supported, verdict = test.verdict, horizon = horizon, uncured = uncured }
end

return parts
