-- Groups of correlated genes, formed without the outcome and each tested as one.

local core = require "plateau.core"
local effects = require "plateau.workflow.scan.effects"
local evidence = require "plateau.workflow.scan.evidence"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local result = require "plateau.base.result"

---@class plateau.Module
---@field name string M1 is the largest
---@field genes string[] those that follow its score most closely first
---@field signs integer[] -1 for a gene that opposes the score

---@class plateau.ModuleFindings
---@field any string[] the modules that are associated, the strongest first; also `incidence` and `latency`
---@field incidence string[]
---@field latency string[]
---@field members table<string, plateau.Module>
---@field table plateau.Frame every module
---@field tested integer
---@field genes integer those in any module
---@field fdr number
local ModuleFindings = result.class "modules"

local modules = {}

-- A fixed number of hubs keeps the time linear in the genes.
local MOST_HUBS, MOST_MODULES, LEADERS = 1000, 100, 3
modules.FEWEST_GENES, modules.CORRELATION = 5, 0.5

---The genes that vary most on their own scale. Names break ties, so the columns' order does not matter.
---@param cohort plateau.ScanCohort
---@return integer[]
local function hubs_of(cohort)
  local count = #cohort.names
  local _, sds = core.moments(cohort.columns, cohort.n)
  local by_name = core.text_order(cohort.names)
  local key = core.combine(core.gather({ sds }, count, by_name), count, core.vector { -1 })
  return list.at(by_name, list.first(core.sort_rows({ key }, count, list.range(count)), MOST_HUBS))
end

---Each module's genes, the largest module first. Its score goes the way of most of them.
---@param cohort plateau.ScanCohort
---@return plateau.GeneSet[]
local function form(cohort)
  local number, correlation = core.find_modules(cohort.genes, {
    hubs = hubs_of(cohort),
    most = MOST_MODULES,
    fewest = modules.FEWEST_GENES,
    correlation = math.max(modules.CORRELATION, math.min(5 / math.sqrt(cohort.n), 0.9)), -- beyond chance in a genome
    threads = cohort.settings.threads,
  })
  local groups, r = {}, core.array(correlation)
  local looseness = core.vector(list.map(r, function(value)
    return -math.abs(value)
  end))
  for j, k in ipairs(core.array(number)) do
    groups[k] = groups[k] or {}
    table.insert(groups[k], j)
  end
  local formed = {}
  for _, k in ipairs(list.keys(groups)) do
    if k > 0 and #groups[k] >= modules.FEWEST_GENES then
      local members = core.sort_rows({ looseness }, #r, groups[k])
      local balance = r[members[1]] / 2
      for _, j in ipairs(members) do
        balance = balance + (r[j] > 0 and 1 or -1)
      end
      local signs = list.map(members, function(j)
        return r[j] * balance > 0 and 1 or -1
      end)
      formed[#formed + 1] = { members = members, weights = core.vector(signs), number = k }
    end
  end
  table.sort(formed, function(a, b)
    return #a.members > #b.members or #a.members == #b.members and a.number < b.number
  end)
  return formed
end

---@param cohort plateau.ScanCohort
---@return plateau.ModuleFindings
---@return table<string, plateau.Vector> scores of the patients
function modules.test(cohort)
  local formed = form(cohort)
  local made = { any = {}, incidence = {}, latency = {}, members = {}, tested = #formed, genes = 0 }
  local names, sizes, leading, by_name = {}, {}, {}, {}
  local scores = core.set_scores(cohort.genes, formed, cohort.settings)
  for k, set in ipairs(formed) do
    local genes = list.at(cohort.names, set.members)
    names[k], sizes[k], leading[k] = "M" .. k, #genes, table.concat(list.first(genes, LEADERS), " ")
    made.members[names[k]] = { name = names[k], genes = genes, signs = list.map(set.weights, math.tointeger) }
    made.genes, by_name[names[k]] = made.genes + #genes, scores[k]
  end
  local columns = { names = { "name", "size", "leading" }, values = { names, sizes, leading } }
  made.fdr, made.table = cohort.settings.fdr, frame.new(columns.names, columns.values)
  if formed[1] then
    local scored <close> = cohort:score(scores)
    local found = evidence.of_genes(cohort, scored)
    for _, field in ipairs { "p", "fdr", "z" } do
      evidence.add_columns(columns, field, found[field])
    end
    effects.add_findings(columns, cohort, scored, found.z.any, evidence.name_findings(made, found, names))
    made.table = frame.new(columns.names, columns.values):take(evidence.ranking(found.p.any))
  end
  return setmetatable(made, ModuleFindings), by_name
end

return modules
