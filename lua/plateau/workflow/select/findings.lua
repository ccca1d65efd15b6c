-- A selection's verdicts on units, as its users read them: lists of findings and a table of all candidates.

local core = require "plateau.core"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local rules = require "plateau.workflow.select.rules"

local findings = {}

---A gene, or a group of genes.
---@class plateau.Finding
---@field name string the gene, or the group's member with the largest effect
---@field genes string[] all members, that one first
---@field selected boolean
---@field w number
---@field fdr number the smallest that selects it
---@field sign? integer of its effect in this part; +1 is bad for the patient
---@field probability? number
---@field frequency? number
---@field parts? plateau.Part[] for any effect: where it mainly acts

local RUNNERS_UP = 10
local MISSING = 0 / 0

---@param value number
---@return number sign missing if the value is
local function sign(value)
  return value > 0 and 1 or value < 0 and -1 or value == 0 and 0 or MISSING
end

---The selected units, then the best of the others that lead their knockoffs.
---@param verdict plateau.Verdict
---@param target number
---@return integer[]
local function leading_units(verdict, target)
  local w, fdr = core.array(verdict.w), core.array(verdict.fdr)
  local units, selected = {}, 0
  for unit = 1, #w do
    if w[unit] > 0 or fdr[unit] <= target then
      units[#units + 1], selected = unit, selected + (fdr[unit] <= target and 1 or 0)
    end
  end
  local largest_w_first = core.combine({ verdict.w }, #w, core.vector { -1 })
  return list.first(core.sort_rows({ verdict.fdr, largest_w_first }, #w, units), selected + RUNNERS_UP)
end

---@param evidence table<plateau.Part, plateau.Evidence>
---@param real integer the place of the unit's own importance
---@return plateau.Part[] parts those with a third or more of it
local function main_parts(evidence, real)
  local incidence, latency = evidence.incidence.importance[real], evidence.latency.importance[real]
  local incidence_share = incidence + latency > 0 and incidence / (incidence + latency) or 0.5
  local parts = incidence_share >= 0.5 and { "incidence", "latency" } or { "latency", "incidence" }
  return math.min(incidence_share, 1 - incidence_share) >= 1 / 3 and parts or { parts[1] }
end

---@param verdict plateau.Verdict
---@param gene integer
---@return number? size its absolute effects, summed over the parts that were offered it
local function size_of(verdict, gene)
  local size
  for _, part in ipairs(verdict.parts and { verdict.parts.incidence, verdict.parts.latency } or { verdict }) do
    local effect = part.effect[gene]
    size = effect == effect and (size or 0) + math.abs(effect) or size
  end
  return size
end

---@param plan plateau.Plan
---@param verdict plateau.Verdict
---@return plateau.Finding[]
function findings.leading(plan, verdict)
  local target = plan.spec.fdr
  local units, members = leading_units(verdict, target), {}
  for _, unit in ipairs(units) do
    members[unit] = {}
  end
  local unit_of, size = assert(verdict.unit_of), {}
  for j = 1, #unit_of do
    size[j] = members[unit_of[j]] and size_of(verdict, j)
    if size[j] then
      table.insert(members[unit_of[j]], j)
    end
  end
  return list.map(units, function(unit)
    local genes = list.ranked(members[unit], size)
    return {
      name = plan.terms[genes[1]].name,
      genes = list.map(genes, function(j)
        return plan.terms[j].name
      end),
      selected = verdict.fdr[unit] <= target,
      w = verdict.w[unit],
      fdr = verdict.fdr[unit],
      sign = verdict.effect and sign(verdict.effect[genes[1]]),
      probability = verdict.probability and verdict.probability[genes[1]],
      frequency = verdict.frequency and verdict.frequency[unit],
      parts = verdict.parts and main_parts(verdict.parts, (unit - 1) * (plan.copies.any + 1) + 1),
    }
  end)
end

---@param values? plateau.Vector
---@param places integer[]
---@param offered? plateau.Vector missing in the rows that are to be missing
---@return plateau.Vector?
local function column_of(values, places, offered)
  local taken = values and core.gather({ values }, #values, places)[1]
  return taken and offered and core.combine({ taken, offered }, #places, core.vector { 1, 0 }) or taken
end

---One row for each candidate, in the order offered. A part's columns are missing for genes that it was not offered.
---@param plan plateau.Plan
---@param verdicts table<plateau.ListName, plateau.Verdict>
---@return plateau.Frame
function findings.table(plan, verdicts)
  local genes = plan.listed
  local labels = list.at(plan.settings.names, genes)
  local names, columns = { "name" }, { { type = "text", values = core.vector(list.range(#genes)), levels = labels } }
  local function add(name, values)
    if values then
      names[#names + 1], columns[#columns + 1] = name, values
    end
  end
  add("group", plan.facts.groups and core.vector(list.at(plan.facts.groups, genes)))
  for _, name in ipairs(rules.LISTS) do
    local verdict = verdicts[name]
    local effects, units = column_of(verdict.effect, genes), list.at(verdict.unit_of, genes)
    add("w_" .. name, column_of(verdict.w, units, effects))
    add("sign_" .. name, effects and core.vector(list.map(core.array(effects), sign)))
    add("fdr_" .. name, column_of(verdict.fdr, units, effects))
    add("probability_" .. name, column_of(verdict.probability, genes))
    add("frequency_" .. name, column_of(verdict.frequency, units, effects))
  end
  return frame.new(names, columns)
end

return findings
