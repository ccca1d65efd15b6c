-- What `analyze` may be told.

local cohorts = require "plateau.workflow.analyze.cohorts"
local families = require "plateau.model.families"
local knockoffs = require "plateau.model.knockoffs"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local recipe = require "plateau.data.recipe"
local spec = require "plateau.model.spec"

local declared = {}

declared.filters = list.filter(recipe.options, function(option)
  return not option.name:find "^collapse"
end)

declared.prediction = list.filter(spec.options, function(option)
  return option.name == "method" or option.name == "max_genes"
end)

---@param name string
---@param default number
---@param help string
---@return plateau.Option
local function rate(name, default, help)
  return { name = name, type = "number", default = default, above = 0, below = 1, help = help }
end

---@type plateau.Option[]
declared.all = list.concat(
  cohorts.options,
  {
    { name = "clinical", type = "varlist", help = "Clinical variables, screened stepwise into both parts." },
    { name = "incidence", type = "varlist", help = "Variables locked into the incidence part." },
    { name = "latency", type = "varlist", help = "Variables locked into the latency part." },
    { name = "candidates", type = "varlist", help = "The genes; by default, all of the expression file." },
    { name = "batch", type = "varlist", help = "Batches, centres or platforms, for which the tests of genes allow." },
    { name = "sets", type = "file", help = "A GMT file of pathways to test." },
    { name = "by", type = "variable", help = "Groups for the Kaplan-Meier curves and the table of patients." },
    { name = "cure", type = "boolean", help = "Whether the models have a cure fraction; by default, if one is found." },
    {
      name = "model",
      type = "string",
      choices = families.named(function(family)
        return not family.preset
      end),
      help = "The latency of every model. By default the clinical model has the one that fits best.",
    },
    rate("scan_fdr", 0.05, "The false discovery rate of the associated genes, modules and pathways."),
    rate("fdr", 0.2, "The false discovery rate of the genes that matter given all the others."),
    { name = "knockoffs", type = "string", choices = knockoffs.KINDS, help = "Their construction, as in select." },
    knockoffs.groups_option,
    {
      name = "splits",
      type = "integer",
      default = 10,
      min = 0,
      max = 1000,
      help = "Train/test splits that compare the model with the clinical one; 0 for none.",
    },
    {
      name = "horizon",
      type = "number",
      above = 0,
      help = "Predictions are judged for an event by this time; by default, a round one that both cohorts reach.",
    },
  },
  declared.prediction,
  declared.filters,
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

return declared
