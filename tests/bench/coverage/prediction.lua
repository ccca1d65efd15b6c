-- The intervals and tests of validate and compare. A model's true score is that in the whole population.
local cohort = require "plateau.model.evaluation.cohort"
local forecast = require "plateau.model.evaluation.forecast"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local DESIGN = { p = 4, block_size = 2, signals = 2, amplitude = 1.4, forced = 1, forced_effect = 1, same_signs = true }
local TERMS, CLINICAL = { incidence = "z1 x*", latency = "z1 x*", threads = 1 }, { incidence = "z1", latency = "z1" }
local EVERYONE, HORIZON = 100000, 1

-- One population a kind of outcome, from which each trial draws its patients.
local function population(kind)
  local d = plateau.simulate(options.merge(DESIGN, { n = EVERYONE }, kind))
  local training = d:take(list.range(300))
  local model, clinical = plateau.fit(training, TERMS), plateau.fit(training, CLINICAL)
  model.sample = nil
  local settings = { horizon = HORIZON, clinical = clinical }
  return d, model, settings, plateau.validate(model, d, options.merge(settings, { bootstrap = 0 }))
end

local function draw(trial, d, n)
  return d:take(list.map(list.range(n), function()
    return math.ceil(trial.uniform() * d.size)
  end))
end

-- With late entry each cohort has its own start.
local function truth_from(d, model, settings, found)
  local predictions = forecast.predict(model, d, found)
  predictions.clinical = forecast.chances(settings.clinical, d, found)
  local metrics, all = forecast.metrics(forecast.new(cohort.of(d, "test"), predictions, model, found))
  local truth = {
    metrics = {},
    overall = all,
    gain = {
      ipcw_auc = { value = all.ipcw_auc - all.clinical_auc },
      brier = { value = all.brier - all.clinical_brier },
    },
  }
  for name, value in pairs(metrics) do
    truth.metrics[name] = { value = value }
  end
  return truth
end

local function frozen(name, n, kind, share, reweigh)
  local d, model, settings, whole
  local function run(trial)
    if not d then
      d, model, settings, whole = population(kind)
    end
    local sample = draw(trial, d, n)
    local found =
      plateau.validate(model, reweigh and reweigh(sample) or sample, options.merge(settings, { seed = trial.seed }))
    local truth = found.start and truth_from(d, model, settings, found) or whole
    for _, metric in ipairs(list.keys(found.metrics)) do
      trial.covers(metric, truth.metrics[metric].value, found.metrics[metric].lower, found.metrics[metric].upper)
    end
    for _, metric in ipairs(list.keys(found.gain)) do
      trial.covers("gain in " .. metric, truth.gain[metric].value, found.gain[metric].lower, found.gain[metric].upper)
    end
    trial.covers("observed chance", truth.overall.observed, found.overall.lower, found.overall.upper)
  end
  return { "frozen, " .. name, run = run, share = share }
end

-- Keeps a third of the patients with a low x1.
local function undersampled(d)
  local weighted = d:keep_if("x1 > 0 | mod(_n, 3) == 0"):generate("w", "cond(x1 > 0, 1, 3)")
  return weighted:stset { time = "time", event = "event", weight = "w" }
end

local function noise(trial, n, p)
  return (plateau.simulate { n = n, p = p, block_size = 2, signals = 0, forced = 0, seed = trial.seed })
end

local function refit_noise(n, p)
  local function run(trial)
    local settings = { random = 0, bootstrap = 200, horizon = HORIZON, threads = 1 }
    local d = noise(trial, n, p)
    local found = plateau.validate(d:keep("x*"):names(), d, settings)
    for _, metric in ipairs { "ipcw_auc", "harrell_c", "cure_c" } do
      trial.covers(metric, 0.5, found.metrics[metric].lower, found.metrics[metric].upper)
    end
    for _, name in ipairs { "cure", "risk" } do
      trial.rejects("log-rank by " .. name, found.groups[name] and found.groups[name].logrank.p)
    end
  end
  return { ("refit, %d noise genes, %d patients"):format(p, n), run = run, share = 0.5 }
end

local signal
local function refit_signal(trial)
  signal = signal or plateau.simulate(options.merge(DESIGN, { n = 10000 }))
  local settings = { random = 0, bootstrap = 200, horizon = HORIZON, threads = 1 }
  local found = plateau.validate("x1 x2 x3 x4", draw(trial, signal, 150), settings)
  local predictions = forecast.predict(found.model, signal, found)
  local truth = forecast.metrics(forecast.new(cohort.of(signal, "test"), predictions, found.model, found))
  for _, metric in ipairs { "ipcw_auc", "brier" } do
    trial.covers(metric, truth[metric], found.metrics[metric].lower, found.metrics[metric].upper)
  end
end

local function compare_noise(trial)
  local models = { { name = "Noise", incidence = "x*", latency = "x*" } }
  local found =
    plateau.compare(noise(trial, 200, 4), { models = list.concat({ "clinical" }, models), horizon = HORIZON })
  local gain = found.summary:keep_if "model == 'Noise' & metric == 'ipcw_auc'"
  trial.covers("gain in ipcw_auc", 0, gain:column("lower")[1], gain:column("upper")[1])
end

return {
  frozen("150 patients", 150, {}, 1),
  frozen("60 patients", 60, {}, 1),
  frozen("2,000 patients", 2000, {}, 0.5),
  frozen("late entry", 200, { entry = 0.3, n = 30000 }, 0.4),
  frozen("competing risks", 200, { competing = 0.5 }, 0.5),
  frozen("visits", 200, { visits = 0.25 }, 0.5),
  frozen("weights", 300, {}, 0.5, undersampled),
  refit_noise(60, 26),
  refit_noise(200, 10),
  { "refit, true genes", run = refit_signal, share = 0.4 },
  { "compare, noise", run = compare_noise, share = 0.5 },
}
