-- plateau.select: the candidates that matter, with the false discovery rate held by knockoffs.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local findings = require "plateau.workflow.select.findings"
local frame = require "plateau.data.frame"
local knockoffs = require "plateau.model.knockoffs"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local options = require "plateau.base.options"
local overlap = require "plateau.model.evaluation.overlap"
local penalties = require "plateau.model.tuning.penalties"
local plans = require "plateau.workflow.select.plan"
local result = require "plateau.base.result"
local rules = require "plateau.workflow.select.rules"
local specs = require "plateau.model.spec"
local warnings = require "plateau.base.warnings"

local M = {}

---@alias plateau.Statistic "posterior"|"coefficient"|"gain"

---@class plateau.SelectSpec: plateau.Spec
---@field fdr number
---@field statistic plateau.Statistic
---@field fallback_criterion? string for an outcome that has no concordance
---@field knockoffs? string|plateau.Frame[]
---@field supplied_groups? plateau.Frame each candidate's group, if supplied knockoffs were made for groups
---@field copies? integer
---@field groups? number
---@field draws? integer left open only in a stable selection
---@field stable? boolean
---@field rounds? integer
---@field condition_on? plateau.Varlist

local MOST_COPIES = 19

---@type plateau.Option[]
local OWN_OPTIONS = {
  { name = "fdr", type = "number", default = 0.2, above = 0, below = 1, help = "The false discovery rate to hold." },
  {
    name = "statistic",
    type = "string",
    choices = { "posterior", "coefficient" },
    help = "What compares a gene with its knockoffs: posterior probability (the default) or the paper's coefficient.",
  },
  {
    name = "knockoffs",
    type = { "string", "table" },
    choices = knockoffs.KINDS,
    help = "The construction (by default gaussian, or copula if many genes are skewed), or frames of your own.",
  },
  {
    name = "copies",
    type = "integer",
    min = 1,
    max = MOST_COPIES,
    help = "Knockoffs of each gene, by default 1 to 5. A list has at least 1/(copies * fdr) genes or none.",
  },
  knockoffs.groups_option,
  {
    name = "draws",
    type = "integer",
    default = 1,
    min = 1,
    max = 1000,
    help = "Combine this many draws of knockoffs by e-values; with stable, fix the number of runs of the chains.",
  },
  {
    name = "stable",
    type = "boolean",
    help = "Average over all knockoffs instead of drawing some, so that the lists hardly depend on the seed.",
  },
  {
    name = "rounds",
    type = "integer",
    min = 1,
    max = 100000,
    help = "The length of the posterior's chains; more can add power, and the FDR holds at any length.",
  },
  {
    name = "condition_on",
    type = "varlist",
    help = "Further variables to condition on: all that were offered, if the outcome chose the forced-in ones.",
  },
}

---@type plateau.Option[]
M.options = list.concat(
  list.filter(specs.options, function(option)
    return option.name ~= "bootstrap"
  end),
  OWN_OPTIONS
)

local ONLY_FOR_COEFFICIENTS =
  list.concat({ "method", "steps", "max_steps", "criterion", "rule", "folds", "holdout" }, penalties.names)

---@param spec plateau.SelectSpec
---@param given table
---@param owner string
local function choose_statistic(spec, given, owner)
  local family = families.of(spec)
  local method = methods.of(spec)
  if not (method.engine or method.importance) then
    errors.raise('%s: method = "%s" gives no importance of each gene; use "gmifs" or "em"', owner, spec.method)
  end
  local obstacle = (family.preset or family.step_baseline) and ('model = "%s"'):format(spec.model)
  for _, name in ipairs(ONLY_FOR_COEFFICIENTS) do
    obstacle = obstacle or given[name] ~= nil and ("option '%s'"):format(name)
  end
  spec.statistic = spec.statistic or (obstacle or not (spec.cure or spec.stable)) and "coefficient" or "posterior"
  if spec.stable and (obstacle or spec.statistic ~= "posterior") then
    errors.raise(
      "%s: option 'stable' needs the posterior, so it cannot go with %s",
      owner,
      obstacle or "that statistic"
    )
  elseif spec.statistic == "posterior" and obstacle then
    errors.raise('%s: the posterior statistic cannot go with %s; use statistic = "coefficient"', owner, obstacle)
  elseif spec.statistic == "coefficient" and spec.rounds then
    errors.raise("%s: option 'rounds' belongs to the posterior statistic", owner)
  end
  spec.statistic = method.importance and "gain" or spec.statistic
  -- The paper tunes by concordance, which gives more power in latency than the log-likelihood does.
  -- It cannot tune a separate penalty for incidence.
  if
    method.engine
    and not (given.criterion or family.sign_penalties or spec.separate_lambdas)
    and spec.candidates.latency
  then
    spec.criterion, spec.fallback_criterion = spec.cure and "cure_c" or "harrell_c", spec.criterion
  end
end

---Turns the user's own knockoffs into an array of frames.
---@param spec plateau.SelectSpec
---@param owner string
local function accept_supplied(spec, owner)
  local supplied = spec.knockoffs --[[@as table]]
  local kind = result.kind(supplied)
  local copies = kind == "frame" and { supplied } or kind == "knockoffs" and supplied.copies or supplied
  local frames = list.filter(copies, function(copy)
    return result.kind(copy) == "frame"
  end)
  if #frames == 0 or #frames < #copies or #frames > MOST_COPIES then
    errors.raise("%s: option 'knockoffs' must name a construction, or give 1 to %d frames", owner, MOST_COPIES)
  end
  local clash = spec.recipe and "recipe"
    or spec.groups and "groups"
    or spec.draws > 1 and "draws"
    or (spec.copies or #frames) ~= #frames and "copies"
  if clash then
    errors.raise("%s: option '%s' acts before knockoffs are drawn, so it cannot go with your own", owner, clash)
  end
  spec.knockoffs, spec.copies = frames, #frames
  spec.supplied_groups = kind == "knockoffs" and supplied.table.columns.group and supplied.table or nil
end

---The options with their defaults, or an error if they do not go together.
---@param given table?
---@param owner string the function, for messages
---@param extra? plateau.Option[] the caller's own options
---@return plateau.SelectSpec
function M.check(given, owner, extra)
  options.check(list.concat(M.options, extra or {}), given, owner)
  given = given or {}
  if not given.candidates or type(given.candidates) == "table" and not next(given.candidates) then
    errors.raise("%s: option 'candidates' is required: the variables to select from, such as \"ENSG*\"", owner)
  end
  local spec = specs.check(given, owner, list.concat(OWN_OPTIONS, extra or {}), { "gmifs", "em" })
  ---@cast spec plateau.SelectSpec
  choose_statistic(spec, given, owner)
  local closed_form = not spec.knockoffs or spec.knockoffs == "gaussian" or spec.knockoffs == "copula"
  local drawing = not closed_form and "these knockoffs" or spec.copies and "'copies'"
  spec.draws = given.draws or not spec.stable and 1 or nil
  if spec.stable and drawing then
    errors.raise("%s: option 'stable' draws no knockoffs, so it cannot go with %s", owner, drawing)
  elseif type(spec.knockoffs) == "table" then
    accept_supplied(spec, owner)
  end
  local paper = spec.statistic ~= "posterior" or spec.knockoffs == "shrinkage" or spec.knockoffs == "deep"
  spec.copies = spec.copies or paper and 1 or nil
  return spec
end

---@class plateau.Selection: plateau.Warned
---@field incidence string[] the genes selected, the strongest first; with groups, all members of those selected
---@field latency string[]
---@field any string[]
---@field findings table<plateau.ListName, plateau.Finding[]> the selected genes or groups, then some runners-up
---@field table plateau.Frame
---@field fdr number
---@field spec plateau.SelectSpec
---@field statistic plateau.Statistic
---@field construction string of the knockoffs, or "supplied"
---@field copies table<plateau.ListName, integer> knockoffs drawn of each gene
---@field draws integer or the runs of a stable selection's chains
---@field seed integer
---@field n integer
---@field events integer
---@field dropped integer
---@field excluded integer
---@field imputed plateau.Imputed
---@field winsorized plateau.Winsorized
---@field offered table<plateau.ListName, integer> candidates
---@field groups? integer how many the candidates form
---@field conditioned_on string[]
---@field diagnostics? plateau.KnockoffDiagnostics of the first knockoffs drawn; `correlation` follows `table`
---@field untestable { constant: string[], duplicates: string[], conditioned: string[] }
---@field recipe? table as learned
---@field sample plateau.Sketch[] by which a validation can tell these patients
---@field competing? boolean other events counted as censoring
---@field tuning? plateau.Frame with the coefficient statistic, as are `chosen`, `criterion` and `cutoff`
---@field chosen? table<string, number>
---@field criterion? string
---@field cutoff? number
local Selection = result.class "selection"

---@param plan plateau.Plan
---@param copy plateau.Vector[]
---@return plateau.KnockoffDiagnostics
local function diagnose(plan, copy)
  local settings = options.merge(plan.settings)
  settings.groups, settings.by_default = plan.facts.groups, not plan.spec.knockoffs
  local diagnostics = knockoffs.diagnose(plan.columns, copy, plan.given, plan.design.n, settings)
  diagnostics.correlation = core.gather({ diagnostics.correlation }, #plan.columns, plan.listed)[1]
  return diagnostics
end

---@param d plateau.Frame with a declared outcome
---@param given table see `M.options`
---@return plateau.Selection
function M.run(d, given)
  frame.check(d, "select")
  local spec = M.check(given, "select")
  local plan = plans.build(d, spec, "select")
  local diagnostics
  local verdicts, tuned, runs = rules.judge(plan, spec.seed, function(copy)
    diagnostics = diagnose(plan, copy)
  end)
  for _, name in ipairs(rules.LISTS) do
    verdicts[name] = rules.at(plan, verdicts[name], spec.fdr)
  end
  local design = plan.design
  local function named(genes)
    return list.map(genes, function(j)
      return plan.terms[j].name
    end)
  end
  local found = {
    findings = {},
    table = findings.table(plan, verdicts),
    fdr = spec.fdr,
    spec = spec,
    statistic = spec.statistic,
    construction = plan.settings.knockoffs or "supplied",
    copies = plan.copies,
    draws = runs or spec.draws,
    seed = spec.seed,
    n = design.n,
    events = design.events,
    dropped = design.dropped,
    excluded = design.excluded,
    imputed = design.imputed,
    winsorized = plan.winsorized,
    offered = { incidence = #plan.genes.incidence, latency = #plan.genes.latency, any = #plan.terms },
    groups = plan.facts.groups and plan.units,
    conditioned_on = plan.given_names,
    diagnostics = diagnostics,
    untestable = {
      constant = named(plan.facts.constant),
      duplicates = named(plan.facts.duplicates),
      conditioned = plan.set_aside,
    },
    recipe = design.recipe,
    sample = overlap.fingerprint(d, design),
    competing = design.problem.outcome.cause and true,
  }
  for _, field in ipairs { "tuning", "chosen", "criterion", "cutoff" } do
    found[field] = tuned and tuned[field]
  end
  for _, name in ipairs(rules.LISTS) do
    local leading, genes = findings.leading(plan, verdicts[name]), {}
    for _, finding in ipairs(leading) do
      list.append(genes, finding.selected and finding.genes or {})
    end
    found.findings[name], found[name] = leading, genes
  end
  warnings.attach(
    found,
    design.warning_records,
    tuned and tuned.warning_records,
    { diagnostics and diagnostics.inexact }
  )
  return setmetatable(found, Selection)
end

return M
