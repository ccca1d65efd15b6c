-- Knockoffs: stand-ins for the candidates that share their joint distribution but know nothing of the outcome.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"

local knockoffs = {}

knockoffs.KINDS = { "gaussian", "shrinkage", "copula", "deep" }

---@type plateau.Option
knockoffs.groups_option = {
  name = "groups",
  type = "number",
  above = 0,
  below = 1,
  help = "Treat candidates whose mean absolute correlation reaches this, such as 0.7, as one group.",
}

---@type plateau.Option[]
knockoffs.options = {
  { name = "candidates", type = "varlist", required = true, help = "The variables that get knockoffs." },
  {
    name = "forced",
    type = "varlist",
    help = "Variables to condition on: those forced into either part of the model.",
  },
  {
    name = "knockoffs",
    type = "string",
    choices = knockoffs.KINDS,
    default = "gaussian",
    help = "The construction: shrinkage is the paper's, copula keeps the margins, and deep suits heavy tails.",
  },
  {
    name = "copies",
    type = "integer",
    min = 1,
    max = 100,
    default = 1,
    help = "How many jointly exchangeable knockoffs each candidate gets.",
  },
  knockoffs.groups_option,
  options.seed,
  options.threads,
}

---@class plateau.Sampler: plateau.KnockoffFacts
---@field model userdata
---@field threads? integer
local Sampler = {}
Sampler.__index = Sampler

---@param seed integer
---@return plateau.Vector[][] copies copy c of column j is `copies[c][j]`, on the column's own scale
function Sampler:draw(seed)
  return core.draw_knockoffs(self.model, { seed = seed, threads = self.threads })
end

---Does the costly part of a construction, which any number of draws can then share.
---@param columns plateau.Vector[]
---@param forced plateau.Vector[] the knockoffs are conditional on these
---@param n integer
---@param settings plateau.KnockoffSettings
---@return plateau.Sampler
function knockoffs.sampler(columns, forced, n, settings)
  local model, sampler = core.knockoff_sampler(columns, forced, n, settings)
  ---@cast sampler plateau.Sampler
  sampler.model, sampler.threads = model, settings.threads
  return setmetatable(sampler, Sampler)
end

---@class plateau.KnockoffDiagnostics
---@field correlation plateau.Vector of each column with its knockoff; near 1, the two cannot be told apart
---@field median_correlation number
---@field swap table<"margin"|"correlation"|"tails", plateau.SwapTest>
local Diagnostics = result.class "knockoff_diagnostics"

---How far each knockoff is from its column, and whether simple features can tell which of the two is real.
---@param columns plateau.Vector[]
---@param copy plateau.Vector[] one knockoff for each
---@param forced plateau.Vector[]
---@param n integer
---@param settings { seed: integer, names: string[]?, groups: integer[]?, threads: integer? } groups as in the sampler
---@return plateau.KnockoffDiagnostics
function knockoffs.diagnose(columns, copy, forced, n, settings)
  local correlation, tests = core.diagnose_knockoffs(columns, forced, n, settings, copy)
  local median = core.column_quantiles({ correlation }, #columns, list.range(#columns), core.vector { 0.5 })[1][1]
  return setmetatable({
    correlation = correlation,
    median_correlation = median,
    swap = { margin = tests[1], correlation = tests[2], tails = tests[3] },
  }, Diagnostics)
end

---@param d plateau.Frame
---@param spec table
---@return plateau.Term[] candidates
---@return plateau.Term[] forced
---@return integer[] rows those that have every variable
local function choose(d, spec)
  local forced = spec.forced and varlist.expand(d, spec.forced) or {}
  local is_forced = list.positions(list.pluck(forced, "name"))
  local candidates = list.filter(varlist.expand(d, spec.candidates, { numeric_only = true }), function(variable)
    return not is_forced[variable.name]
  end)
  if #candidates == 0 then
    errors.raise "knockoffs: no candidate is left once the outcome, text and forced-in variables are set aside"
  end
  local rows = terms.complete_rows(d, list.pluck(list.concat(forced, candidates), "name"))
  if #rows == 0 then
    errors.raise "knockoffs: no row has every variable; drop or impute those with missing values"
  end
  return terms.learn(d, candidates, rows), terms.learn(d, forced, rows), rows
end

---Puts columns for some rows back among all of them, with the others missing.
---@param columns plateau.Vector[]
---@param rows integer[]
---@param size integer
---@return plateau.Vector[]
local function with_gaps(columns, rows, size)
  if #rows == size then
    return columns
  end
  local place, source, gaps = list.positions(rows), {}, {}
  for row = 1, size do
    source[row], gaps[row] = place[row] or 1, place[row] and 0 or 0 / 0
  end
  local gap, weights = core.vector(gaps), core.vector { 1, 1 }
  return list.map(core.take(columns, #rows, source), function(values)
    return (core.combine({ values, gap }, size, weights))
  end)
end

---@class plateau.Knockoffs
---@field frame plateau.Frame the first copy, with the rows of the data and the names of the candidates
---@field copies plateau.Frame[]
---@field table plateau.Frame each candidate's name, correlation with its knockoff, and group
---@field diagnostics plateau.KnockoffDiagnostics
---@field construction string
---@field n integer rows used
---@field dropped integer rows with a missing variable
---@field forced string[]
---@field constant string[]
---@field duplicates string[]
---@field facts { factors: integer, links: integer, shrinkage: number, machine: plateau.MachineFacts? }
---@field seed integer
local Knockoffs = result.class "knockoffs"

---@param d plateau.Frame
---@param given table see `knockoffs.options`
---@return plateau.Knockoffs
function knockoffs.run(d, given)
  frame.check(d, "knockoffs")
  local spec = options.check(knockoffs.options, given, "knockoffs")
  local candidates, fixed, rows = choose(d, spec)
  local columns, forced, names =
    terms.columns(d, candidates, rows), terms.columns(d, fixed, rows), list.pluck(candidates, "name")
  local sampler = knockoffs.sampler(columns, forced, #rows, options.merge(spec, { names = names }))
  local drawn = sampler:draw(spec.seed)
  local checking = { seed = spec.seed, names = names, groups = sampler.groups, threads = spec.threads }
  local diagnostics = knockoffs.diagnose(columns, drawn[1], forced, #rows, checking)
  local function named(positions)
    return list.map(positions, function(j)
      return names[j]
    end)
  end
  local copies = list.map(drawn, function(copy)
    return frame.new(names, with_gaps(copy, rows, d:nrow()))
  end)
  local headings = { "candidate", "correlation", sampler.groups and "group" }
  return setmetatable({
    frame = copies[1],
    copies = copies,
    table = frame.new(headings, { names, diagnostics.correlation, sampler.groups }),
    diagnostics = diagnostics,
    construction = spec.knockoffs,
    n = #rows,
    dropped = d:nrow() - #rows,
    forced = list.pluck(fixed, "name"),
    constant = named(sampler.constant),
    duplicates = named(sampler.duplicates),
    facts = {
      factors = sampler.factors,
      links = sampler.links,
      shrinkage = sampler.shrinkage,
      machine = sampler.machine,
    },
    seed = spec.seed,
  }, Knockoffs)
end

return knockoffs
