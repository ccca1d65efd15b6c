-- An outcome that hides something, completed by one step of EM under the model without genes. Each patient becomes a
-- few weighted rows with exact times, whose residuals add up to the patient's own.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"
local working = require "plateau.model.working"

---@class plateau.Completion
---@field outcome plateau.Outcome with entry and weight at most
---@field forced plateau.Vector[] in its rows
---@field patients? plateau.Groups of its rows, if a patient has several
---@field has_plateau? boolean whether the model that completed it has one

local completion = {}

local PIECES = 4

---The likeliest of a few cure models, ready to predict.
---@param seen plateau.Outcome
---@param forced plateau.Vector[]
---@param owner string
---@return plateau.PredictionJob
local function smooth_model(seen, forced, owner)
  local columns = { incidence = forced, latency = forced }
  local fitted = working.fit(seen, columns, working.MIXTURES)
    or errors.raise("%s: no model of this outcome has a maximum, even without genes; force in fewer variables", owner)
  return fitted(columns, seen.n)
end

---@alias plateau.Piece { time: plateau.Formula, event: plateau.Formula, share: plateau.Formula }

---A death is the disease's with the chance that its hazard has in the total, and otherwise censors.
---@param seen plateau.Outcome
---@param job plateau.PredictionJob
---@return plateau.Piece[]
local function by_cause(seen, job)
  local excess = core.predict(options.merge(job, { quantity = "hazard", times = seen.time })).value
  local share = { "otherwise", { "divide", excess, { "add", excess, seen.background } }, 1 }
  return {
    { time = seen.time, event = seen.event, share = share },
    { time = seen.time, event = 0, share = { "subtract", 1, share } },
  }
end

---An event lies in each quarter of its interval with the chance that the model gives that quarter.
---@param seen plateau.Outcome
---@param job plateau.PredictionJob
---@return plateau.Piece[]
local function by_time(seen, job)
  local width = { "multiply", seen.event, { "subtract", seen.time, seen.lower } }
  local function time_at(k)
    return vector.of({ "subtract", seen.time, { "multiply", width, 1 - k / PIECES } }, seen.n)
  end
  local survival = {}
  for k = 0, PIECES do
    survival[k] = core.predict(options.merge(job, { quantity = "survival", times = time_at(k) })).value
  end
  return list.map(list.range(PIECES), function(k)
    local share =
      { "divide", { "subtract", survival[k - 1], survival[k] }, { "subtract", survival[0], survival[PIECES] } }
    return { time = time_at(k - 0.5), event = seen.event, share = { "max", { "otherwise", share, 1 / PIECES }, 0 } }
  end)
end

---@param seen plateau.Outcome
---@param forced plateau.Vector[]
---@param owner string
---@return plateau.Completion
function completion.of(seen, forced, owner)
  if not seen.lower and not seen.background then
    return { outcome = seen, forced = forced }
  elseif seen.lower and seen.background then
    errors.raise("%s cannot take background mortality and interval-censored times into account together", owner)
  end
  local job = smooth_model(seen, forced, owner)
  local rows, fields = {}, { time = {}, event = {}, share = {} }
  for _, piece in ipairs((seen.lower and by_time or by_cause)(seen, job)) do
    list.append(rows, list.range(seen.n))
    for name, values in pairs(fields) do
      list.append(values, core.array(vector.of(piece[name], seen.n)))
    end
  end
  local copies = seen:take(rows)
  return {
    outcome = value.new {
      time = core.vector(fields.time),
      event = core.vector(fields.event),
      entry = copies.entry,
      weight = vector.of({ "multiply", core.vector(fields.share), copies.weight or 1 }, #rows),
    },
    forced = core.gather(forced, seen.n, rows),
    patients = core.group_rows({ core.vector(rows) }, #rows),
    has_plateau = job.model.cure ~= "none",
  }
end

return completion
