-- What the splits of a comparison add up to.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local forecast = require "plateau.model.evaluation.forecast"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local vector = require "plateau.data.vector"
local worth = require "plateau.model.evaluation.worth"

local summaries = {}

---A model's mean, and its gain over the reference on the same splits.
---@param model plateau.Compared
---@param reference plateau.Compared
---@param metric plateau.Metric
---@param share number
---@return table record
local function summarize(model, reference, metric, share)
  local spread, gains, wins = forecast.spread(model.scores[metric]), {}, 0
  local record =
    { model = model.name, metric = metric, splits = #model.scores[metric], mean = spread.mean, sd = spread.sd }
  for _, split in ipairs(model ~= reference and list.keys(model.splits) or {}) do
    local ours, theirs = model.splits[split][metric], (reference.splits[split] or {})[metric]
    if ours and theirs then
      gains[#gains + 1], wins = ours - theirs, wins + (forecast.direction(metric) * (ours - theirs) > 1e-9 and 1 or 0)
    end
  end
  local gain = forecast.spread(gains)
  record.difference, record.wins, record.pairs = gain.mean, gain.mean and wins, gain.mean and #gains
  if gain.sd then
    -- Splits share patients, so their scores are correlated. Nadeau and Bengio's correction allows only for the
    -- overlap of the test parts.
    record.se = gain.sd * math.sqrt(1 / #gains + forecast.CROSS_VALIDATED_VARIANCE * share / (1 - share))
    local margin = core.t_quantile(0.975, #gains - 1) * record.se
    record.lower, record.upper = gain.mean - margin, gain.mean + margin
  end
  return record
end

local COLUMNS = { "model", "metric", "splits", "mean", "sd", "difference", "se", "wins", "pairs", "lower", "upper" }

---@param compared plateau.Compared[]
---@param reference plateau.Compared
---@param share number
---@return plateau.Frame table
---@return plateau.Frame summary
function summaries.tables(compared, reference, share)
  local by_split, by_metric = {}, {}
  for _, model in ipairs(compared) do
    for _, split in ipairs(list.keys(model.splits)) do
      by_split[#by_split + 1] = options.merge(model.splits[split], { model = model.name, split = split })
    end
    for _, metric in ipairs(forecast.METRICS) do
      by_metric[#by_metric + 1] = model.scores[metric][1] and summarize(model, reference, metric, share)
    end
  end
  return frame.from_records(list.concat({ "model", "split", "genes" }, forecast.METRICS), by_split),
    frame.from_records(COLUMNS, by_metric)
end

---Gives a model its calibration and its decision curve. Each patient counts once, with their mean prediction.
---@param model plateau.Compared
---@param patients plateau.Cohort
---@param chances { place: plateau.Vector, predicted: plateau.Vector, constant: boolean }[] from each split
---@param scoring plateau.Scoring
function summaries.add_worth(model, patients, chances, scoring)
  local n = #patients.time
  local sum, count, constant = vector.of(0, n), vector.of(0, n), true
  for _, split in ipairs(chances) do
    constant = constant and split.constant
    local predicted = core.scatter(split.predicted, split.place, n)
    sum = vector.of({ "add", sum, { "otherwise", predicted, 0 } }, n)
    count = vector.of({ "add", count, { "untrue", { "missing", predicted } } }, n)
  end
  local means = { predicted = vector.of({ "divide", sum, count }, n), horizon = scoring.horizon }
  local tested = cohort.from(cohort.where(options.merge(patients, means), count), scoring.start)
  if tested.time[1] then
    -- Without variables, patients differ only by the splits that tested them.
    tested.predicted = constant and vector.of(core.aggregate(tested.predicted, nil, "mean")[1], #tested.time)
      or tested.predicted
    model.calibration, model.overall = worth.calibration(tested), worth.chances(tested)
    model.decision = worth.decision(tested, core.roc(tested))
  end
end

return summaries
