-- Knockoffs: stand-ins for the candidates that share their joint distribution but know nothing of the outcome.

local core = require "plateau.core"
local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local missing = require "plateau.model.design.missing"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"
local warnings = require "plateau.base.warnings"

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
    help = "By default gaussian, or copula if many genes are skewed; shrinkage is the paper's; deep suits heavy tails.",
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
---@field copies integer
---@field threads? integer
local Sampler = {}
Sampler.__index = Sampler

---Hands over each copy in turn, with every column on its own scale.
---@param seed integer
---@param visit fun(copy: plateau.Vector[])
---@param transient? boolean the visitor keeps no copy, so all can share one's memory
function Sampler:each(seed, visit, transient)
  local drawing, copy = core.begin_knockoffs(self.model, { seed = seed, threads = self.threads }), nil
  for c = 1, self.copies do
    copy = core.knockoff_copy(drawing, { copy = c, overwrite = transient and copy or nil, threads = self.threads })
    visit(copy)
  end
end

---@param seed integer
---@return plateau.Vector[][] copies copy c of column j is `copies[c][j]`
function Sampler:draw(seed)
  local copies = {}
  self:each(seed, function(copy)
    copies[#copies + 1] = copy
  end)
  return copies
end

---@param copies integer
---@return plateau.Sampler sampler from the same Gaussian or copula model
function Sampler:with_copies(copies)
  local model = core.sampler_with_copies(self.model, { copies = copies, threads = self.threads })
  return setmetatable(options.merge(self, { model = model, copies = copies }), Sampler)
end

---How many wild values there were, and which candidates had them.
---@alias plateau.Winsorized { cells: integer, names: string[] }

---A wild value would decide its column's variance and correlations, so that its knockoffs resembled nothing else in it.
---@param columns plateau.Vector[]
---@param n integer
---@param settings { names: string[], threads: integer? }
---@return plateau.Vector[] columns with each wild value moved to the nearest that is not
---@return plateau.Winsorized
function knockoffs.winsorize(columns, n, settings)
  local winsorized, changed, cells = core.winsorize_wild(columns, n, settings)
  local names = list.map(changed, function(j)
    return settings.names[j]
  end)
  return winsorized, { cells = cells, names = names }
end

local SKEWED, SKEWED_SHARE, MOST_EXAMINED = 1, 1 / 5, 200

---Gaussian knockoffs of skewed genes lack their long tails, which lets null genes win too often.
---@param columns plateau.Vector[]
---@param n integer
---@return "gaussian"|"copula" construction by the skewness of evenly spaced genes
function knockoffs.suited_to(columns, n)
  local count = math.min(#columns, MOST_EXAMINED)
  local examined = list.map(list.range(count), function(k)
    return columns[k * #columns // count]
  end)
  local means, sds = core.moments(examined, n)
  local skewed = list.filter(examined, function(values, k)
    local mean, sd, cubes = means[k], sds[k], 0
    for _, value in ipairs(core.array(values)) do
      local z = (value - mean) / sd
      cubes = cubes + z * z * z
    end
    return sd > 0 and math.abs(cubes / n) > SKEWED
  end)
  return #skewed > SKEWED_SHARE * count and "copula" or "gaussian"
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
  sampler.model, sampler.copies, sampler.threads = model, settings.copies or 1, settings.threads
  return setmetatable(sampler, Sampler)
end

---@class plateau.KnockoffDiagnostics
---@field correlation plateau.Vector of each column with its knockoff; near 1, the two cannot be told apart
---@field median_correlation number
---@field swap table<"margin"|"correlation"|"tails", plateau.SwapTest>
---@field inexact? plateau.Warning if the swap test can tell which is real, in a way that may raise the FDR
---@field tolerated boolean it can tell, but only as it can for most real genes
local Diagnostics = result.class "knockoff_diagnostics"

-- Hundreds of pairs also detect small flaws, so a share must be far from a half as well as significant.
local SIGNIFICANT, FAR = 0.01, 0.1

---Real genes always have longer tails than the default's knockoffs, and in every benchmark the FDR holds all the same.
---So only too little correlation counts against those.
---@param swap table<string, plateau.SwapTest>
---@param by_default? boolean the construction was chosen to suit the genes
---@return plateau.Warning? inexact its `lacking` are the features that the knockoffs have too little of
---@return boolean tolerated some other share is far from a half
local function judge_swaps(swap, by_default)
  local off, lacking = false, {}
  for _, feature in ipairs(list.keys(swap)) do
    local test = swap[feature]
    local excess = test.compared > 0 and test.p < SIGNIFICANT and test.higher / test.compared - 0.5 or 0
    off = off or math.abs(excess) > FAR
    lacking[#lacking + 1] = excess > FAR and (feature == "correlation" or not by_default) and feature or nil
  end
  local inexact = lacking[1] or off and not by_default
  return inexact and warnings.new("select.inexact", { lacking = lacking }) or nil, off and not inexact
end

---How far each knockoff is from its column, and whether simple features can tell which of the two is real.
---@param columns plateau.Vector[]
---@param copy plateau.Vector[] one knockoff for each
---@param forced plateau.Vector[]
---@param n integer
---@param settings { seed: integer, names: string[]?, groups: integer[]?, threads: integer?, by_default: boolean? }
---@return plateau.KnockoffDiagnostics
function knockoffs.diagnose(columns, copy, forced, n, settings)
  local correlation, tests = core.diagnose_knockoffs(columns, forced, n, settings, copy)
  local median = core.column_quantiles({ correlation }, #columns, nil, core.vector { 0.5 })[1][1]
  local swap = { margin = tests[1], correlation = tests[2], tails = tests[3] }
  local inexact, tolerated = judge_swaps(swap, settings.by_default)
  return setmetatable({
    correlation = correlation,
    median_correlation = median,
    swap = swap,
    inexact = inexact,
    tolerated = tolerated,
  }, Diagnostics)
end

---@param d plateau.Frame
---@param spec table
---@return plateau.Term[] candidates
---@return plateau.Term[] forced
---@return integer[] rows those that have the forced-in variables and most candidates
---@return plateau.Imputed
local function choose(d, spec)
  local forced = spec.forced and effects.expand(d, spec.forced) or {}
  local forced_names = list.pluck(effects.variables(forced), "name")
  local is_forced = list.positions(forced_names)
  local candidates = list.filter(varlist.expand(d, spec.candidates, { numeric_only = true }), function(variable)
    return not is_forced[variable.name]
  end)
  if #candidates == 0 then
    errors.raise "knockoffs: no candidate is left once the outcome, text and forced-in variables are set aside"
  end
  local rows, imputed = missing.triage(d, terms.complete_rows(d, forced_names), list.pluck(candidates, "name"))
  if #rows == 0 then
    errors.raise "knockoffs: no row has the forced-in variables and most candidates; drop those that are mostly missing"
  end
  local dropped = list.positions(imputed.dropped)
  candidates = list.filter(candidates, function(variable)
    return not dropped[variable.name]
  end)
  return terms.learn(d, candidates, rows), terms.learn(d, forced, rows), rows, imputed
end

---@class plateau.Knockoffs
---@field frame plateau.Frame the first copy, with the rows of the data and the names of the candidates
---@field copies plateau.Frame[]
---@field table plateau.Frame each candidate's name, correlation with its knockoff, and group
---@field diagnostics plateau.KnockoffDiagnostics
---@field construction string
---@field n integer rows used
---@field dropped integer rows that lack a forced-in variable or most candidates
---@field imputed plateau.Imputed
---@field forced string[]
---@field constant string[]
---@field duplicates string[]
---@field winsorized plateau.Winsorized
---@field facts { factors: integer, links: integer, shrinkage: number, machine: plateau.MachineFacts? }
---@field seed integer
local Knockoffs = result.class "knockoffs"

---@param d plateau.Frame
---@param given table see `knockoffs.options`
---@return plateau.Knockoffs
function knockoffs.run(d, given)
  frame.check(d, "knockoffs")
  local spec = options.check(knockoffs.options, given, "knockoffs")
  local candidates, fixed, rows, imputed = choose(d, spec)
  local settings, forced =
    options.merge(spec, { names = list.pluck(candidates, "name") }), terms.columns(d, fixed, rows)
  local columns, winsorized =
    knockoffs.winsorize(missing.filled(terms.columns(d, candidates, rows), #rows), #rows, settings)
  settings.knockoffs = spec.knockoffs or knockoffs.suited_to(columns, #rows)
  local sampler, names = knockoffs.sampler(columns, forced, #rows, settings), settings.names
  local drawn = sampler:draw(spec.seed)
  local checking = { seed = spec.seed, names = names, groups = sampler.groups, threads = spec.threads }
  checking.by_default = not spec.knockoffs
  local diagnostics = knockoffs.diagnose(columns, drawn[1], forced, #rows, checking)
  local function named(positions)
    return list.map(positions, function(j)
      return names[j]
    end)
  end
  local places = core.vector(rows)
  local function with_gaps(values)
    return #rows < d.size and core.scatter(values, places, d.size) or values
  end
  local copies = list.map(drawn, function(copy)
    return frame.new(names, list.map(copy, with_gaps))
  end)
  local headings = { "candidate", "correlation", sampler.groups and "group" }
  return setmetatable({
    frame = copies[1],
    copies = copies,
    table = frame.new(headings, { names, diagnostics.correlation, sampler.groups }),
    diagnostics = diagnostics,
    construction = settings.knockoffs,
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
    winsorized = winsorized,
    imputed = imputed,
  }, Knockoffs)
end

return knockoffs
