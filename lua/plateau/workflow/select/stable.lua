-- Selection that draws no knockoffs. A gene's score is linear in its values, so the chance that a knockoff of it would
-- pass a threshold has a closed form, and the filter counts those chances in place of the knockoffs that win.

local core = require "plateau.core"
local left_out = require "plateau.workflow.select.left_out"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local posterior = require "plateau.workflow.select.posterior"

local PARTS = require "plateau.model.parts"

local stable = {}

---Genes that are this correlated, unless the user says otherwise, are also tested as a group.
local GROUP_CORRELATION = 0.6

---The overlap with another seed's lists at which the chains stop.
local OVERLAP = 0.9

local FEWEST_RUNS, MOST_RUNS = 3, 24

---Runs take longer with more rows, and signals are then plainer.
local MANY_ROWS, MOST_RUNS_ON_MANY_ROWS = 1500, 6

---The law of each gene given the others. The genes are its first tests, and their groups the rest.
---@class plateau.Conditional: plateau.ConditionalFacts
---@field model userdata
---@field members integer[][] the genes of each test
---@field groups? integer[] each gene's, numbered in order of appearance, if any has several genes

---@param plan plateau.Plan
---@return plateau.Conditional
function stable.model(plan)
  local settings = options.merge(plan.settings, { groups = plan.spec.groups or GROUP_CORRELATION })
  settings.copula = settings.knockoffs == "copula"
  local model, law = core.conditional_model(plan.columns, plan.given, plan.design.n, settings)
  ---@cast law plateau.Conditional
  law.model, law.members = model, {}
  for j, group in ipairs(law.group_of) do
    law.members[j] = { j }
    if group ~= j then
      law.members[group] = list.append(law.members[group] or {}, { j })
    end
  end
  local number = list.positions(list.unique(law.group_of))
  law.groups = law.members[#law.group_of + 1] and list.map(law.group_of, function(test)
    return number[test]
  end)
  return law
end

---Settles which tests stand for the genes at this target: a group's members if any is selected, and otherwise the group
---if it ranks above them all. The other tests are left with no W.
---@param law plateau.Conditional
---@param verdict plateau.Verdict on tests
---@param target number
---@return plateau.Verdict with `unit_of`
function stable.resolve(law, verdict, target)
  local w, fdr, unit_of = core.array(verdict.w), core.array(verdict.fdr), list.range(#law.group_of)
  for group = #unit_of + 1, #law.members do
    local genes = law.members[group]
    local apart = list.filter(genes, function(j)
      return fdr[j] <= target or w[j] >= w[group]
    end)[1]
    for _, test in ipairs(apart and { group } or genes) do
      w[test], fdr[test], unit_of[test] = 0, 1, not apart and group or nil
    end
  end
  return options.merge(verdict, { w = core.vector(w), fdr = core.vector(fdr), unit_of = unit_of })
end

---The scores of every test in each direction that a list looks in.
---@alias plateau.Scores table<plateau.ListName, plateau.ConditionalScores[]>

local DIRECTIONS = { incidence = { "incidence" }, latency = { "latency" }, any = PARTS }

---@param law plateau.Conditional
---@param found plateau.LeftOut
---@param idle table<plateau.Part, integer[]> the tests that a part was not offered
---@return plateau.Scores
local function score(law, found, idle)
  local scores = { incidence = {}, latency = {}, any = {} }
  for _, part in ipairs(PARTS) do
    local shared = core.conditional_scores(law.model, found.shared[part], list.range(#law.members))
    for _, name in ipairs { part, "any" } do
      local own = { centre = core.array(shared.centre), spread = core.array(shared.spread), z = core.array(shared.z) }
      for test, residuals in pairs(found.own[name]) do
        for field, values in pairs(core.conditional_scores(law.model, residuals[part], { test })) do
          own[field][test] = values[1]
        end
      end
      for _, test in ipairs(idle[part]) do
        own.spread[test] = 0
      end
      table.insert(
        scores[name],
        { centre = core.vector(own.centre), spread = core.vector(own.spread), z = core.vector(own.z) }
      )
    end
  end
  return scores
end

---A list's verdict from the mean of the runs, after moving it this share of the way towards one of them.
---@param law plateau.Conditional
---@param runs plateau.Scores[]
---@param name plateau.ListName
---@param towards integer
---@param share number
---@return plateau.Verdict
local function filter(law, runs, name, towards, share)
  local weights = core.vector(list.map(runs, function(_, r)
    return (1 - share) / #runs + (r == towards and share or 0)
  end))
  local directions = list.map(DIRECTIONS[name], function(_, d)
    local scores, mean = list.pluck(list.pluck(runs, name), d), {}
    for field in pairs(scores[1]) do
      mean[field] = core.combine(list.pluck(scores, field), #law.members, weights)
    end
    return mean
  end)
  local w, fdr = core.averaged_filter(directions, { tests = #law.members, group_of = law.group_of })
  return { w = w, fdr = fdr }
end

---@param law plateau.Conditional
---@param verdict plateau.Verdict on tests
---@param target number
---@return integer[] genes
local function listed(law, verdict, target)
  local resolved = stable.resolve(law, verdict, target)
  local fdr = core.array(resolved.fdr)
  return list.filter(list.range(#law.group_of), function(j)
    return fdr[resolved.unit_of[j]] <= target
  end)
end

---The genes on both of two lists over those on either; 1 if both are empty.
---@param a any[]
---@param b any[]
---@return number
function stable.overlap(a, b)
  local either = #list.unique(list.concat(a, b))
  return either > 0 and (#a + #b - either) / either or 1
end

---The overlap to expect with another seed's list. A run's deviation from the mean, scaled down, stands in for the
---difference between two such means.
---@param law plateau.Conditional
---@param runs plateau.Scores[]
---@param name plateau.ListName
---@param verdict plateau.Verdict
---@param target number
---@return number
local function expected_overlap(law, runs, name, verdict, target)
  local genes, sum, tried = listed(law, verdict, target), 0, math.min(#runs, 3)
  for r = #runs - tried + 1, #runs do
    for sign = -1, 1, 2 do
      local other = filter(law, runs, name, r, sign * math.sqrt(2 / (#runs - 1)))
      sum = sum + stable.overlap(genes, listed(law, other, target))
    end
  end
  return sum / (2 * tried)
end

---@param plan plateau.Plan
---@return table<plateau.Part, integer[]> tests none of whose genes the part was offered
local function idle_tests(plan)
  local members, idle = plan.conditional.members, {}
  for _, part in ipairs(PARTS) do
    local offered = list.positions(plan.genes[part])
    idle[part] = list.filter(list.range(#members), function(test)
      return #list.filter(members[test], function(j)
        return offered[j]
      end) == 0
    end)
  end
  return idle
end

---Verdicts on tests; see `stable.resolve`. The runs are doubled until another seed would give much the same lists.
---@param plan plateau.Plan
---@param seed integer
---@return table<plateau.ListName, plateau.Verdict>
---@return integer runs
function stable.judge(plan, seed)
  local bar <close> = core.progress "Sampling the posterior"
  local law, spec, runs, idle = assert(plan.conditional), plan.spec, {}, idle_tests(plan)
  local chains = left_out.start(plan, law.members, core.derive_seed(seed, "stable"))
  local most = spec.draws or plan.design.n > MANY_ROWS and MOST_RUNS_ON_MANY_ROWS or MOST_RUNS
  local verdicts, wanted = {}, spec.draws or FEWEST_RUNS
  repeat
    for r = #runs + 1, wanted do
      bar:update(r / most)
      runs[r] = score(law, left_out.run(chains), idle)
      posterior.free_memory(plan)
    end
    local settled = true
    for name in pairs(DIRECTIONS) do
      verdicts[name] = filter(law, runs, name, 1, 0)
      settled = settled and (#runs >= most or expected_overlap(law, runs, name, verdicts[name], spec.fdr) >= OVERLAP)
    end
    wanted = 2 * wanted
  until settled
  verdicts.any.parts = {}
  for _, part in ipairs(PARTS) do
    local own = { effect = core.vector(chains.effect[part]), probability = core.vector(chains.probability[part]) }
    verdicts[part] = options.merge(verdicts[part], own)
    own.importance = core.vector(left_out.summed(law.members, chains.probability[part]))
    verdicts.any.parts[part] = own
  end
  return verdicts, #runs
end

return stable
