-- Whether the data can tell an effect on incidence from one on latency.

local core = require "plateau.core"
local curetest = require "plateau.workflow.curetest"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local value = require "plateau.data.outcome.value"

---@class plateau.Attribution
---@field supported boolean
---@field verdict string curetest's on the data up to the horizon, or "not asked", "competing risks" or "not tested"
---@field horizon number where the plateau is read
---@field uncured? number the share of those free of the event by then who may still have it

local parts = {}

---Everyone is censored at the horizon, so that an event among the last few patients changes nothing.
---@param outcome plateau.Outcome
---@param horizon number
---@return plateau.Outcome
local function cut(outcome, horizon)
  local kept = outcome:take(list.filter(list.range(outcome.n), function(i)
    return not outcome.entry or outcome.entry[i] < horizon
  end))
  local time = list.map(kept.time, function(t)
    return math.min(t, horizon)
  end)
  local event = list.map(kept.event, function(happened, i)
    return kept.time[i] <= horizon and happened or 0
  end)
  return value.new(options.merge(kept, { time = core.vector(time), event = core.vector(event) }))
end

---@param outcome plateau.Outcome
---@param settings { cure: boolean?, threads: integer? }
---@return plateau.Attribution
function parts.judge(outcome, settings)
  local horizon = core.reliable_horizon(outcome)
  if settings.cure == false or outcome.cause then
    return { supported = false, verdict = outcome.cause and "competing risks" or "not asked", horizon = horizon }
  end
  local seen = cut(outcome, horizon)
  local d = frame.new({ "t", "d" }, { seen.time, seen.event }):stset { time = "t", event = "d" }
  local tested, test = errors.attempt(curetest.run, d, { replicates = 19, threads = settings.threads })
  if not tested then
    return { supported = false, verdict = "not tested", horizon = horizon }
  end
  local uncured = test.supported and test.receus.uncured_share * (1 - test.receus.cure_fraction) or nil
  return { supported = test.supported, verdict = test.verdict, horizon = horizon, uncured = uncured }
end

return parts
