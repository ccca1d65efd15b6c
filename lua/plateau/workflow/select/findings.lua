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
  local w, fdr = verdict.w, verdict.fdr
  local units, selected = {}, 0
  for unit = 1, #w do
    if w[unit] > 0 or fdr[unit] <= target then
      units[#units + 1], selected = unit, selected + (fdr[unit] <= target and 1 or 0)
    end
  end
  local largest_w_first = core.combine({ core.vector(w) }, #w, core.vector { -1 })
  return list.first(core.sort_rows({ core.vector(fdr), largest_w_first }, #w, units), selected + RUNNERS_UP)
end

---@param incidence_share number
---@return plateau.Part[] parts those with a third or more of the importance
local function main_parts(incidence_share)
  local parts = incidence_share >= 0.5 and { "incidence", "latency" } or { "latency", "incidence" }
  return math.min(incidence_share, 1 - incidence_share) >= 1 / 3 and parts or { parts[1] }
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
  local unit_of = plan.unit_of
  for j = 1, #unit_of do
    if members[unit_of[j]] and (not verdict.effect or verdict.effect[j]) then
      table.insert(members[unit_of[j]], j)
    end
  end
  local function size(j)
    return math.abs((verdict.effect or verdict.size)[j])
  end
  return list.map(units, function(unit)
    local genes = members[unit]
    table.sort(genes, function(a, b)
      return size(a) > size(b) or size(a) == size(b) and a < b
    end)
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
      parts = verdict.incidence_share and main_parts(verdict.incidence_share[unit]),
    }
  end)
end

---@param values table<integer, number>
---@param places integer[]
---@return number[]
local function looked_up(values, places)
  local found = {}
  for row = 1, #places do
    found[row] = values[places[row]] or MISSING
  end
  return found
end

---One row for each candidate, in the order offered. A part's columns are missing for genes that it was not offered.
---@param plan plateau.Plan
---@param verdicts table<plateau.ListName, plateau.Verdict>
---@return plateau.Frame
function findings.table(plan, verdicts)
  local genes, units = plan.listed, looked_up(plan.unit_of, plan.listed)
  local labels = looked_up(plan.settings.names, genes)
  local names, columns = { "name" }, { { type = "text", values = core.vector(list.range(#genes)), levels = labels } }
  local function add(name, values)
    if values then
      names[#names + 1], columns[#columns + 1] = name, core.vector(values)
    end
  end
  add("group", plan.sampler.groups and units)
  for _, name in ipairs(rules.LISTS) do
    local verdict = verdicts[name]
    local effects = verdict.effect and looked_up(verdict.effect, genes)
    local offered = units
    if effects and #plan.genes[name] < #genes then
      offered = list.map(effects, function(effect, row)
        return effect == effect and units[row] or 0
      end)
    end
    add("w_" .. name, looked_up(verdict.w, offered))
    add("sign_" .. name, effects and list.map(effects, sign))
    add("fdr_" .. name, looked_up(verdict.fdr, offered))
    add("probability_" .. name, verdict.probability and looked_up(verdict.probability, genes))
    add("frequency_" .. name, verdict.frequency and looked_up(verdict.frequency, offered))
  end
  return frame.new(names, columns)
end

return findings
