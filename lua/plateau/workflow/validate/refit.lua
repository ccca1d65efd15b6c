-- Fits a gene list anew in the outside cohort, and scores it three ways: in-sample, cross-validated, and against lists
-- drawn at random.

local cohort = require "plateau.model.evaluation.cohort"
local core = require "plateau.core"
local designs = require "plateau.model.design"
local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local fit = require "plateau.model.fit"
local folds = require "plateau.model.tuning.folds"
local forecast = require "plateau.model.evaluation.forecast"
local genes = require "plateau.workflow.validate.genes"
local horizon = require "plateau.model.evaluation.horizon"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local outcome = require "plateau.data.outcome"
local specs = require "plateau.model.spec"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

---@class plateau.Refitting
---@field d plateau.Frame
---@field settings table
---@field forced table<plateau.Part, string[]> with their factor prefixes
---@field fixed string[] the outcome and the forced-in variables
---@field rows integer[]
---@field fold_of plateau.Vector for each of those rows
---@field patients plateau.Cohort whose rows count among those
---@field scoring plateau.Scoring

---@class plateau.RandomGenes
---@field lists integer how many were fitted
---@field pool integer the variables that they were drawn from
---@field in_sample table<plateau.Metric, number[]>
---@field held_out table<plateau.Metric, number[]>

local refit = {}

-- The elastic net with next to no lasso in it.
local RIDGE_ALPHA = 1e-6

---@param job plateau.Refitting
---@param probes plateau.GeneList
---@param rows integer how many the fit will have
---@return table
local function spec_for(job, probes, rows)
  local settings = job.settings
  local spec = { model = settings.model, cure = settings.cure, seed = settings.seed, threads = settings.threads }
  spec.cutoff = job.scoring.cutoff
  local chosen = settings.cure and probes or { incidence = {}, latency = genes.all(probes) }
  local candidates, lambda = {}, {}
  for _, part in ipairs(specs.PARTS) do
    local forced = list.concat(job.forced[part], settings.method == "mle" and chosen[part] or {})
    spec[part], candidates[part] = forced[1] and forced, chosen[part][1] and chosen[part]
    -- This is a normal prior under which a part's predictor has a variance of about 1, however long the list.
    lambda[part] = chosen[part][1] and #chosen[part] / math.max(1, rows)
  end
  if settings.method == "ridge" then
    spec.penalty, spec.alpha, spec.lambda = "enet", RIDGE_ALPHA, lambda
  elseif settings.method ~= "mle" then
    spec.method = settings.method
  end
  spec.candidates, spec.recipe = settings.method ~= "mle" and candidates or nil, settings.recipe
  return spec
end

---@param job plateau.Refitting
---@param d plateau.Frame the job's rows
---@param spec_of fun(rows: integer): table
---@return plateau.Predictions
local function cross_validate(job, d, spec_of)
  local held_out = {}
  for fold = 1, job.settings.folds do
    local training = vector.integers((vector.where({ "unequal", job.fold_of, fold }, d.size)))
    local partial = fit.run(d:take(training), spec_of(#training))
    local test =
      forecast.known_rows(partial, d, vector.integers((vector.where({ "equal", job.fold_of, fold }, d.size))))
    for field, values in pairs(forecast.predict(partial, d:take(test), job.scoring)) do
      held_out[field] = core.scatter(values, core.vector(test), d.size, held_out[field])
    end
  end
  return held_out
end

---The forced-in variables alone, through the same folds.
---@param job plateau.Refitting
---@return plateau.Vector? chances
local function clinical_predictions(job)
  local forced, settings = job.forced, job.settings
  local spec = { model = settings.model, cure = settings.cure, threads = settings.threads }
  spec.incidence, spec.latency = forced.incidence[1] and forced.incidence, forced.latency[1] and forced.latency
  spec.bootstrap = families.of(spec).step_baseline and 0 or nil
  return (spec.incidence or spec.latency)
    and cross_validate(job, job.d:keep(job.fixed):take(job.rows), function()
      return spec
    end).predicted
end

---@param job plateau.Refitting
---@param probes plateau.GeneList
---@param clinical? plateau.Vector
---@return plateau.Forecast in_sample
---@return plateau.Forecast held_out
---@return plateau.Fit
local function fit_and_cross_validate(job, probes, clinical)
  local d = job.d:keep(list.concat(job.fixed, genes.all(probes))):take(job.rows)
  local model = fit.run(d, spec_for(job, probes, d.size))
  local held_out = cross_validate(job, d, function(rows)
    return spec_for(job, probes, rows)
  end)
  held_out.clinical = clinical
  local in_sample = forecast.new(job.patients, forecast.predict(model, d, job.scoring), model, job.scoring)
  return in_sample, forecast.new(job.patients, held_out, model, job.scoring), model
end

---The variables that random lists come from, sorted so that the order of the columns does not matter.
---@param job plateau.Refitting
---@param used string[]
---@return string[]
local function pool_of(job, used)
  local d, settings, names = job.d, job.settings, {}
  for _, variable in ipairs(varlist.expand(d, settings.pool or "*", { numeric_only = true })) do
    local on_platform = settings.pool or not settings.map or settings.map[variable.name]
    names[#names + 1] = on_platform and d.columns[variable.name].type == "number" and variable.name or nil
  end
  names = list.without(names, list.concat(job.fixed, used))
  local found = core.summarize(d:vectors(names), d.size, job.rows)
  local pool = list.filter(names, function(_, j)
    return found.present[j] == #job.rows and found.sd[j] > 0
  end)
  table.sort(pool)
  return pool
end

---Lists of the same shape as the real one, through the same folds and the same fits.
---@param job plateau.Refitting
---@param probes plateau.GeneList
---@return plateau.RandomGenes
local function random_genes(job, probes)
  local used = genes.all(probes)
  local pool, place = pool_of(job, used), list.positions(used)
  local found = { lists = 0, pool = #pool, in_sample = forecast.series(), held_out = forecast.series() }
  local draws = #pool > #used and job.settings.random or 0
  local bar <close> = core.progress "Random gene lists"
  for draw = 1, draws do
    local order, drawn = core.permutation(#pool, core.derive_seed(job.settings.seed, "random genes", draw)), {}
    for _, part in ipairs(specs.PARTS) do
      drawn[part] = list.map(probes[part], function(probe)
        return pool[order[place[probe]]]
      end)
    end
    local fitted, in_sample, held_out = errors.attempt(fit_and_cross_validate, job, drawn)
    if fitted then
      found.lists = found.lists + 1
      forecast.record(found.in_sample, (forecast.metrics(in_sample)))
      forecast.record(found.held_out, (forecast.metrics(held_out)))
    end
    bar:update(draw / draws)
  end
  return found
end

---@param d plateau.Frame
---@param probes plateau.GeneList
---@param settings table
---@return plateau.Refitting
local function plan(d, probes, settings)
  local job = { d = d, settings = settings, forced = {}, fixed = outcome.names(d.outcome), scoring = {} }
  for _, part in ipairs(specs.PARTS) do
    local forced = effects.expand(d, settings[part])
    job.forced[part] = list.map(forced, effects.spell)
    list.append(job.fixed, list.pluck(effects.variables(forced), "name"))
  end
  local design = designs.build(d, specs.check(spec_for(job, probes, d.size), "validate"), "validate")
  if design.events < settings.folds then
    errors.raise("validate: %d folds need an event each, and there are %d; use fewer", settings.folds, design.events)
  end
  job.rows, job.fold_of = design.rows, core.vector(folds.assign(design, settings.folds, settings.seed))
  job.patients = cohort.of_outcome(outcome.in_rows(outcome.of(d, "validate"), job.rows), "validate")
  job.scoring.horizon, job.scoring.start = horizon.choose(job.patients, settings.horizon, "validate")
  job.scoring.cutoff = settings.cure and (settings.cutoff or mle.cutoff(design.problem.outcome)) or nil
  return job
end

---@param d plateau.Frame
---@param probes plateau.GeneList
---@param settings table see `validate.options`
---@return { in_sample: plateau.Forecast, held_out: plateau.Forecast, model: plateau.Fit, random: plateau.RandomGenes }
function refit.run(d, probes, settings)
  local job = plan(d, probes, settings)
  local in_sample, held_out, model = fit_and_cross_validate(job, probes, clinical_predictions(job))
  return { in_sample = in_sample, held_out = held_out, model = model, random = random_genes(job, probes) }
end

return refit
