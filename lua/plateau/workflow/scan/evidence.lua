-- From tests against each residual to p-values for any effect, for incidence and for latency.

local core = require "plateau.core"
local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

---@alias plateau.GeneScores table<plateau.ResidualName, { z: plateau.Vector, square: plateau.Vector }>

---Incidence and latency are there only if the data can tell them apart.
---@alias plateau.ByList table<plateau.ListName, plateau.Vector>

---@class plateau.Evidence
---@field z plateau.ByList for any effect, that of the Cox score; positive where more of the gene is worse
---@field p plateau.ByList
---@field fdr plateau.ByList the lowest rate at which each is a finding
---@field scores plateau.GeneScores

local evidence = {}

---@type plateau.ListName[]
evidence.LISTS = { "any", "incidence", "latency" }

-- Most real genes act the same way in both parts, so those directions get most of the weight.
local ANY, ANY_WEIGHTS = { "hazard", "both", "incidence", "latency" }, core.vector { 0.4, 0.4, 0.1, 0.1 }
local BY_PART = { "plateau", "cure", "timing" }

---@param cohort plateau.ScanCohort
---@return plateau.ResidualName[]
local function residual_names(cohort)
  return cohort.parts.supported and list.concat(ANY, BY_PART) or ANY
end

---@param names plateau.ResidualName[]
---@param values any[]
---@return table<plateau.ResidualName, any>
local function by_name(names, values)
  local named = {}
  for k, name in ipairs(names) do
    named[name] = values[k]
  end
  return named
end

---@param p table<plateau.ResidualName, plateau.Vector>
---@return plateau.Vector
local function for_any(p)
  local each = list.at(p, ANY)
  return core.combine_p(each, #p.hazard, ANY_WEIGHTS)
end

---@param p plateau.ByList
---@return plateau.ByList
function evidence.fdr(p)
  local fdr = {}
  for name, values in pairs(p) do
    fdr[name] = core.q_values(values)
  end
  return fdr
end

---What a residual's variance follows, and a gene without this effect may follow too. A gene may have decided who was
---sampled; and carriers of one that acts on incidence alone have more events, and so more varied times.
---@param outcome plateau.Outcome
---@param name plateau.ResidualName
---@return plateau.Vector?
local function spread_of(outcome, name)
  local events = name == "timing" and outcome.event or nil
  return outcome.weight and vector.of({ "multiply", { "power", outcome.weight, 2 }, events or 1 }, outcome.n) or events
end

---Tests each gene alone. An effect on incidence must show both if the plateau has been reached and if it has not.
---@param cohort plateau.ScanCohort
---@param genes plateau.ScoredGenes
---@return plateau.Evidence
function evidence.of_genes(cohort, genes)
  local names = residual_names(cohort)
  local tests = list.map(names, function(name)
    return { residual = cohort.residuals[name], spread = spread_of(cohort.outcome, name) }
  end)
  local scores = by_name(names, core.scan(genes, tests, cohort.settings))
  local each = list.map(ANY, function(name)
    return core.two_sided(scores[name].z)
  end)
  local z, p = { any = scores.hazard.z }, { any = for_any(by_name(ANY, each)) }
  if cohort.parts.supported then
    local a, b = scores.plateau.z, scores.cure.z
    local weaker = { "choose", { "below", { "abs", a }, { "abs", b } }, a, b }
    z.incidence = vector.of({ "choose", { "below", { "multiply", a, b }, 0 }, 0, weaker }, #a)
    z.latency = scores.timing.z
    p.incidence, p.latency = core.two_sided(z.incidence), core.two_sided(z.latency)
  end
  return { z = z, p = p, fdr = evidence.fdr(p), scores = scores }
end

---Tests any other columns, such as modules' scores, as if they were genes.
---@param cohort plateau.ScanCohort
---@param columns plateau.Vector[] at least one
---@return plateau.Evidence
function evidence.of_columns(cohort, columns)
  local scored <close> = cohort:score(columns)
  return evidence.of_genes(cohort, scored)
end

---Tests sets of genes by their sums of squared scores.
---@param cohort plateau.ScanCohort
---@param scores plateau.GeneScores
---@param sets plateau.GeneSet[]
---@param competitive? boolean whether to test also if each stands out from the other genes
---@return plateau.ByList associated p-values
---@return plateau.ByList? stands_out
function evidence.of_sets(cohort, scores, sets, competitive)
  local names = residual_names(cohort)
  local each = list.at(scores, names)
  local settings = { z = competitive and list.pluck(each, "z") or nil, threads = cohort.settings.threads }
  local tested = core.test_sets(cohort.genes, sets, list.pluck(each, "square"), settings)
  local function combined(field)
    local p = by_name(names, list.pluck(tested, field))
    local incidence = p.cure
      and core.vector(list.map(p.cure, function(cure, s)
        return math.max(cure, p.plateau[s])
      end))
    return { any = for_any(p), incidence = incidence, latency = p.timing }
  end
  return combined "associated", competitive and combined "stands_out" or nil
end

---The positions of the tests that were made, the smallest p-value first, and then those of the others.
---@param p plateau.Vector
---@return integer[]
function evidence.ranking(p)
  local made = core.complete_rows({ p }, #p)
  local ranked = core.sort_rows({ p }, #p, made)
  return #made == #p and ranked or list.append(ranked, list.without(list.range(#p), made))
end

---Gives a result its three lists of names, each with the strongest first.
---@param target { fdr: number }
---@param found { p: plateau.ByList, fdr: plateau.ByList }
---@param names string[] of all that were tested
---@return integer[] positions of the findings, from each list in turn, so that the head of every list comes early
---@return table<integer, integer> in_a_part those that were found for incidence or latency
function evidence.name_findings(target, found, names)
  local lists, all = {}, {}
  for k, name in ipairs(evidence.LISTS) do
    local chosen = {}
    for j, rate in ipairs(found.fdr[name] and core.array(found.fdr[name]) or {}) do
      chosen[#chosen + 1] = rate <= target.fdr and j or nil
    end
    lists[k] = chosen[1] and core.sort_rows({ found.p[name] }, #names, chosen) or chosen
    target[name] = list.at(names, lists[k])
  end
  for rank = 1, math.max(#lists[1], #lists[2], #lists[3]) do
    for _, chosen in ipairs(lists) do
      all[#all + 1] = chosen[rank]
    end
  end
  return list.unique(all), list.positions(list.concat(lists[2], lists[3]))
end

---Adds a column such as p_any for each list, missing where the parts are withheld.
---@param columns { names: string[], values: any[] }
---@param prefix string
---@param by_list plateau.ByList
function evidence.add_columns(columns, prefix, by_list)
  local missing = not by_list.latency and vector.of(0 / 0, #by_list.any)
  for _, name in ipairs(evidence.LISTS) do
    table.insert(columns.names, prefix .. "_" .. name)
    table.insert(columns.values, by_list[name] or missing)
  end
end

return evidence
