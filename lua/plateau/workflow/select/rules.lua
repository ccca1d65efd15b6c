-- From the evidence of one or more draws of knockoffs to the smallest FDR that selects each unit.

local core = require "plateau.core"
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

---@param plan plateau.Plan
---@param knockoffs plateau.Vector[][]
---@param seed integer
---@return table<plateau.ListName, plateau.Verdict>
---@return plateau.Tuned?
local function judge_draw(plan, knockoffs, seed)
  local evidence, tuned = statistics.weigh(plan, knockoffs, seed)
  local latency = evidence.latency.importance
  local both = list.map(evidence.incidence.importance, function(value, at)
    return value + latency[at]
  end)
  local verdicts = {}
  for _, name in ipairs(rules.LISTS) do
    local own = evidence[name] or { importance = both }
    local w = core.knockoff_statistics(core.vector(own.importance), #knockoffs)
    local fdr = core.knockoff_filter(w, #knockoffs)
    verdicts[name] = { w = core.array(w), fdr = core.array(fdr), effect = own.effect, probability = own.probability }
  end
  return verdicts, tuned
end

---Each draw's threshold is set at this share of the target, which leaves room for draws to disagree.
local DRAW_LEVEL = 0.5

---Adds one draw's share to the running means.
---@param means table
---@param verdict plateau.Verdict
---@param spec plateau.SelectSpec
local function accumulate(means, verdict, spec)
  verdict.evalue = core.array(core.knockoff_evalues(core.vector(verdict.w), spec.copies, DRAW_LEVEL * spec.fdr))
  verdict.frequency = list.map(verdict.fdr, function(fdr)
    return fdr <= spec.fdr and 1 or 0
  end)
  for _, field in ipairs { "w", "evalue", "frequency", "effect", "probability" } do
    means[field] = verdict[field] and (means[field] or {})
    for at, value in pairs(verdict[field] or {}) do
      means[field][at] = (means[field][at] or 0) + value / spec.draws
    end
  end
end

---@param plan plateau.Plan
---@param seed integer
---@return table<plateau.ListName, plateau.Verdict>
---@return plateau.Tuned? tuned of the first draw, with the coefficient statistic
---@return plateau.Vector[] knockoffs the first draw's first set
function rules.judge(plan, seed)
  local spec = plan.spec
  local function draw(number)
    local knockoffs = plan.sampler:draw(core.derive_seed(seed, "knockoffs", number))
    local verdicts, tuned = judge_draw(plan, knockoffs, core.derive_seed(seed, "statistic", number))
    return verdicts, tuned, knockoffs[1]
  end
  if spec.draws == 1 then
    return draw(1)
  end
  local bar <close> = core.progress "Repeating the selection"
  local means, tuned, knockoffs = { incidence = {}, latency = {}, any = {} }, nil, nil
  for number = 1, spec.draws do
    local verdicts, its_tuning, its_knockoffs = draw(number)
    tuned, knockoffs = tuned or its_tuning, knockoffs or its_knockoffs
    for _, name in ipairs(rules.LISTS) do
      accumulate(means[name], verdicts[name], spec)
    end
    bar:update(number / spec.draws)
  end
  for _, name in ipairs(rules.LISTS) do
    means[name].fdr = rules.by_evalues(means[name].evalue)
  end
  return means, tuned, knockoffs --[[@as plateau.Vector[] ]]
end

return rules
