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
-- Ratios of standard deviations, judged from FEWEST patients. A subgroup is often much narrower, but seldom wider.
local MOST_WIDER, MOST_NARROWER, FEWEST = 3, 10, 10
-- A chance of an event that is off by less than this may be significant, but is still of use.
local MOST_CHANCE_GAP = 0.1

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

---@param overall { predicted: number, observed: number?, lower: number?, upper: number? } chances of an event
---@return string? warning
function mismatch.of_chances(overall)
  local predicted, observed = overall.predicted, overall.observed
  local outside = overall.lower and (predicted < overall.lower or predicted > overall.upper)
  if not outside or math.abs(predicted - observed) <= MOST_CHANCE_GAP then
    return nil
  end
  local message = "The model predicts an event for %.0f%% of these patients, and %.0f%% had one by the horizon. "
    .. "It may still rank them, but its chances do not hold in this cohort."
  return message:format(100 * predicted, 100 * observed)
end

---@param terms plateau.FittedTerm[]
---@param columns plateau.Vector[] their values in the cohort
---@param n integer
---@return string? warning
function mismatch.of_variables(terms, columns, n)
  local found, shifted, stretched, worst = core.summarize(columns, n, list.range(n)), {}, {}, 0
  for j, term in ipairs(terms) do
    if term.coefficient ~= 0 and not term.level then
      local shift, ratio = math.abs(found.mean[j] - term.mean) / term.sd, found.sd[j] / term.sd
      local varies = found.present[j] >= FEWEST and found.min[j] < found.max[j]
      -- The mean of a few patients strays further by chance.
      if shift > MOST_SHIFT + 2 / math.sqrt(found.present[j]) then
        shifted[#shifted + 1], worst = term.name, math.max(worst, shift)
      elseif varies and (ratio > MOST_WIDER or ratio < 1 / MOST_NARROWER) then
        stretched[#stretched + 1] = term.name
      end
    end
  end
  local signs = {}
  if shifted[1] then
    local message = "The mean of %s is up to %s standard deviations from that in training."
    signs[1] = message:format(text.some(list.unique(shifted)), text.number(worst, 2))
  end
  if stretched[1] then
    signs[#signs + 1] = ("The spread of %s is far from that in training."):format(text.some(list.unique(stretched)))
  end
  local consequence = " If these data have other units or transforms, the predictions are wrong."
  return signs[1] and table.concat(signs, " ") .. consequence
end

return mismatch
