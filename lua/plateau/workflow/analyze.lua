-- plateau.analyze: the whole study, from the Kaplan-Meier curve to external validation, with a report.

local cohorts = require "plateau.workflow.analyze.cohorts"
local compare = require "plateau.workflow.compare"
local curetest = require "plateau.workflow.curetest"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local fit = require "plateau.model.fit"
local forecast = require "plateau.model.forecast"
local km = require "plateau.model.km"
local knockoffs = require "plateau.model.knockoffs"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local output = require "plateau.workflow.analyze.output"
local patients = require "plateau.workflow.analyze.patients"
local recipe = require "plateau.data.recipe"
local result = require "plateau.base.result"
local selection = require "plateau.workflow.select"
local stepwise = require "plateau.workflow.stepwise"
local table1 = require "plateau.data.table1"
local validation = require "plateau.workflow.validate"
local varlist = require "plateau.data.varlist"

---@class plateau.Analysis
---@field settings table
---@field source? string the data's file
---@field cohort plateau.StudyCohort
---@field outside? plateau.StudyCohort
---@field cure boolean whether the models have a cure fraction
---@field characteristics? plateau.Table1
---@field km plateau.Km
---@field curetest plateau.Curetest
---@field stepwise? plateau.Stepwise
---@field clinical plateau.Fit the model without candidates
---@field selection? plateau.Selection
---@field model plateau.Fit the tuned prediction model; without candidates, the clinical one
---@field comparison? plateau.Comparison
---@field validation? plateau.Validation
---@field skipped { step: string, reason: string, shared: string }[] steps that failed; `shared` quotes no cell
---@field files string[] what was written, within `settings.out`
local Analysis = result.class "analysis"

local analyze = {}

local FILTERS = list.filter(recipe.options, function(option)
  return not option.name:find "^collapse"
end)

---@type plateau.Option[]
analyze.options = list.concat(
  cohorts.options,
  {
    { name = "clinical", type = "varlist", help = "Clinical variables, screened stepwise into both parts." },
    { name = "incidence", type = "varlist", help = "Variables locked into the incidence part." },
    { name = "latency", type = "varlist", help = "Variables locked into the latency part." },
    { name = "candidates", type = "varlist", help = "The genes; by default, all of the expression file." },
    { name = "by", type = "variable", help = "Groups for the Kaplan-Meier curves and the table of patients." },
    { name = "cure", type = "boolean", help = "Whether the models have a cure fraction; by default, if one is found." },
    { name = "fdr", type = "number", default = 0.2, above = 0, below = 1, help = "The target false discovery rate." },
    knockoffs.groups_option,
    {
      name = "splits",
      type = "integer",
      default = 10,
      min = 0,
      max = 1000,
      help = "Train/test splits that compare the model with the clinical one; 0 for none.",
    },
  },
  FILTERS,
  list.filter(forecast.options, function(option)
    return option.name == "horizon"
  end),
  cohorts.validation_options,
  {
    {
      name = "out",
      type = "file",
      shown = "folder",
      required = true,
      help = "The folder for the report, tables, model and script.",
    },
    { name = "replace", type = "boolean", help = "Overwrite an earlier analysis in that folder." },
    { name = "title", type = "string", help = "The report's title." },
    { name = "truth", type = "table", help = "For a simulated cohort: the true signals, { incidence =, latency = }." },
    options.seed,
    options.threads,
  }
)

---Runs a step whose failure should not cost the user the rest. The report says what was skipped, and why.
---@param analysis plateau.Analysis
---@param step string
---@param action fun(): any
---@return any
local function attempt(analysis, step, action)
  local succeeded, value = errors.attempt(action)
  if succeeded then
    return value
  elseif tostring(value):find "^%S+%.lua:%d+:" then -- a fault of ours, not of the data
    error(value, 0)
  end
  local frames = list.pluck({ analysis.cohort, analysis.outside }, "data")
  table.insert(analysis.skipped, { step = step, reason = value, shared = patients.without_cells(value, frames) })
end

---The options that every model of the study shares.
---@param analysis plateau.Analysis
---@return table
local function shared(analysis)
  return { cure = analysis.cure, seed = analysis.settings.seed, threads = analysis.settings.threads }
end

---Without a cure fraction there is one part, so every locked variable goes to it.
---@param analysis plateau.Analysis
---@return table
local function locked_terms(analysis)
  local named = analysis.cohort.variables
  if analysis.cure then
    return { incidence = named.incidence, latency = named.latency }
  end
  return { latency = list.unique(list.concat(named.incidence, named.latency)) }
end

---@param analysis plateau.Analysis
local function describe(analysis)
  local d, settings, named = analysis.cohort.data, analysis.settings, analysis.cohort.variables
  local variables = list.filter(list.concat(named.incidence, named.latency, named.clinical), function(variable)
    return varlist.expand(d, { variable })[1].name ~= settings.by
  end)
  analysis.km = km.run(d, { by = settings.by })
  analysis.curetest = curetest.run(d, { seed = settings.seed, threads = settings.threads })
  analysis.characteristics = variables[1]
    and table1.run(d:take(analysis.cohort.rows), variables, { by = settings.by, statistic = "median" })
  analysis.cure = settings.cure or settings.cure == nil and analysis.curetest.verdict ~= "no cure"
end

---@param analysis plateau.Analysis
---@return table forced the specification of the clinical model
local function screen(analysis)
  local d, terms = analysis.cohort.data, analysis.cohort.variables.clinical
  local spec = options.merge(shared(analysis), locked_terms(analysis))
  if terms[1] then
    analysis.stepwise = stepwise.run(d, options.merge(options.pick(stepwise.options, spec), { terms = terms }))
    local kept = analysis.stepwise:spec()
    spec.incidence, spec.latency = kept.incidence, kept.latency
  end
  analysis.clinical = analysis.stepwise and analysis.stepwise.model or fit.run(d, spec)
  return spec
end

---@param analysis plateau.Analysis
---@param forced table
local function model_genes(analysis, forced)
  local d, settings, named = analysis.cohort.data, analysis.settings, analysis.cohort.variables
  local filters = options.pick(FILTERS, settings)
  local genes = { candidates = named.candidates, recipe = next(filters) and filters or nil }
  local rule = {
    fdr = settings.fdr,
    groups = settings.groups,
    condition_on = analysis.stepwise and analysis.stepwise.condition_on,
  }
  analysis.model = fit.run(d, options.merge(forced, genes))
  analysis.selection = selection.run(d, options.merge(forced, genes, rule))
  analysis.comparison = settings.splits > 0
      and attempt(analysis, "The comparison on held-out patients", function()
        local cure, spec = analysis.cure, options.merge(shared(analysis), locked_terms(analysis), genes)
        spec.cure, spec.screen, spec.splits, spec.horizon =
          nil, named.clinical[1] and named.clinical, settings.splits, settings.horizon
        spec.models =
          { { name = "Without genes", candidates = false, cure = cure }, { name = "With genes", cure = cure } }
        return compare.run(d, spec)
      end)
    or nil
end

---@param analysis plateau.Analysis
---@param outside plateau.StudyCohort
local function validate(analysis, outside)
  local settings = analysis.settings
  local given = { horizon = settings.horizon, seed = settings.seed, threads = settings.threads }
  local refit = (settings.validation_mode or outside.map and "refit") == "refit"
  analysis.validation = attempt(analysis, "The external validation", function()
    if refit then
      if not analysis.selection then
        errors.raise "a refit needs candidates"
      end
      local pool = not outside.map and outside.genes[1] and outside.genes or nil
      given = options.merge(given, { mode = "refit", map = outside.map, cure = analysis.cure, pool = pool })
    end
    return validation.run(refit and analysis.selection or analysis.model, outside.data, given)
  end)
end

---@param data any
---@param settings table
---@return string[] the files that the analysis reads
local function inputs(data, settings)
  local paths = { type(data) == "table" and data.source or type(data) == "string" and data or nil }
  for _, option in ipairs(analyze.options) do
    paths[#paths + 1] = option.type == "file" and option.name ~= "out" and settings[option.name] or nil
  end
  return paths
end

---@param data string|plateau.Frame a file's name, or a frame
---@param given table see `analyze.options`
---@return plateau.Analysis
function analyze.run(data, given)
  local settings = options.check(analyze.options, given, "analyze")
  files.check_path(settings.out, "analyze")
  output.check_folder(settings, inputs(data, settings))
  local analysis = setmetatable({ settings = settings, skipped = {} }, Analysis)
  analysis.source = type(data) == "string" and data or nil
  analysis.cohort = cohorts.training(data, settings)
  analysis.outside = cohorts.validation(analysis.cohort, settings)
  describe(analysis)
  files.make_folder(settings.out) -- so that a folder that cannot be made costs no work
  local forced = screen(analysis)
  analysis.model = analysis.clinical
  if analysis.cohort.variables.candidates[1] then
    model_genes(analysis, forced)
  end
  if analysis.outside then
    validate(analysis, analysis.outside)
  end
  analysis.files = output.write(analysis, analyze.options)
  return analysis
end

return analyze
