-- From the evidence of one or more draws of knockoffs to the smallest FDR that selects each unit.

local core = require "plateau.core"
local list = require "plateau.base.list"
local memory = require "plateau.base.memory"
local misplaced = require "plateau.workflow.select.misplaced"
local options = require "plateau.base.options"
local stable = require "plateau.workflow.select.stable"
local statistics = require "plateau.workflow.select.statistics"

local rules = {}

---@alias plateau.ListName "incidence"|"latency"|"any"

---@type plateau.ListName[]
rules.LISTS = { "incidence", "latency", "any" }

---Over several draws, all but `fdr` are means.
---@class plateau.Verdict
---@field w plateau.Vector for each unit
---@field fdr plateau.Vector the smallest that selects each unit, or 1
---@field frequency? plateau.Vector the share of draws that select each unit on their own
---@field unit_of? integer[] for each gene; see `rules.at`
---@field evalue? plateau.Vector
---@field effect? plateau.Vector for each gene; missing if the part was not offered it
---@field probability? plateau.Vector
---@field parts? table<plateau.Part, plateau.Evidence> for any effect: what it is the sum of

---The e-BH procedure (Wang and Ramdas 2022), at every level at once. It divides once, so that a ratio equal to the
---target compares equal to it.
---@param sums number[] of each unit's e-values
---@param draws integer
---@return number[] fdr the smallest that selects each unit, or 1
function rules.by_evalues(sums, draws)
  local fdr, ranked = {}, {}
  for unit, sum in ipairs(sums) do
    fdr[unit], ranked[#ranked + 1] = 1, sum > 0 and unit or nil
  end
  table.sort(ranked, function(a, b)
    return sums[a] > sums[b]
  end)
  local smallest = 1
  for rank = #ranked, 1, -1 do
    smallest = math.min(smallest, #sums * draws / (rank * sums[ranked[rank]]))
    fdr[ranked[rank]] = smallest
  end
  return fdr
end

---A lead in posterior probability below this counts for neither side. Otherwise a gene that the model all but rules
---out could be listed. The rule is the same for genes and knockoffs, so the FDR holds.
local SMALLEST_LEAD = 0.02

---Each draw's threshold is set at this share of the target, which leaves room for draws to disagree.
local DRAW_LEVEL = 0.5

---@param a plateau.Vector
---@param b plateau.Vector
---@return plateau.Vector
local function plus(a, b)
  return core.combine({ a, b }, #a, core.vector { 1, 1 })
end

---@param values plateau.Vector
---@param transform fun(value: number): number
---@return plateau.Vector
local function mapped(values, transform)
  return core.vector(list.map(core.array(values), transform))
end

---@param w number
---@return number
local function unless_slight(w)
  return (w >= SMALLEST_LEAD or w <= -SMALLEST_LEAD) and w or 0
end

---@param evidence table<plateau.Part, plateau.Evidence>
---@param name plateau.ListName
---@param copies integer
---@param plan plateau.Plan
---@return plateau.Verdict
local function verdict_on(evidence, name, copies, plan)
  local spec, coarse = plan.spec, plan.design.problem.outcome.lower
  local importance, verdict
  if name == "any" then
    importance, verdict = plus(evidence.incidence.importance, evidence.latency.importance), { parts = evidence }
  else
    local own = evidence[name]
    importance, verdict = own.importance, { w = own.w, effect = own.effect, probability = own.probability }
  end
  local plain_w, leaders = core.knockoff_statistics(importance, copies)
  verdict.w = verdict.w or plain_w
  local counted = spec.statistic == "posterior" and mapped(verdict.w, unless_slight) or verdict.w
  local exchanged = coarse and { incidence = evidence.latency, latency = evidence.incidence }
  local suspect = spec.statistic == "posterior"
    and (name == "incidence" and evidence or name == "latency" and exchanged)
  verdict.fdr = core.knockoff_filter(counted, copies, suspect and misplaced(suspect, counted, leaders) or nil)
  if spec.draws > 1 then
    verdict.evalue = core.knockoff_evalues(counted, copies, DRAW_LEVEL * spec.fdr)
    verdict.frequency = mapped(verdict.fdr, function(fdr)
      return fdr <= spec.fdr and 1 or 0
    end)
  end
  return verdict
end

---One fit for each number of copies that a list is judged by.
---@param plan plateau.Plan
---@param seed integer
---@param inspect? plateau.Inspector
---@return table<plateau.ListName, plateau.Verdict>
---@return plateau.Tuned?
local function judge_draw(plan, seed, inspect)
  local verdicts, tuned, fits = {}, nil, list.unique { plan.copies.incidence, plan.copies.latency }
  for _, copies in ipairs(fits) do
    local focus = #fits > 1 and (copies == plan.copies.latency and "latency" or "incidence") or nil
    local evidence
    evidence, tuned = statistics.weigh(plan, copies, seed, focus, copies == plan.copies.any and inspect or nil)
    for _, name in ipairs(rules.LISTS) do
      verdicts[name] = plan.copies[name] == copies and verdict_on(evidence, name, copies, plan) or verdicts[name]
    end
  end
  return verdicts, tuned
end

---Adds up two tables of the same shape, whose values are vectors or such tables.
---@param sums table
---@param more table
---@return table
local function added(sums, more)
  local result = {}
  for key, sum in pairs(sums) do
    result[key] = type(sum) == "table" and added(sum, more[key]) or plus(sum, more[key])
  end
  return result
end

---@param sums table as `added` gives them
---@param draws integer
---@return table means
local function averaged(sums, draws)
  local means = {}
  for key, sum in pairs(sums) do
    means[key] = type(sum) == "table" and averaged(sum, draws)
      or mapped(sum, function(value)
        return value / draws
      end)
  end
  return means
end

---@param plan plateau.Plan
---@param seed integer
---@param inspect? plateau.Inspector for the first draw's first set, of those for any effect
---@return table<plateau.ListName, plateau.Verdict>
---@return plateau.Tuned? tuned of the first draw, with the coefficient statistic
---@return integer? runs of a stable selection's chains
function rules.judge(plan, seed, inspect)
  local spec = plan.spec
  if spec.stable then
    local verdicts, runs = stable.judge(plan, seed)
    return verdicts, nil, runs
  elseif spec.draws == 1 then
    return judge_draw(plan, core.derive_seed(seed, 1), inspect)
  end
  local bar <close> = core.progress "Repeating the selection"
  local sums, tuned = judge_draw(plan, core.derive_seed(seed, 1), inspect)
  for number = 2, spec.draws do
    bar:update((number - 1) / spec.draws)
    memory.end_stage(plan.design.n * #plan.terms)
    sums = added(sums, (judge_draw(plan, core.derive_seed(seed, number))))
  end
  local means = averaged(sums, spec.draws)
  for _, name in ipairs(rules.LISTS) do
    means[name].fdr = core.vector(rules.by_evalues(core.array(sums[name].evalue), spec.draws))
  end
  return means, tuned
end

---A verdict with the unit that stands for each gene at this target.
---@param plan plateau.Plan
---@param verdict plateau.Verdict
---@param target number
---@return plateau.Verdict
function rules.at(plan, verdict, target)
  return plan.conditional and stable.resolve(plan.conditional, verdict, target)
    or options.merge(verdict, { unit_of = plan.unit_of })
end

return rules
