-- Weighs genes and knockoffs by their posterior probability of being in the model.

local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local PARTS = require("plateau.model.spec").PARTS

---With many genes a round has more sweeps, so fewer are needed.
local ROUNDS, FEWER_ROUNDS, MANY_GENES = 240, 24, 4000

---Chains need longer to find the signals of latency than those of incidence, which is also fitted several times.
local INCIDENCE_SHARE = 1 / 5

---Beyond this many values, a copy is worth a garbage collection of its own.
local LARGE_COPY = 3e6

---A chain follows the order of the forced-in columns, which a wildcard takes from the frame.
---@param design plateau.Design
---@return plateau.Problem
local function with_forced_by_name(design)
  local problem = options.merge(design.problem)
  for _, part in ipairs(PARTS) do
    local by_name = {}
    for j, term in ipairs(design.terms[part].forced) do
      by_name[term.name] = problem[part].forced[j]
    end
    local forced = list.map(list.keys(by_name), function(name)
      return by_name[name]
    end)
    problem[part] = { forced = forced }
  end
  return problem
end

---@type plateau.Weigher
return function(plan, contest)
  local spec, design = plan.spec, plan.design
  local rounds = spec.rounds or #plan.terms > MANY_GENES and FEWER_ROUNDS or ROUNDS
  local settings = {
    copies = contest.count,
    exponential = spec.model == "exponential",
    rounds = math.ceil(rounds * (contest.focus == "incidence" and INCIDENCE_SHARE or 1)),
    order = design.order,
    packed = {},
    seed = contest.seed,
    threads = spec.threads,
  }
  for c = contest.count, 1, -1 do
    settings.packed[c], contest.versions[c] = core.pack_columns(contest.versions[c], settings), nil
    if c > 1 and design.n * #plan.terms > LARGE_COPY then
      collectgarbage()
    end
  end
  return function(candidates)
    settings.seed = core.derive_seed(settings.seed, "posterior")
    for _, part in ipairs(PARTS) do
      settings[part] = { candidates = candidates[part], aside = (contest.focus or part) ~= part }
    end
    local found, weights = core.posterior(with_forced_by_name(design), settings), {}
    for _, part in ipairs(PARTS) do
      weights[part] = { importance = found[part].probability, effect = found[part].effect }
    end
    return weights
  end
end
