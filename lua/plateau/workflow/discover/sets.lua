-- Which pathways are associated with the outcome, and which stand out from the other genes.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local evidence = require "plateau.workflow.scan.evidence"
local frame = require "plateau.data.frame"
local gmt = require "plateau.io.formats.gmt"
local list = require "plateau.base.list"
local result = require "plateau.base.result"
local symbols = require "plateau.workflow.discover.symbols"
local text = require "plateau.base.text"

---@class plateau.SetFindings
---@field any string[] the sets that are associated, the strongest first; also `incidence` and `latency`
---@field incidence string[]
---@field latency string[]
---@field stand_out table<plateau.ListName, string[]> those more associated than the other genes
---@field members table<string, string[]> each tested set's candidates
---@field table plateau.Frame every set, tested or not
---@field offered integer sets
---@field tested integer
---@field matched integer candidates that are in some set
---@field sizes integer[] the fewest and the most candidates of a tested set
---@field fdr number
local SetFindings = result.class "sets"

local sets = {}

local LEADERS = 5

---@param source string|table a GMT file, or arrays of genes by name
---@param owner string
---@return plateau.NamedSet[]
function sets.load(source, owner)
  if type(source) == "string" then
    return gmt.read(source)
  end
  for name, genes in pairs(source) do
    if type(name) ~= "string" or type(genes) ~= "table" or type(genes[1]) ~= "string" then
      errors.raise('%s: option \'sets\' must name a GMT file, or be like { apoptosis = { "TP53", "BAX" } }', owner)
    end
  end
  return list.map(list.keys(source), function(name)
    return { name = name, description = "", genes = list.unique(list.map(source[name], tostring)) }
  end)
end

---@param named plateau.NamedSet[]
---@param cohort plateau.ScanCohort
---@param p number[] of each candidate
---@return integer[][] members each set's candidates that were tested
---@return integer matched
local function match(named, cohort, p)
  local find, anywhere, matched = symbols.finder(cohort.names), {}, 0
  local members = list.map(named, function(set, s)
    local own = {}
    for _, gene in ipairs(set.genes) do
      local j = find(gene)
      if j and p[j] == p[j] and anywhere[j] ~= s then
        matched = matched + (anywhere[j] and 0 or 1)
        own[#own + 1], anywhere[j] = j, s
      end
    end
    return own
  end)
  return members, matched
end

---@param named plateau.NamedSet[]
---@param cohort plateau.ScanCohort
---@param matched integer
---@param sizes integer[]
local function refuse_unmatched(named, cohort, matched, sizes)
  if matched == 0 then
    local message = "discover: no gene of the sets is among the candidates: the sets have names like %s, and the "
      .. "candidates %s; turn probes into symbols with the filter's option 'collapse', or use sets with these names"
    errors.raise(
      message,
      text.some(list.first(named[1] and named[1].genes or {}, 3)),
      text.some(list.first(cohort.names, 3))
    )
  end
  local message = "discover: the sets match %s, but no set has %d to %d of them; change the option 'set_sizes'"
  errors.raise(message, text.count(matched, "candidate"), sizes[1], sizes[2])
end

---@param cohort plateau.ScanCohort
---@param found plateau.Evidence
---@param named plateau.NamedSet[]
---@param members integer[][]
---@return { names: string[], values: any[] }
local function describe(cohort, found, named, members)
  local z, values =
    core.array(found.z.any), { list.pluck(named, "name"), list.pluck(named, "description"), {}, {}, {}, {} }
  for s, own in ipairs(members) do
    local sum = 0
    for _, j in ipairs(own) do
      sum = sum + z[j]
    end
    local leaders = list.at(cohort.names, list.first(core.sort_rows({ found.p.any }, #z, own), LEADERS))
    values[3][s], values[4][s], values[5][s], values[6][s] =
      #named[s].genes, #own, sum / #own, table.concat(leaders, " ")
  end
  return { names = { "name", "description", "size", "matched", "mean_z", "leading" }, values = values }
end

---@param cohort plateau.ScanCohort
---@param found plateau.Evidence of the genes
---@param named plateau.NamedSet[]
---@param sizes integer[]
---@return plateau.SetFindings
function sets.test(cohort, found, named, sizes)
  local members, matched = match(named, cohort, core.array(found.p.any))
  local made = { members = {}, stand_out = {}, offered = #named, tested = 0, matched = matched, sizes = sizes }
  made.fdr, made.stand_out.fdr = cohort.settings.fdr, cohort.settings.fdr
  local tested = list.map(members, function(own, s)
    if #own < sizes[1] or #own > sizes[2] then
      return { members = {} }
    end
    made.tested = made.tested + 1
    made.members[named[s].name] = list.at(cohort.names, own)
    return { members = own }
  end)
  if made.tested == 0 then
    refuse_unmatched(named, cohort, matched, sizes)
  end
  local associated, competitive = evidence.of_sets(cohort, found.scores, tested, true)
  local columns = describe(cohort, found, named, members)
  for k, p in ipairs { associated, competitive } do
    local judged, lists = { p = p, fdr = evidence.fdr(p) }, k == 1 and made or made.stand_out
    evidence.add_columns(columns, k == 1 and "p" or "p_stands_out", p)
    evidence.add_columns(columns, k == 1 and "fdr" or "fdr_stands_out", judged.fdr)
    evidence.name_findings(lists, judged, columns.values[1])
  end
  made.table = frame.new(columns.names, columns.values):take(evidence.ranking(associated.any))
  return setmetatable(made, SetFindings)
end

return sets
