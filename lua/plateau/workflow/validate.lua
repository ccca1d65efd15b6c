-- plateau.validate: how a model (frozen) or its genes (refit) fare in an outside cohort.

local assess = require "plateau.workflow.validate.assess"
local captions = require "plateau.data.captions"
local cohort = require "plateau.model.evaluation.cohort"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local forecast = require "plateau.model.evaluation.forecast"
local frame = require "plateau.data.frame"
local frozen = require "plateau.workflow.validate.frozen"
local genes = require "plateau.workflow.validate.genes"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local probemap = require "plateau.data.recipe.probemap"
local recipe = require "plateau.data.recipe"
local refit = require "plateau.workflow.validate.refit"
local result = require "plateau.base.result"
local text = require "plateau.base.text"
local time_unit = require "plateau.model.evaluation.time_unit"
local warnings = require "plateau.base.warnings"

---After a refit, the fields of the assessment are the cross-validated ones.
---@class plateau.Validation: plateau.Assessment
---@field name? string
---@field mode "frozen"|"refit"
---@field horizon number
---@field start? number with late entry, chances are for those who reach it
---@field cutoff? number
---@field time_name string
---@field time_caption string
---@field settings { bootstrap: integer, seed: integer, folds: integer?, method: string? }
---@field table plateau.Frame one row a metric
---@field notes string[]
---@field warnings string[]
---@field model plateau.Fit as given or adjusted, or as fitted to the whole cohort
---@field in_sample? plateau.Assessment the refit scored on its own patients, as Fu et al. (2022) did
---@field transfer? plateau.Transfer how the model was adjusted to this cohort
---@field overlap? number the share of these patients that the model was fitted to, if there is a sign of any
---@field unit? string of time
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
local FROZEN_OPTIONS = {
  {
    name = "adjust",
    type = "boolean",
    help = "Drop absent genes and standardize the rest in the cohort; by default if a dense model or trees need it.",
  },
  { name = "clinical", type = "table", help = "A fitted model to measure the gain against." },
}

---@type plateau.Option[]
validate.options = list.concat({
  {
    name = "mode",
    type = "string",
    choices = { "frozen", "refit" },
    help = "Score the model as it is (the default for a model), or fit its genes anew in the cohort.",
  },
  {
    name = "bootstrap",
    type = "integer",
    min = 0,
    max = 100000,
    help = "Samples for the intervals: 1,000, or fewer from 1,000 events on.",
  },
}, forecast.options, FROZEN_OPTIONS, REFIT_OPTIONS, { options.seed, options.threads })

---Genes that were chosen on these patients would look good in any refit, even cross-validated.
---@param source any
---@param d plateau.Frame
local function refuse_seen(source, d)
  local share = result.kind(source) and frozen.seen_before(source, d)
  if share then
    local message = "validate: about %.0f%% of these patients are among those that the genes were chosen on, so even "
      .. "noise would pass a refit; leave them out, or use compare, which chooses the genes anew in each split"
    errors.raise(message, 100 * share)
  end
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
  local held_out, doubts = assess.run(found.held_out, settings, true)
  local fields = options.merge(held_out, {
    in_sample = (assess.run(found.in_sample, settings)),
    horizon = found.held_out.horizon,
    start = found.held_out.start,
    cutoff = found.held_out.cutoff,
    time_name = settings.time_name,
    unit = d.outcome.unit,
    model = found.model,
    mapping = mapping,
    random = found.random.lists > 0 and found.random or nil,
    notes = notes,
  })
  return warnings.attach(
    fields,
    doubts,
    list.map(found.model.warning_records, function(warning)
      return warnings.new("validate.refit", { warning = warning })
    end)
  )
end

local COLUMNS = { "metric", "estimate", "lower", "upper" }
local GAIN_COLUMNS = { "gain", "gain_lower", "gain_upper" }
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
      local gain = (found.gain or {})[name] or {}
      record.gain, record.gain_lower, record.gain_upper = gain.value, gain.lower, gain.upper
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
  if found.model.cure and found.model.cure_fraction < diagnosis.LEAST_CURE then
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
  local aligned = is_refit and d or time_unit.align(found.model, d)
  found.time_caption = captions.time(aligned)
  found.name, found.mode = name, settings.mode
  found.settings = { bootstrap = settings.bootstrap, seed = settings.seed }
  found.settings.folds, found.settings.method = is_refit and settings.folds or nil, is_refit and settings.method or nil
  withhold_without_cure(found)
  list.append(found.notes, cohort.notes(observed))
  local lost = #cohort.from(cohort.of(aligned, "validate"), found.start).time - found.n
  if lost > 0 then
    local cause = is_refit and "a missing variable, or a level that only their fold has" or "a missing variable"
    table.insert(
      found.notes,
      ("%s left out for %s."):format(text.count(lost, d.outcome.id and "patient" or "row"), cause)
    )
  end
  found.table = frame.from_records(
    list.concat(is_refit and REFIT_COLUMNS or COLUMNS, found.gain and GAIN_COLUMNS or {}),
    records_of(found)
  )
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
    if settings.clinical and result.kind(settings.clinical) ~= "fit" then
      errors.raise "validate: option 'clinical' must be a fitted model"
    end
    local units =
      list.unique(list.map(list.concat(list.pluck(sources, "source"), { settings.clinical }), function(model)
        return model.outcome.unit or false
      end))
    if #list.without(units, { false }) > 1 then
      errors.raise "validate: these models count time in different units, so no one horizon serves them all"
    end
  else
    for _, name in ipairs(list.keys(options.pick(FROZEN_OPTIONS, given or {}))) do
      errors.raise("validate: option '%s' belongs to mode = \"frozen\"", name)
    end
  end
  for _, group in ipairs(recipe.new(settings.recipe or {})) do
    if group.log_cpm then
      errors.raise "validate: log_cpm would take library sizes from the listed genes alone; filter the cohort first"
    end
  end
  local events = cohort.events(cohort.of(d, "validate"))
  settings.bootstrap = settings.bootstrap or assess.samples(events)
  if settings.bootstrap > 0 and settings.bootstrap < assess.FEWEST_SAMPLES then
    errors.raise("validate: option 'bootstrap' must be 0, or at least %d for a 95%% interval", assess.FEWEST_SAMPLES)
  end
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
    local strongest = settings.mode == "refit" and result.kind(entry.source) == "fit" and genes.strongest(entry.source)
    if settings.mode == "refit" then
      refuse_seen(entry.source, d)
    end
    entry.genes = strongest or entry.genes
    local mapping = genes.map(entry.genes, find)
    local found = settings.mode == "frozen" and frozen.run(entry.source, d, settings)
      or mapping.matched[1] and refitted(mapping, d, settings)
    list.append(unmatched, mapping.unmatched)
    if found then
      found.notes[#found.notes + 1] = strongest and "The list is that of the model's strongest genes." or nil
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
