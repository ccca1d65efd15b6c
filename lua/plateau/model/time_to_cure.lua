-- The time to cure (Boussari et al. 2018): when a patient who is still event-free has a given chance of being cured.

local core = require "plateau.core"
local options = require "plateau.base.options"
local vector = require "plateau.data.vector"

local time_to_cure = {}

-- The search spans this many e-folds to each side of a typical time, and halves that to about 1e-12.
local SPAN, HALVINGS = 20, 44

---The chance rises with time, so bisection finds where it passes the goal, also on a step baseline.
---@param job plateau.PredictionJob without an uncertainty
---@param goal number
---@param typical number a time
---@return plateau.Vector times 0 where the chance starts above the goal, and missing where it never gets there
function time_to_cure.find(job, goal, typical)
  local n = #job.latency
  local function reached(time)
    local chance = core.predict(options.merge(job, { quantity = "cured", times = vector.of(time, n) })).value
    return { "at_least", chance, goal }
  end
  local width, high = 2 * SPAN, vector.of(math.log(typical) + SPAN, n)
  local ever = reached { "exp", high }
  for _ = 1, HALVINGS do
    width = width / 2
    local middle = { "subtract", high, width }
    high = vector.of({ "choose", reached { "exp", middle }, middle, high }, n)
  end
  return vector.of({ "choose", reached(0), 0, { "choose", ever, { "exp", high }, 0 / 0 } }, n)
end

---The standard error of the log of a time, taken as the time at which the chance of cure has its value there. That
---chance rises at its own value times the hazard.
---@param job plateau.PredictionJob
---@param times plateau.Vector
---@return plateau.Formula
local function log_error(job, times)
  local at = vector.of({ "choose", { "otherwise", times, 0 }, times, 1 }, #times)
  local chance = core.predict(options.merge(job, { quantity = "cured", times = at }))
  local hazard = core.predict(options.merge(job, { quantity = "hazard", times = at })).value
  return { "divide", chance.se, vector.fold("multiply", { chance.value, hazard, times }) }
end

---By the delta method on log time. Later times are less certain, so each limit takes the error at its own place.
---@param job plateau.PredictionJob with an uncertainty and a smooth baseline
---@param times plateau.Vector
---@return plateau.Vector lower missing, as is the upper, where the time is 0
---@return plateau.Vector upper
function time_to_cure.limits(job, times)
  local function limit(z, error)
    return vector.of({ "multiply", times, { "exp", { "multiply", error, z } } }, #times)
  end
  local first = vector.of(log_error(job, times), #times)
  local function refined(z)
    return limit(z, { "otherwise", log_error(job, limit(z, first)), first })
  end
  return refined(-job.z), refined(job.z)
end

return time_to_cure
