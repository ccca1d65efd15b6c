-- plateau.compare: several models over the same repeated train/test splits.

local core = require "plateau.core"
local designs = require "plateau.model.design"
local errors = require "plateau.base.errors"
local forecast = require "plateau.model.forecast"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local models = require "plateau.workflow.compare.models"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local result = require "plateau.base.result"
local specs = require "plateau.model.spec"
local text = require "plateau.base.text"

---@class plateau.Compared
---@field name string
---@field scores table<plateau.Metric, number[]> on the test parts; a split that gave none is left out
---@field splits table<integer, table<string, number>> each split's metrics and its count of chosen `genes`
---@field failures string[] why a split gave no model

---@class plateau.Comparison
---@field models plateau.Compared[]
---@field reference string the model that gains are measured against
---@field n integer
---@field events integer
---@field test_size integer
---@field splits integer
---@field horizon number
---@field cutoff number
---@field seed integer
---@field table plateau.Frame one row for each model and split
---@field summary plateau.Frame one row for each model and metric
---@field notes string[]
local Comparison = result.class "comparison"

local compare = {}

---@type plateau.Option[]
compare.options = list.concat({
  {
    name = "models",
    type = { "string", "table" },
    help = "Any of gmifs and em (the default), cox, cmix, scincrm, noncure_weibull and noncure_cox, or fit options.",
  },
  { name = "clinical", type = "boolean", default = true, help = "Add the model without candidates, if none is given." },
  { name = "splits", type = "integer", min = 1, max = 10000, default = 10, help = "How often to split the data." },
  { name = "test", type = "number", above = 0, below = 1, default = 0.25, help = "The share held out for testing." },
}, models.shared, forecast.options, { options.seed, options.threads })

---The rows that every model can use, in an order that does not depend on the frame's.
---@param d plateau.Frame
---@param contenders plateau.Contender[]
---@return integer[]
local function common_rows(d, contenders)
  local rows
  -- The last model goes first, since it has candidates that break ties in the order.
  for k = #contenders, 1, -1 do
    local design = designs.assemble(d, specs.check(models.widest(contenders[k], d), "compare"), "compare")
    local usable = list.positions(design.rows)
    rows = list.filter(rows or list.map(design.order, function(i)
      return design.rows[i]
    end), function(row)
      return usable[row]
    end)
  end
  return rows
end

---@param strata integer[][] the rows with an event, and the others
---@param share number
---@param seed integer
---@return integer[] training
---@return integer[] test
local function split_rows(strata, share, seed)
  local training, test = {}, {}
  for s, rows in ipairs(strata) do
    for place, i in ipairs(core.permutation(#rows, core.derive_seed(seed, s))) do
      table.insert(place <= share * #rows + 0.5 and test or training, rows[i])
    end
  end
  table.sort(training)
  table.sort(test)
  return training, test
end

---@param model plateau.Fit
---@return integer
local function gene_count(model)
  local chosen = {}
  for _, term in ipairs(list.concat(model.terms.incidence, model.terms.latency)) do
    chosen[#chosen + 1] = not term.forced and term.variable or nil
  end
  return #list.unique(chosen)
end

---Fits every model to the training part, and scores them all on the test patients whom all can predict.
---@param run table what `compare.run` has settled
---@param split integer
---@return integer unscored test patients
local function run_split(run, split)
  local seed = core.derive_seed(run.settings.seed, "split", split)
  local training_rows, test_rows = split_rows(run.strata, run.settings.test, seed)
  local training, known, fits = run.d:take(training_rows), test_rows, {}
  for k, one in ipairs(run.contenders) do
    local fitted, model = errors.attempt(models.fit, one, training, seed)
    if fitted then
      fits[k], known = model, forecast.known_rows(model, run.d, known)
    else
      table.insert(run.compared[k].failures, tostring(model))
    end
    run.bar:update((split - 1 + k / #run.contenders) / run.settings.splits)
  end
  local test, scored, predictions = run.d:take(known), list.range(#known), {}
  for k, model in pairs(fits) do
    predictions[k] = forecast.predict(model, test, run.scoring.horizon)
    scored = list.filter(scored, function(row)
      return predictions[k][row]
    end)
  end
  for k, model in pairs(scored[1] and fits or {}) do
    local shared = list.map(scored, function(row)
      return predictions[k][row]
    end)
    local metrics = forecast.metrics(forecast.new(shared, model, run.scoring))
    forecast.record(run.compared[k].scores, metrics)
    run.compared[k].splits[split] = options.merge(metrics, { genes = gene_count(model) })
  end
  return #test_rows - #scored
end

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
  -- Splits share patients, so their scores are correlated: the variance has the correction of Nadeau and Bengio.
  record.difference, record.se = gain.mean, gain.sd and gain.sd * math.sqrt(1 / #gains + share / (1 - share))
  record.wins, record.pairs = gain.mean and wins, gain.mean and #gains
  return record
end

---@param compared plateau.Compared[]
---@param reference plateau.Compared
---@param share number
---@return plateau.Frame table
---@return plateau.Frame summary
local function tables(compared, reference, share)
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
    frame.from_records({ "model", "metric", "splits", "mean", "sd", "difference", "se", "wins", "pairs" }, by_metric)
end

---@param d plateau.Frame
---@param settings table
---@return table run
local function plan(d, settings)
  local observed, contenders = outcome.of(d, "compare"), models.list(settings, d)
  local rows = common_rows(d, contenders)
  local events = list.filter(rows, function(row)
    return observed.event[row] == 1
  end)
  local tested = math.floor(settings.test * #events + 0.5)
  if tested < 2 or #events - tested < 2 then
    local message = "compare: test = %g leaves %d of the %d events for testing, and each part needs at least 2"
    errors.raise(message, settings.test, tested, #events)
  end
  local seen = outcome.in_rows(observed, rows)
  local time, event = seen.time, seen.event
  local notes = outcome.exclusions(observed)
  if #rows < #observed.rows then
    notes[#notes + 1] = text.count(#observed.rows - #rows, "row") .. " left out of every model for a missing variable."
  end
  return {
    d = d,
    settings = settings,
    contenders = contenders,
    strata = { events, list.without(rows, events) },
    scoring = {
      horizon = forecast.horizon(time, event, settings.horizon, "compare"),
      cutoff = settings.cutoff or mle.cutoff(seen),
    },
    notes = notes,
    compared = list.map(contenders, function(one)
      return { name = one.name, scores = forecast.series(), splits = {}, failures = {} }
    end),
  }
end

---@param d plateau.Frame with a declared outcome
---@param given table see `compare.options`
---@return plateau.Comparison
function compare.run(d, given)
  frame.check(d, "compare")
  local settings = options.check(compare.options, given, "compare")
  local run, unscored = plan(d, settings), 0
  local bar <close> = core.progress "Comparing"
  run.bar = bar
  for split = 1, settings.splits do
    unscored = unscored + run_split(run, split)
  end
  local notes, reference = run.notes, nil
  for k, model in ipairs(run.compared) do
    if #model.failures == settings.splits then
      errors.raise("compare: %s failed in every split: %s", model.name, model.failures[1])
    elseif model.failures[1] then
      notes[#notes + 1] = ("%s failed in %s: %s"):format(
        model.name,
        text.count(#model.failures, "split"),
        model.failures[1]
      )
    end
    local spec = run.contenders[k].spec
    reference = reference or spec and not spec.candidates and model or nil
  end
  if unscored > 0 then
    local message = "Over all splits, %s could not be scored, for a missing value or a level that training lacked."
    notes[#notes + 1] = message:format(text.count(unscored, "test patient"))
  end
  reference = reference or run.compared[1]
  local by_split, summary = tables(run.compared, reference, settings.test)
  return setmetatable({
    models = run.compared,
    reference = reference.name,
    n = #run.strata[1] + #run.strata[2],
    events = #run.strata[1],
    test_size = #select(2, split_rows(run.strata, settings.test, settings.seed)),
    splits = settings.splits,
    horizon = run.scoring.horizon,
    cutoff = run.scoring.cutoff,
    seed = settings.seed,
    table = by_split,
    summary = summary,
    notes = notes,
  }, Comparison)
end

return compare
