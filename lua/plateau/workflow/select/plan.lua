-- Everything about a selection that is settled without the outcome: the genes, their units and their knockoffs.

local core = require "plateau.core"
local designs = require "plateau.model.design"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local knockoffs = require "plateau.model.knockoffs"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local missing = require "plateau.model.design.missing"
local options = require "plateau.base.options"
local stable = require "plateau.workflow.select.stable"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"

local PARTS = require "plateau.model.parts"

---Genes are numbered in the order of their names, so nothing depends on the order of the frame's columns. A unit is
---what gets selected: a gene, or a group of genes.
---@class plateau.Plan
---@field spec plateau.SelectSpec
---@field design plateau.Design
---@field terms plateau.Term[] the candidates of either part
---@field columns plateau.Vector[] with wild values winsorized
---@field listed integer[] the genes in the order in which they were offered
---@field genes table<plateau.Part, integer[]> each part's candidates
---@field unit_of integer[] for each gene
---@field units integer
---@field given plateau.Vector[] what the knockoffs are conditional on
---@field given_names string[] those variables
---@field set_aside string[] candidates that are among those, and so cannot be tested
---@field settings table for the knockoffs
---@field copies table<plateau.ListName, integer> how many knockoffs of each gene a list is judged by
---@field samplers table<integer, plateau.Sampler> by that number
---@field conditional? plateau.Conditional in place of the samplers, if the selection is stable
---@field facts { constant: integer[], duplicates: integer[], groups: integer[]? } of the genes
---@field winsorized plateau.Winsorized

local plan = {}

---The forced-in terms of both parts and the further conditions, once each and by name.
---@param d plateau.Frame
---@param design plateau.Design
---@param condition_on? plateau.Varlist its gaps are filled, like those of candidates
---@return plateau.Vector[]
---@return table<string, boolean> variables
local function conditioning(d, design, condition_on)
  local by_name, variables = {}, {}
  local function add(some, columns)
    for j, term in ipairs(some) do
      by_name[term.name] = columns[j]
    end
    for _, name in ipairs(terms.variables(some)) do
      variables[name] = true
    end
  end
  local conditions = condition_on and terms.learn(d, varlist.expand(d, condition_on), design.rows) or {}
  add(conditions, missing.filled(terms.columns(d, conditions, design.rows), design.n))
  for _, part in ipairs(PARTS) do
    add(design.terms[part].forced, design.problem[part].forced)
  end
  return list.at(by_name, list.keys(by_name)), variables
end

---The candidates of either part, once each and in the order offered.
---@param design plateau.Design
---@param conditioned table<string, boolean>
---@param parts plateau.Part[] those whose candidates differ
---@return plateau.Term[]
---@return plateau.Vector[]
---@return string[] set_aside
local function offered_genes(design, conditioned, parts)
  local genes, columns, set_aside, seen = {}, {}, {}, {}
  for k, part in ipairs(parts) do
    local own = design.problem[part].candidates
    for j, term in ipairs(design.terms[part].candidates) do
      if conditioned[term.variable] then
        set_aside[#set_aside + 1] = term.variable
      elseif not seen[term.name] then
        genes[#genes + 1], columns[#genes + 1] = term, own[j]
        seen[term.name] = k < #parts or nil
      end
    end
  end
  return genes, columns, set_aside
end

---@param design plateau.Design
---@param conditioned table<string, boolean>
---@return table fields of a plan
local function gather_genes(design, conditioned)
  local shared = design.terms.incidence.candidates == design.terms.latency.candidates
  local offered, columns, set_aside = offered_genes(design, conditioned, shared and { "latency" } or PARTS)
  local built = { terms = {}, columns = {}, listed = list.range(#offered), genes = {} }
  for j, place in ipairs(core.text_order(list.pluck(offered, "name"))) do
    built.terms[j], built.columns[j], built.listed[place] = offered[place], columns[place], j
  end
  for _, part in ipairs(PARTS) do
    local all = list.range(#offered)
    local own = shared and {} or list.positions(list.pluck(design.terms[part].candidates, "name"))
    built.genes[part] = shared and all or list.filter(all, function(j)
      return own[built.terms[j].name]
    end)
  end
  built.set_aside = list.unique(list.concat(set_aside, design.withheld))
  return built
end

---@param membership plateau.Frame with the columns `candidate` and `group`
---@param genes plateau.Term[]
---@return integer[] groups numbered from 1 without gaps
local function renumber_groups(membership, genes)
  local row_of, group = list.positions(membership:column "candidate"), membership:column "group"
  local groups = list.map(genes, function(term)
    return group[row_of[term.name]]
  end)
  local number = list.positions(list.unique(groups))
  return list.at(number, groups)
end

---The user's own knockoffs, behind a sampler's interface.
---@param d plateau.Frame
---@param built plateau.Plan
---@param owner string
---@return table
local function supplied_sampler(d, built, owner)
  local copies = list.map(built.spec.knockoffs --[[@as table]], function(copy)
    if copy:nrow() ~= d:nrow() then
      errors.raise("%s: the knockoffs have %d rows, but the data have %d", owner, copy:nrow(), d:nrow())
    end
    for _, term in ipairs(built.terms) do
      if not copy.columns[term.variable] then
        errors.raise("%s: the knockoffs have no column '%s'; name them like the candidates", owner, term.variable)
      end
    end
    local columns = terms.columns(copy, built.terms, built.design.rows)
    for j, mean in ipairs((core.moments(columns, built.design.n))) do
      if mean - mean ~= 0 then
        errors.raise("%s: the knockoff of '%s' is missing in a row that is used", owner, built.terms[j].name)
      end
    end
    return (core.winsorize_wild(columns, built.design.n, built.settings))
  end)
  return {
    groups = built.spec.supplied_groups and renumber_groups(built.spec.supplied_groups, built.terms),
    constant = {},
    duplicates = {},
    each = function(_, _, visit)
      for _, copy in ipairs(copies) do
        visit(copy)
      end
    end,
  }
end

---More copies allow shorter lists, but each is another candidate that blurs the fit. Incidence has few discoveries
---and gains from many. In latency every signal found makes the others clearer, and many copies spoil that.
local COPIES = { incidence = 5, latency = 2 }

---Each copy takes the memory of the data, so beyond these numbers of values one fit serves both parts.
local VALUES_FOR_THREE_COPIES, VALUES_FOR_TWO_COPIES = 3e6, 1e7

---@param built plateau.Plan
---@return table<plateau.ListName, integer>
local function choose_copies(built)
  local values = built.design.n * #built.terms
  local same = built.spec.copies
    or values > VALUES_FOR_TWO_COPIES and 2
    or values > VALUES_FOR_THREE_COPIES and 3
    or #built.genes.incidence == 0 and COPIES.latency
    or #built.genes.latency == 0 and COPIES.incidence
  return { incidence = same or COPIES.incidence, latency = same or COPIES.latency, any = same or COPIES.latency }
end

---@param d plateau.Frame
---@param built plateau.Plan
---@param owner string
local function add_samplers(d, built, owner)
  local wanted, n = built.spec.knockoffs, built.design.n
  built.copies = choose_copies(built)
  local usual, incidence = built.copies.any, built.copies.incidence
  local sampler = type(wanted) == "table" and supplied_sampler(d, built, owner)
    or knockoffs.sampler(built.columns, built.given, n, options.merge(built.settings, { copies = usual }))
  built.facts, built.samplers = sampler, { [usual] = sampler }
  built.samplers[incidence] = built.samplers[incidence] or sampler:with_copies(incidence)
  built.unit_of, built.units = built.facts.groups or list.range(#built.terms), 0
  for _, unit in ipairs(built.unit_of) do
    built.units = unit > built.units and unit or built.units
  end
end

---Refuses what the selection would ignore.
---@param design plateau.Design
---@param spec plateau.SelectSpec
---@param owner string
local function settle_outcome(design, spec, owner)
  local seen = design.problem.outcome
  if design.patients and design.patients < design.n then
    errors.raise("%s cannot take several rows a patient, since each row would get its own knockoffs; keep one", owner)
  end
  seen.subject = nil
  methods.refuse_ignored(spec, seen, owner)
  if spec.fallback_criterion and (seen.entry or seen.weight or seen.background) then
    spec.criterion = spec.fallback_criterion
  end
end

---@param d plateau.Frame
---@param spec plateau.SelectSpec
---@param owner string
---@return plateau.Plan
function plan.build(d, spec, owner)
  local design = designs.build(d, spec, owner)
  settle_outcome(design, spec, owner)
  diagnosis.examine(design, spec)
  local given, conditioned = conditioning(d, design, spec.condition_on)
  local built = gather_genes(design, conditioned)
  if #built.terms == 0 then
    errors.raise("%s: every candidate is also forced in or conditioned on, so none can be tested", owner)
  end
  built.spec, built.design, built.given, built.given_names = spec, design, given, list.keys(conditioned)
  built.settings = {
    groups = spec.groups,
    names = list.pluck(built.terms, "name"),
    seed = core.derive_seed(spec.seed, "sampler"),
    threads = spec.threads,
  }
  built.columns, built.winsorized = knockoffs.winsorize(built.columns, design.n, built.settings)
  if type(spec.knockoffs) ~= "table" then
    built.settings.knockoffs = spec.knockoffs or knockoffs.suited_to(built.columns, design.n)
  end
  if spec.stable then
    built.conditional = stable.model(built)
    built.facts, built.copies = built.conditional, { incidence = 0, latency = 0, any = 0 }
  else
    add_samplers(d, built, owner)
  end
  return built
end

return plan
