-- Selection that draws no knockoffs. A gene's score is linear in its values, so the chance that a knockoff of it would
-- pass a threshold has a closed form, and the filter counts those chances in place of the knockoffs that win.

local core = require "plateau.core"
local left_out = require "plateau.workflow.select.left_out"
local list = require "plateau.base.list"
local memory = require "plateau.base.memory"
local options = require "plateau.base.options"
local vector = require "plateau.data.vector"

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
  law.groups = law.members[#law.group_of + 1] and list.at(number, law.group_of)
  return law
end

---Whether a group's members stand for themselves: one of them is selected, or ranks above the group.
---@param genes integer[]
---@param group integer
---@param verdict plateau.Verdict on tests
---@param target number
---@return boolean
local function is_apart(genes, group, verdict, target)
  for _, j in ipairs(genes) do
    if verdict.fdr[j] <= target or verdict.w[j] >= verdict.w[group] then
      return true
    end
  end
  return false
end

---Settles which tests stand for the genes at this target. The other tests are left with no W.
---@param law plateau.Conditional
---@param verdict plateau.Verdict on tests
---@param target number
---@return plateau.Verdict with `unit_of`
function stable.resolve(law, verdict, target)
  local w, fdr, unit_of = core.array(verdict.w), core.array(verdict.fdr), list.range(#law.group_of)
  for group = #unit_of + 1, #law.members do
    local genes = law.members[group]
    local apart = is_apart(genes, group, verdict, target)
    for _, test in ipairs(apart and { group } or genes) do
      w[test], fdr[test], unit_of[test] = 0, 1, not apart and group or nil
    end
  end
  return options.merge(verdict, { w = core.vector(w), fdr = core.vector(fdr), unit_of = unit_of })
end

---The scores of every test in each direction that a list looks in.
---@alias plateau.Scores table<plateau.ListName, plateau.ConditionalScores[]>

local DIRECTIONS = { incidence = { "incidence" }, latency = { "latency" }, any = PARTS }

local FIELDS = { "centre", "spread", "z" }

---The runs' sum, and the last few of them.
---@class plateau.Runs
---@field count integer
---@field total plateau.Scores?
---@field last plateau.Scores[]

---So many runs are scored in one pass over the genes, and stand in for another seed.
local RUNS_AT_ONCE = 3

---The shared scores of one part, with those of the tests that have residuals of their own in place.
---@param law plateau.Conditional
---@param shared plateau.ConditionalScores
---@param own table<integer, plateau.Residuals>
---@param part plateau.Part
---@param offered plateau.Vector 0 for the tests that the part was not offered, and else 1
---@return plateau.ConditionalScores
local function with_own(law, shared, own, part, offered)
  local tests, merged = list.keys(own), {}
  local each = list.map(tests, function(test)
    return core.conditional_scores(law.model, { own[test][part] }, { test })[1]
  end)
  for _, field in ipairs(FIELDS) do
    local values = core.vector(list.pluck(list.pluck(each, field), 1))
    merged[field] = core.scatter(values, core.vector(tests), #offered, shared[field])
  end
  merged.spread = vector.of({ "multiply", merged.spread, offered }, #offered)
  return merged
end

---@param law plateau.Conditional
---@param batch plateau.LeftOut[]
---@param offered table<plateau.Part, plateau.Vector>
---@return plateau.Scores[]
local function score(law, batch, offered)
  local residuals = {}
  for _, found in ipairs(batch) do
    list.append(residuals, { found.shared[PARTS[1]], found.shared[PARTS[2]] })
  end
  local shared = core.conditional_scores(law.model, residuals, list.range(#law.members))
  return list.map(batch, function(found, r)
    local scores = { incidence = {}, latency = {}, any = {} }
    for k, part in ipairs(PARTS) do
      for _, name in ipairs { part, "any" } do
        table.insert(scores[name], with_own(law, shared[2 * (r - 1) + k], found.own[name], part, offered[part]))
      end
    end
    return scores
  end)
end

---A weighted sum of one list's scores.
---@param runs plateau.Scores[]
---@param name plateau.ListName
---@param weights number[]
---@return plateau.ConditionalScores[]
local function weighted(runs, name, weights)
  return list.map(DIRECTIONS[name], function(_, d)
    local scores, sum = list.pluck(list.pluck(runs, name), d), {}
    for _, field in ipairs(FIELDS) do
      sum[field] = core.combine(list.pluck(scores, field), #scores[1].z, core.vector(weights))
    end
    return sum
  end)
end

---@param runs plateau.Runs
---@param batch plateau.Scores[]
local function add(runs, batch)
  local all = list.concat(batch, { runs.total })
  local ones = list.map(all, function()
    return 1
  end)
  runs.count, runs.last, runs.total = runs.count + #batch, batch, {}
  for name in pairs(DIRECTIONS) do
    runs.total[name] = weighted(all, name, ones)
  end
end

---A list's verdict from the mean of the runs, after moving it this share of the way towards one of them.
---@param law plateau.Conditional
---@param runs plateau.Runs
---@param name plateau.ListName
---@param towards plateau.Scores
---@param share number
---@return plateau.Verdict
local function filter(law, runs, name, towards, share)
  local directions = weighted({ runs.total, towards }, name, { (1 - share) / runs.count, share })
  local w, fdr = core.averaged_filter(directions, { tests = #law.members, group_of = law.group_of })
  return { w = w, fdr = fdr }
end

---@param law plateau.Conditional
---@param verdict plateau.Verdict on tests
---@param target number
---@return integer[] genes
local function listed(law, verdict, target)
  local genes = {}
  for _, test in ipairs(vector.integers((vector.where({ "at_most", verdict.fdr, target }, #law.members)))) do
    if test <= #law.group_of or not is_apart(law.members[test], test, verdict, target) then
      list.append(genes, law.members[test])
    end
  end
  return genes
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
---@param runs plateau.Runs
---@param name plateau.ListName
---@param verdict plateau.Verdict
---@param target number
---@return number
local function expected_overlap(law, runs, name, verdict, target)
  local genes, sum = listed(law, verdict, target), 0
  for _, run in ipairs(runs.last) do
    for sign = -1, 1, 2 do
      local other = filter(law, runs, name, run, sign * math.sqrt(2 / (runs.count - 1)))
      sum = sum + stable.overlap(genes, listed(law, other, target))
    end
  end
  return sum / (2 * #runs.last)
end

---@param plan plateau.Plan
---@return table<plateau.Part, plateau.Vector> for each test, whether the part was offered any of its genes
local function offered_tests(plan)
  local law, offered = assert(plan.conditional), {}
  for _, part in ipairs(PARTS) do
    local marks = {}
    for _, j in ipairs(plan.genes[part]) do
      marks[j], marks[law.group_of[j]] = 1, 1
    end
    offered[part] = core.sparse_vector(marks, #law.members)
  end
  return offered
end

---Verdicts on tests; see `stable.resolve`. The runs are doubled until another seed would give much the same lists.
---@param plan plateau.Plan
---@param seed integer
---@return table<plateau.ListName, plateau.Verdict>
---@return integer runs
function stable.judge(plan, seed)
  local bar <close> = core.progress "Sampling the posterior"
  local law, spec, offered = assert(plan.conditional), plan.spec, offered_tests(plan)
  local runs = { count = 0, last = {} }
  local chains = left_out.start(plan, law.members, core.derive_seed(seed, "stable"))
  local most = spec.draws or plan.design.n > MANY_ROWS and MOST_RUNS_ON_MANY_ROWS or MOST_RUNS
  local verdicts, wanted = {}, spec.draws or FEWEST_RUNS
  repeat
    while runs.count < wanted do
      local batch = {}
      for r = 1, math.min(RUNS_AT_ONCE, wanted - runs.count) do
        bar:update((runs.count + r) / most)
        batch[r] = left_out.run(chains)
      end
      add(runs, score(law, batch, offered))
      memory.end_stage(plan.design.n * #plan.terms)
    end
    local settled = true
    for name in pairs(DIRECTIONS) do
      verdicts[name] = filter(law, runs, name, runs.total, 0)
      settled = settled
        and (runs.count >= most or expected_overlap(law, runs, name, verdicts[name], spec.fdr) >= OVERLAP)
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
  return verdicts, runs.count
end

return stable
