-- How important each gene and each of its knockoffs is, from a fit that cannot tell which is which.

local core = require "plateau.core"
local designs = require "plateau.model.design"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local tuning = require "plateau.model.tuning"

local PARTS = require("plateau.model.spec").PARTS

local statistics = {}

---With many genes a round has more sweeps, so fewer are needed.
local ROUNDS, FEWER_ROUNDS, MANY_GENES = 72, 24, 4000

---@class plateau.Evidence
---@field importance number[] 1 + copies values for each unit, the real one first
---@field effect table<integer, number> each real gene's standardized coefficient
---@field probability? table<integer, number> that the gene is in the model as itself

---@alias plateau.Weigher fun(design: plateau.Design, spec: plateau.SelectSpec): table, plateau.Tuned?

---@type table<string, plateau.Weigher>
local WEIGHERS = {}

---A chain follows the order of the forced-in columns, which a wildcard takes from the frame.
---@param design plateau.Design
---@return plateau.Problem
local function with_forced_by_name(design)
  local problem = options.merge(design.problem)
  for _, part in ipairs(PARTS) do
    local by_name = {}
    for j, term in ipairs(design.terms[part].forced) do
      by_name[term.name] = problem[part].forced[j]
    end
    local forced = list.map(list.keys(by_name), function(name)
      return by_name[name]
    end)
    problem[part] = { forced = forced, candidates = problem[part].candidates }
  end
  return problem
end

function WEIGHERS.posterior(design, spec)
  local found = core.posterior(with_forced_by_name(design), {
    copies = spec.copies + 1,
    exponential = spec.model == "exponential",
    rounds = spec.rounds,
    order = design.order,
    seed = core.derive_seed(spec.seed, "posterior"),
    threads = spec.threads,
  })
  local weights = {}
  for _, part in ipairs(PARTS) do
    weights[part] = { importance = core.array(found[part].probability), effect = found[part].effect }
  end
  return weights
end

function WEIGHERS.coefficient(design, spec)
  local tuned, weights = tuning.run(design, spec), {}
  for _, part in ipairs(PARTS) do
    local forced, importance, effect = #design.terms[part].forced, {}, {}
    for number, value in pairs(tuned.estimate.coefficients[part] or {}) do
      importance[number - forced], effect[number - forced] = math.abs(value), value
    end
    weights[part] = { importance = importance, effect = effect }
  end
  return weights, tuned
end

---Fingerprints this close belong to columns that are the same up to rounding.
local SAME = 1e-8

---Shuffles each unit's copies by their fingerprints, so that ties and the order of a sweep cannot favour the real one.
---@param plan plateau.Plan
---@param versions plateau.Vector[][] the genes, then each set of knockoffs
---@param seed integer
---@return integer[] place where copy c of unit u goes, at (u - 1) * #versions + c; places run from 1
---@return table<integer, boolean> undecidable the units that have two equal copies
local function shuffle(plan, versions, seed)
  local count, unit_of, keys = #versions, plan.unit_of, {}
  for c, columns in ipairs(versions) do
    for j, value in ipairs(core.array(core.fingerprints(columns, plan.design.order, seed))) do
      local at = (unit_of[j] - 1) * count + c
      keys[at] = (keys[at] or 0) + value
    end
  end
  local place, undecidable = {}, {}
  for unit = 1, plan.units do
    local before = (unit - 1) * count
    for at = before + 1, before + count do
      local key, rank = keys[at], 1
      for other = before + 1, before + count do
        local lead = key - keys[other]
        if lead > 0 or lead == 0 and other < at then
          rank = rank + 1
        end
        if other ~= at and lead < SAME and lead > -SAME then
          undecidable[unit] = true
        end
      end
      place[at] = rank
    end
  end
  return place, undecidable
end

---One part's candidates with each gene's copies side by side, in their shuffled order.
---@param plan plateau.Plan
---@param genes integer[]
---@param versions plateau.Vector[][]
---@param place integer[]
---@return { terms: plateau.Term[], columns: plateau.Vector[] }
local function interleave(plan, genes, versions, place)
  local count, terms, columns = #versions, {}, {}
  for at = 1, #genes * count do
    terms[at], columns[at] = plan.terms[genes[(at - 1) // count + 1]], false
  end
  for k, j in ipairs(genes) do
    local before = (plan.unit_of[j] - 1) * count
    for c = 1, count do
      columns[(k - 1) * count + place[before + c]] = versions[c][j]
    end
  end
  return { terms = terms, columns = columns }
end

---Undoes the shuffle, and sums importance within units.
---@param plan plateau.Plan
---@param genes integer[]
---@param weights { importance: table<integer, number>, effect: table<integer, number> }
---@param place integer[]
---@param undecidable table<integer, boolean>
---@return plateau.Evidence
local function collect(plan, genes, weights, place, undecidable)
  local count, found = #place // plan.units, weights.importance
  local importance, effect, own = {}, {}, {}
  for at = 1, #place do
    importance[at] = 0
  end
  for k, j in ipairs(genes) do
    local unit = plan.unit_of[j]
    local before, first = (unit - 1) * count, (k - 1) * count
    for at = before + 1, undecidable[unit] and 0 or before + count do
      importance[at] = importance[at] + (found[first + place[at]] or 0)
    end
    local real = first + place[before + 1]
    effect[j], own[j] = weights.effect[real] or 0, found[real] or 0
  end
  return { importance = importance, effect = effect, probability = plan.spec.statistic == "posterior" and own or nil }
end

---@param plan plateau.Plan
---@param knockoffs plateau.Vector[][] each set has a column for each gene
---@param seed integer
---@param effort number the share of the posterior's rounds to run
---@return table<plateau.Part, plateau.Evidence>
---@return plateau.Tuned? tuned with the coefficient statistic
function statistics.weigh(plan, knockoffs, seed, effort)
  local versions, genes = list.concat({ plan.columns }, knockoffs), plan.genes
  local place, undecidable = shuffle(plan, versions, core.derive_seed(seed, "swap"))
  local incidence = interleave(plan, genes.incidence, versions, place)
  local latency = genes.latency == genes.incidence and incidence or interleave(plan, genes.latency, versions, place)
  local design = designs.with_candidates(plan.design, { incidence = incidence, latency = latency })
  local rounds = math.ceil(effort * (plan.spec.rounds or #plan.terms > MANY_GENES and FEWER_ROUNDS or ROUNDS))
  local spec = options.merge(plan.spec, { seed = seed, copies = #knockoffs, rounds = rounds })
  local weights, tuned = WEIGHERS[spec.statistic](design, spec)
  local evidence = {}
  for _, part in ipairs(PARTS) do
    evidence[part] = collect(plan, genes[part], weights[part], place, undecidable)
  end
  return evidence, tuned
end

return statistics
