-- plateau.validate: how a model (frozen) or its genes (refit) fare in an outside cohort.

local assess = require "plateau.workflow.validate.assess"
local cautions = require "plateau.model.cautions"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local fitted = require "plateau.model.fitted"
local forecast = require "plateau.model.forecast"
local frame = require "plateau.data.frame"
local genes = require "plateau.workflow.validate.genes"
local list = require "plateau.base.list"
local mismatch = require "plateau.model.mismatch"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local predict = require "plateau.model.predict"
local probemap = require "plateau.data.probemap"
local recipe = require "plateau.data.recipe"
local refit = require "plateau.workflow.validate.refit"
local result = require "plateau.base.result"
local text = require "plateau.base.text"

---After a refit, the fields of the assessment are the cross-validated ones.
---@class plateau.Validation: plateau.Assessment
---@field name? string
---@field mode "frozen"|"refit"
---@field horizon number
---@field cutoff? number
---@field time_name string
---@field settings { bootstrap: integer, seed: integer, folds: integer?, method: string? }
---@field table plateau.Frame one row a metric
---@field notes string[]
---@field warnings string[]
---@field model plateau.Fit as given, or as fitted to the whole cohort
---@field in_sample? plateau.Assessment the refit scored on its own patients, as Fu et al. (2022) did
---@field mapping? plateau.Mapping
---@field random? plateau.RandomGenes
local Validation = result.class "validation"

---@class plateau.Validations
---@field names string[]
---@field genes plateau.GeneList[] for each name
---@field overlap string[][][] for each pair of names, the genes in both lists
---@field validations plateau.Validation[] without the lists that have no gene in the cohort
---@field table plateau.Frame
local Validations = result.class "validations"

local validate = {}

---@type plateau.Option[]
local REFIT_OPTIONS = {
  { name = "map", type = "table", help = "The cohort's probe map; without one, genes are matched by name." },
  { name = "source_map", type = "table", help = "A probe map that first turns the listed names into genes." },
  { name = "incidence", type = "varlist", help = "The cohort's variables to force into the refit's incidence part." },
  { name = "latency", type = "varlist", help = "The cohort's variables to force into the refit's latency part." },
  {
    name = "method",
    type = "string",
    choices = { "ridge", "gmifs", "em", "mle" },
    default = "ridge",
    help = "How to refit: every probe with a fixed ridge penalty, tuned GMIFS or lasso, or no penalty.",
  },
  {
    name = "model",
    type = "string",
    choices = { "weibull", "exponential", "cox" },
    default = "weibull",
    help = "The refit's latency model.",
  },
  { name = "cure", type = "boolean", default = true, help = "Whether the refit has a cure fraction." },
  { name = "recipe", type = "table", help = "Transforms of the cohort's probes, learned anew in each fold." },
  { name = "folds", type = "integer", min = 2, max = 100, default = 5, help = "Folds of the cross-validated figure." },
  { name = "random", type = "integer", min = 0, max = 100000, default = 99, help = "Random gene lists to refit." },
  { name = "pool", type = "varlist", help = "Where they come from; by default the mapped probes, or all numbers." },
}

---@type plateau.Option[]
validate.options = list.concat({
  {
    name = "mode",
    type = "string",
    choices = { "frozen", "refit" },
    help = "Score the model as it is (the default for a model), or fit its genes anew in the cohort.",
  },
  { name = "bootstrap", type = "integer", min = 0, max = 100000, default = 1000, help = "Samples for the intervals." },
}, forecast.options, REFIT_OPTIONS, { options.seed, options.threads })

local FEWEST_SAMPLES = 40
local IN_SAMPLE = "These seem to be the patients that the model was fitted to, so every figure flatters it."

---@param model plateau.Fit
---@param d plateau.Frame
local function check_variables(model, d)
  local needed = model.recipe and recipe.inputs(model.recipe, model:variables()) or model:variables()
  local absent = list.filter(needed, function(name)
    return not d.columns[name]
  end)
  if absent[1] then
    errors.raise(
      'validate: the cohort lacks %s; rename its variables, or use mode = "refit" with a map',
      text.some(absent)
    )
  end
end

---@param model plateau.Fit
---@param d plateau.Frame
---@param settings table
---@return table fields
local function frozen(model, d, settings)
  check_variables(model, d)
  local observed = outcome.of(d, "validate")
  local _, risk, shifted = predict.predictors(model, d)
  local rows = list.filter(observed.rows, function(row)
    return risk[row] == risk[row]
  end)
  if #rows == 0 then
    errors.raise "validate: no row has an outcome and all of the model's variables"
  end
  local seen = outcome.in_rows(observed, rows)
  local time, event = seen.time, seen.event
  local scoring = { horizon = forecast.horizon(time, event, settings.horizon, "validate") }
  scoring.cutoff = model.cure and (settings.cutoff or model.cutoff) or nil
  local found = assess(forecast.new(forecast.predict(model, d, scoring.horizon), model, scoring), settings)
  local sample = { n = found.n, events = found.events, mean_time = core.moments({ time }, #time)[1] }
  local in_sample = fitted.same_sample(model, sample) and IN_SAMPLE or nil
  local warnings = list.concat(
    { in_sample },
    { shifted },
    { mismatch.of_times(model, time) },
    { mismatch.of_chances(found.overall) }
  )
  return options.merge(found, scoring, { model = model, notes = {}, warnings = warnings })
end

---@param mapping plateau.Mapping
---@param d plateau.Frame
---@param settings table
---@return table fields
local function refitted(mapping, d, settings)
  local found = refit.run(d, mapping.probes, settings)
  local notes = {}
  if settings.random > 0 and found.random.lists == 0 then
    local pool = text.count(found.random.pool, "other complete variable")
    notes[#notes + 1] = ("No random list could be fitted from the %s; see the option pool."):format(pool)
  end
  return options.merge(assess(found.held_out, settings), {
    in_sample = assess(found.in_sample, settings),
    horizon = found.held_out.horizon,
    cutoff = found.held_out.cutoff,
    model = found.model,
    mapping = mapping,
    random = found.random.lists > 0 and found.random or nil,
    notes = notes,
    warnings = list.map(found.model.warnings, function(warning)
      return "In the refit: " .. warning
    end),
  })
end

local COLUMNS = { "metric", "estimate", "lower", "upper" }
local REFIT_COLUMNS = list.concat(COLUMNS, { "random", "p", "in_sample", "in_sample_random" })

---@param found plateau.Validation
---@return table[] records one for each metric
local function records_of(found)
  local records = {}
  for _, name in ipairs(forecast.METRICS) do
    local metric = found.metrics[name]
    if metric then
      local record =
        { list = found.name, metric = name, estimate = metric.value, lower = metric.lower, upper = metric.upper }
      record.in_sample = found.in_sample and found.in_sample.metrics[name] and found.in_sample.metrics[name].value
      if found.random then
        local values = found.random.held_out[name]
        local as_good = list.filter(values, function(value)
          return forecast.direction(name) * (value - metric.value) >= -1e-12
        end)
        record.random, record.p = forecast.spread(values).mean, (1 + #as_good) / (1 + #values)
        record.in_sample_random = forecast.spread(found.random.in_sample[name]).mean
      end
      records[#records + 1] = record
    end
  end
  return records
end

---A model that cures nobody ranks the chances of cure by its rounding errors, so nothing may rest on them alone.
---@param found plateau.Validation
local function withhold_without_cure(found)
  if found.model.cure and found.model.cure_fraction < cautions.LEAST_CURE then
    for _, assessment in ipairs { found, found.in_sample } do
      assessment.groups.cure, assessment.groups.susceptible = nil, nil
      assessment.metrics.auc, assessment.auc_permuted = nil, nil
    end
    table.insert(
      found.notes,
      "The model cures almost nobody, so it has no imputation AUC and no predicted-cured group."
    )
  end
end

---@param found table the fields from `frozen` or `refitted`
---@param name string?
---@param d plateau.Frame
---@param settings table
---@return plateau.Validation
local function finished(found, name, d, settings)
  local observed, is_refit = outcome.of(d, "validate"), settings.mode == "refit"
  found.name, found.mode, found.time_name = name, settings.mode, settings.time_name
  found.settings = { bootstrap = settings.bootstrap, seed = settings.seed }
  found.settings.folds, found.settings.method = is_refit and settings.folds or nil, is_refit and settings.method or nil
  withhold_without_cure(found)
  list.append(found.notes, outcome.exclusions(observed))
  if found.n < #observed.rows then
    local cause = is_refit and "a missing variable, or a level that only their fold has" or "a missing variable"
    table.insert(found.notes, ("%s left out for %s."):format(text.count(#observed.rows - found.n, "row"), cause))
  end
  found.table = frame.from_records(is_refit and REFIT_COLUMNS or COLUMNS, records_of(found))
  return setmetatable(found, Validation)
end

---@param sources table[]
---@param d plateau.Frame
---@param given table?
---@return table
local function settle(sources, d, given)
  local settings = options.check(validate.options, given, "validate")
  local all_models = #list.filter(sources, function(entry)
    return result.kind(entry.source) == "fit"
  end) == #sources
  settings.mode = settings.mode or all_models and "frozen" or "refit"
  if settings.mode == "frozen" then
    if not all_models then
      errors.raise 'validate: only a fitted model can be frozen; a list of genes needs mode = "refit"'
    end
    for _, name in ipairs(list.keys(options.pick(REFIT_OPTIONS, given or {}))) do
      errors.raise("validate: option '%s' belongs to mode = \"refit\"; a frozen model is used as it is", name)
    end
  end
  for _, group in ipairs(recipe.new(settings.recipe or {})) do
    if group.log_cpm then
      errors.raise "validate: log_cpm would take library sizes from the listed genes alone; filter the cohort first"
    end
  end
  if settings.bootstrap > 0 and settings.bootstrap < FEWEST_SAMPLES then
    errors.raise("validate: option 'bootstrap' must be 0, or at least %d for a 95%% interval", FEWEST_SAMPLES)
  end
  outcome.of(d, "validate")
  settings.time_name = outcome.time_name(d.outcome)
  settings.map = settings.map and probemap.from(settings.map, "validate")
  settings.source_map = settings.source_map and probemap.from(settings.source_map, "validate")
  return settings
end

---@param source any a model, a selection, gene names, `{ incidence = names, latency = names }`, or these by name
---@param d plateau.Frame the outside cohort, with a declared outcome
---@param given? table see `validate.options`
---@return plateau.Validation|plateau.Validations
function validate.run(source, d, given)
  local sources = genes.sources(source)
  frame.check(d, "validate")
  local settings = settle(sources, d, given)
  local find, validations, records, unmatched = genes.finder(d, settings), {}, {}, {}
  for _, entry in ipairs(sources) do
    local mapping = genes.map(entry.genes, find)
    local found = settings.mode == "frozen" and frozen(entry.source, d, settings)
      or mapping.matched[1] and refitted(mapping, d, settings)
    list.append(unmatched, mapping.unmatched)
    if found then
      validations[#validations + 1] = finished(found, entry.name, d, settings)
      list.append(records, records_of(found))
      -- The lists are scored for one horizon, even if missing values leave them different rows.
      settings.horizon = found.horizon
    end
  end
  if #validations == 0 and #unmatched == 0 then
    errors.raise "validate: no gene was selected, so there is nothing to refit; validate a fitted model frozen"
  elseif #validations == 0 then
    local advice = settings.map and "check the map, or give source_map" or "give its probe map as the option map"
    errors.raise("validate: the cohort has none of the genes (%s); %s", text.some(unmatched, 3), advice)
  elseif not sources[1].name then
    return validations[1]
  end
  local names, lists = {}, {}
  for k, entry in ipairs(sources) do
    names[k], lists[k] = entry.name, entry.genes
  end
  return setmetatable({
    names = names,
    genes = lists,
    overlap = genes.overlap(lists),
    validations = validations,
    table = frame.from_records(list.concat({ "list" }, validations[1].table.order), records),
  }, Validations)
end

return validate
