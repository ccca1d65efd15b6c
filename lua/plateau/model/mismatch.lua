-- Signs that a cohort is not on the scales that a model was trained on. Its predictions would then be wrong.

local core = require "plateau.core"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local text = require "plateau.base.text"

local mismatch = {}

-- Less than the 7 between days and weeks, and more than follow-up usually differs.
local MOST_TIME_RATIO = 5
-- In training standard deviations. A subgroup, such as the oldest patients, stays within this.
local MOST_SHIFT = 3

---@param model plateau.Fit
---@param time plateau.Vector the cohort's, without missing values
---@return string? warning
function mismatch.of_times(model, time)
  local mean = core.moments({ time }, #time)[1]
  local ratio = mean / (model.mean_time or mean)
  if math.max(ratio, 1 / ratio) <= MOST_TIME_RATIO then
    return nil
  end
  local message = "Times average %s here and %s in training (%s). They must share a unit; stset has a scale for that."
  return message:format(text.number(mean, 3), text.number(model.mean_time, 3), outcome.time_name(model.outcome))
end

---@param terms plateau.FittedTerm[]
---@param columns plateau.Vector[] their values in the cohort
---@param n integer
---@return string? warning
function mismatch.of_variables(terms, columns, n)
  local found, shifted, worst = core.summarize(columns, n, list.range(n)), {}, 0
  for j, term in ipairs(terms) do
    local shift = math.abs(found.mean[j] - term.mean) / term.sd
    -- The mean of a few patients strays further by chance.
    if term.coefficient ~= 0 and not term.level and shift > MOST_SHIFT + 2 / math.sqrt(found.present[j]) then
      shifted[#shifted + 1], worst = term.name, math.max(worst, shift)
    end
  end
  local message = "The mean of %s is up to %s standard deviations from that in training. "
    .. "If these data have other units or transforms, the predictions are wrong."
  return shifted[1] and message:format(text.some(list.unique(shifted)), text.number(worst, 2))
end

return mismatch
