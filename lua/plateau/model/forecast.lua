-- A model's predictions set beside what happened, and the metrics that `compare` and `validate` share.

local column = require "plateau.data.column"
local core = require "plateau.core"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local predict = require "plateau.model.predict"

---@class plateau.Prediction
---@field time number
---@field event number
---@field predicted number the chance of an event by the horizon
---@field risk number what the C statistics rank by
---@field susceptible? number
---@field clinical? number the clinical model's chance

---@class plateau.Scoring
---@field horizon number
---@field cutoff? number

---Predictions by field, in an order that does not depend on the data's.
---@class plateau.Forecast: plateau.ScoredCohort
---@field predicted plateau.Vector
---@field clinical? plateau.Vector
---@field horizon number
---@field has_latency boolean

---@alias plateau.Metric "ipcw_auc"|"auc"|"cure_c"|"harrell_c"|"brier"

local forecast = {}

---@type plateau.Metric[]
forecast.METRICS = { "ipcw_auc", "auc", "cure_c", "harrell_c", "brier" }

---@type plateau.Option[]
forecast.options = {
  {
    name = "horizon",
    type = "number",
    above = 0,
    help = "The AUC and Brier score are for an event by this time; by default, as late as follow-up supports.",
  },
  {
    name = "cutoff",
    type = "number",
    above = 0,
    help = "Patients censored after this time count as cured in the cure-weighted C and the imputation AUC.",
  },
}

local FIELDS = { "time", "event", "predicted", "risk", "susceptible", "clinical" }

forecast.horizon = require("plateau.model.horizon").choose

---The metrics weigh every row alike, and follow it from time zero to one exact time.
---@param d plateau.Frame
---@param owner string
---@return plateau.Outcomes
function forecast.check_outcome(d, owner)
  local observed = outcome.of(d, owner)
  outcome.in_rows(observed, observed.rows):refuse_beyond({}, owner)
  return observed
end

---The rows whose factor levels the model knows. A rare level may fall wholly in a test part.
---@param model plateau.Fit
---@param d plateau.Frame
---@param rows integer[]
---@return integer[]
function forecast.known_rows(model, d, rows)
  for _, term in ipairs(list.concat(model.terms.incidence, model.terms.latency)) do
    if term.levels then
      local source, known = d:find(term.variable), list.positions(term.levels)
      rows = list.filter(rows, function(row)
        return known[column.show(source, source.values[row])]
      end)
    end
  end
  return rows
end

---@param model plateau.Fit
---@param d plateau.Frame
---@param horizon number
---@return table<integer, plateau.Prediction> predictions by row, where there is an outcome and a prediction
function forecast.predict(model, d, horizon)
  local observed = outcome.of(d, "predict")
  local found, predictions = predict.run(model, d, { times = horizon, intervals = false }), {}
  local alive, risk = found:column(("survival_%.14g"):format(horizon)), found:column "risk"
  local susceptible = model.cure and found:column "susceptible" or {}
  local has_latency = families.of(model).has_latency
  for _, row in ipairs(observed.rows) do
    if alive[row] == alive[row] then
      predictions[row] = {
        time = observed.time[row],
        event = observed.event[row],
        predicted = 1 - alive[row],
        -- C-Mix has no latency covariates: its only ranking is the chance of being susceptible.
        risk = has_latency and risk[row] or susceptible[row],
        susceptible = susceptible[row],
      }
    end
  end
  return predictions
end

---The predictions of the rows that both models can predict, each with the clinical model's chance.
---@param predictions table<integer, plateau.Prediction>
---@param clinical table<integer, plateau.Prediction>
---@return table<integer, plateau.Prediction>
function forecast.beside(predictions, clinical)
  local paired = {}
  for row, prediction in pairs(predictions) do
    paired[row] = clinical[row] and options.merge(prediction, { clinical = clinical[row].predicted })
  end
  return paired
end

---@param cohort plateau.Forecast
---@param rows integer[]
---@return plateau.Forecast
local function of_rows(cohort, rows)
  local taken = options.merge(cohort)
  for _, field in ipairs(FIELDS) do
    taken[field] = cohort[field] and core.take({ cohort[field] }, #cohort.time, rows)[1]
  end
  return taken
end

---@param predictions table<integer, plateau.Prediction> at least one
---@param model plateau.Fit the kind of model that made them
---@param scoring plateau.Scoring
---@return plateau.Forecast
function forecast.new(predictions, model, scoring)
  local records, keys = list.map(list.keys(predictions), function(row)
    return predictions[row]
  end), {}
  local cohort = { horizon = scoring.horizon, cutoff = scoring.cutoff, has_latency = families.of(model).has_latency }
  for _, field in ipairs(FIELDS) do
    cohort[field] = records[1][field] and core.vector(list.pluck(records, field))
    keys[#keys + 1] = cohort[field]
  end
  return of_rows(cohort, core.sort_rows(keys, #records, list.range(#records)))
end

---A metric that the model or the cohort cannot give is absent.
---@param cohort plateau.Forecast
---@return table<plateau.Metric, number>
---@return plateau.ForecastScores
function forecast.metrics(cohort)
  local scores = core.score_forecast(cohort.time, cohort.event, cohort.predicted, cohort.horizon)
  local metrics = core.metrics(cohort) --[[@as table]]
  metrics.ipcw_auc, metrics.brier = scores.auc, scores.brier
  metrics.cure_c = cohort.has_latency and metrics.cure_c or nil
  for name, value in pairs(metrics) do
    metrics[name] = value == value and value or nil
  end
  return metrics, scores
end

---The metrics less the clinical model's, on the same patients.
---@param cohort plateau.Forecast
---@param metrics table<plateau.Metric, number> its own
---@return table<plateau.Metric, number> gains empty without a clinical model
function forecast.gains(cohort, metrics)
  if not (cohort.clinical and metrics.ipcw_auc) then
    return {}
  end
  local clinical = core.score_forecast(cohort.time, cohort.event, cohort.clinical, cohort.horizon)
  return { ipcw_auc = metrics.ipcw_auc - clinical.auc, brier = metrics.brier - clinical.brier }
end

---Each metric's values over samples of the patients, drawn with replacement. Censoring weights are estimated anew.
---@param cohort plateau.Forecast
---@param samples integer
---@param seed integer
---@return table<plateau.Metric, number[]> metrics
---@return table<plateau.Metric, number[]> gains
function forecast.bootstrap(cohort, samples, seed)
  local n, values, gains = #cohort.time, forecast.series(), forecast.series()
  local bar <close> = core.progress "Resampling"
  for sample = 1, samples do
    local rows = list.map(core.uniform(n, core.derive_seed(seed, "bootstrap", sample)), function(share)
      return math.ceil(share * n)
    end)
    local drawn = of_rows(cohort, rows)
    local metrics = forecast.metrics(drawn)
    forecast.record(values, metrics)
    forecast.record(gains, forecast.gains(drawn, metrics))
    bar:update(sample / samples)
  end
  return values, gains
end

local PERMUTATIONS = 100

---The imputation AUC takes unknown labels from the predictions, so chance scores above one half. This says how far.
---@param cohort plateau.ScoredCohort
---@return number
function forecast.permuted_auc(cohort)
  local n, sum, shuffled = #cohort.time, 0, { time = cohort.time, event = cohort.event, cutoff = cohort.cutoff }
  for draw = 1, PERMUTATIONS do
    local order = core.permutation(n, core.derive_seed(1, "permuted auc", draw))
    shuffled.susceptible = core.take({ cohort.susceptible }, n, order)[1]
    sum = sum + core.metrics(shuffled).auc
  end
  return sum / PERMUTATIONS
end

---An empty array for each metric.
---@return table<plateau.Metric, number[]>
function forecast.series()
  local series = {}
  for _, name in ipairs(forecast.METRICS) do
    series[name] = {}
  end
  return series
end

---@param series table<plateau.Metric, number[]>
---@param metrics table<plateau.Metric, number>
function forecast.record(series, metrics)
  for name, value in pairs(metrics) do
    table.insert(series[name], value)
  end
end

---@param values number[]
---@return { mean: number?, sd: number?, lower: number?, upper: number? } spread the limits hold the middle 95%
function forecast.spread(values)
  if #values == 0 then
    return {}
  end
  local vectors = { core.vector(values) }
  local means, sds = core.moments(vectors, #values)
  local limits = core.column_quantiles(vectors, #values, list.range(#values), core.vector { 0.025, 0.975 })[1]
  return { mean = means[1], sd = #values > 1 and sds[1] or nil, lower = limits[1], upper = limits[2] }
end

---@param metric plateau.Metric
---@return integer sign 1 if larger is better, and otherwise -1
function forecast.direction(metric)
  return metric == "brier" and -1 or 1
end

return forecast
