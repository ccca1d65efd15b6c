-- From the evidence of one or more draws of knockoffs to the smallest FDR that selects each unit.

local core = require "plateau.core"
local latency_only = require "plateau.workflow.select.latency_only"
local list = require "plateau.base.list"
local statistics = require "plateau.workflow.select.statistics"

local rules = {}

---@alias plateau.ListName "incidence"|"latency"|"any"

---@type plateau.ListName[]
rules.LISTS = { "incidence", "latency", "any" }

---Over several draws, all but `fdr` are means.
---@class plateau.Verdict
---@field w number[] for each unit
---@field fdr number[] the smallest that selects each unit, or 1
---@field frequency? number[] the share of draws that select each unit on their own
---@field evalue? number[]
---@field effect? table<integer, number> for each of a part's genes
---@field probability? table<integer, number>
---@field incidence_share? number[] for any effect: of each real unit's importance
---@field size? table<integer, number> for any effect: each gene's absolute effects, summed over the parts

---The e-BH procedure (Wang and Ramdas 2022), at every level at once.
---@param evalues number[]
---@return number[] fdr the smallest that selects each unit, or 1
function rules.by_evalues(evalues)
  local fdr, ranked = {}, {}
  for unit, evalue in ipairs(evalues) do
    fdr[unit], ranked[#ranked + 1] = 1, evalue > 0 and unit or nil
  end
  table.sort(ranked, function(a, b)
    return evalues[a] > evalues[b]
  end)
  local smallest = 1
  for rank = #ranked, 1, -1 do
    smallest = math.min(smallest, #evalues / (rank * evalues[ranked[rank]]))
    fdr[ranked[rank]] = smallest
  end
  return fdr
end

---A lead in posterior probability below this counts for neither side. Otherwise a gene that the model all but rules
---out could be listed. The rule is the same for genes and knockoffs, so the FDR holds.
local SMALLEST_LEAD = 0.02

---Each draw's threshold is set at this share of the target, which leaves room for draws to disagree.
local DRAW_LEVEL = 0.5

---@param evidence table<plateau.Part, plateau.Evidence>
---@param copies integer
---@return number[] importance the sum over both parts
---@return table fields of the verdict on any effect
local function either_part(evidence, copies)
  local incidence, latency = evidence.incidence, evidence.latency
  local both = list.map(incidence.importance, function(value, at)
    return value + latency.importance[at]
  end)
  local share, size = {}, {}
  for real = 1, #both, copies + 1 do
    share[#share + 1] = both[real] > 0 and incidence.importance[real] / both[real] or 0.5
  end
  for _, part in ipairs { incidence, latency } do
    for j, effect in pairs(part.effect) do
      size[j] = (size[j] or 0) + math.abs(effect)
    end
  end
  return both, { incidence_share = share, size = size }
end

---@param evidence table<plateau.Part, plateau.Evidence>
---@param name plateau.ListName
---@param copies integer
---@param spec plateau.SelectSpec
---@return plateau.Verdict
local function verdict_on(evidence, name, copies, spec)
  local importance, verdict
  if name == "any" then
    importance, verdict = either_part(evidence, copies)
  else
    local own = evidence[name]
    importance, verdict = own.importance, { w = own.w, effect = own.effect, probability = own.probability }
  end
  local plain_w, leaders = core.knockoff_statistics(core.vector(importance), copies)
  verdict.w = verdict.w or core.array(plain_w)
  local least = spec.statistic == "posterior" and SMALLEST_LEAD or 0
  local counted = core.vector(list.map(verdict.w, function(w)
    return (w >= least or w <= -least) and w or 0
  end))
  local misplaced = name == "incidence" and spec.statistic == "posterior" and latency_only(evidence, counted, leaders)
  verdict.fdr = core.array(core.knockoff_filter(counted, copies, misplaced or nil))
  verdict.evalue = spec.draws > 1 and core.array(core.knockoff_evalues(counted, copies, DRAW_LEVEL * spec.fdr)) or nil
  return verdict
end

---@alias plateau.Inspector fun(knockoffs: plateau.Vector[]) sees a set of knockoffs before its memory is freed

---@param plan plateau.Plan
---@param copies integer
---@param seed integer
---@param inspect? plateau.Inspector
---@return plateau.Vector[][] versions the genes, then each set of knockoffs
local function draw_versions(plan, copies, seed, inspect)
  local knockoffs = plan.samplers[copies]:draw(core.derive_seed(seed, "knockoffs", copies))
  if inspect and copies == plan.copies.any then
    inspect(knockoffs[1])
  end
  return list.concat({ plan.columns }, knockoffs)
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
    local versions = draw_versions(plan, copies, seed, inspect)
    local focus = #fits > 1 and (copies == plan.copies.latency and "latency" or "incidence") or nil
    local evidence
    evidence, tuned = statistics.weigh(plan, versions, core.derive_seed(seed, "statistic", copies), focus)
    for _, name in ipairs(rules.LISTS) do
      verdicts[name] = plan.copies[name] == copies and verdict_on(evidence, name, copies, plan.spec) or verdicts[name]
    end
  end
  return verdicts, tuned
end

---Adds one draw's share to the running means.
---@param means table
---@param verdict plateau.Verdict
---@param spec plateau.SelectSpec
local function accumulate(means, verdict, spec)
  verdict.frequency = list.map(verdict.fdr, function(fdr)
    return fdr <= spec.fdr and 1 or 0
  end)
  for _, field in ipairs { "w", "evalue", "frequency", "effect", "probability", "incidence_share", "size" } do
    means[field] = verdict[field] and (means[field] or {})
    for at, value in pairs(verdict[field] or {}) do
      means[field][at] = (means[field][at] or 0) + value / spec.draws
    end
  end
end

---@param plan plateau.Plan
---@param seed integer
---@param inspect? plateau.Inspector for the first draw's first set, of those for any effect
---@return table<plateau.ListName, plateau.Verdict>
---@return plateau.Tuned? tuned of the first draw, with the coefficient statistic
function rules.judge(plan, seed, inspect)
  local spec = plan.spec
  if spec.draws == 1 then
    return judge_draw(plan, core.derive_seed(seed, 1), inspect)
  end
  local bar <close> = core.progress "Repeating the selection"
  local means, tuned = { incidence = {}, latency = {}, any = {} }, nil
  for number = 1, spec.draws do
    local verdicts, its_tuning = judge_draw(plan, core.derive_seed(seed, number), number == 1 and inspect or nil)
    tuned = tuned or its_tuning
    for _, name in ipairs(rules.LISTS) do
      accumulate(means[name], verdicts[name], spec)
    end
    bar:update(number / spec.draws)
  end
  for _, name in ipairs(rules.LISTS) do
    means[name].fdr = rules.by_evalues(means[name].evalue)
  end
  return means, tuned
end

return rules
