-- Two checks behind docs/paper.md: what the non-cure Cox model selects, and how well the truth itself ranks.
--   plateau study examples/studies/paper_checks.lua --out checks

local plateau = require "plateau"

-- The false discovery proportion in latency, and the same when incidence signals count as true.
local function what_cox_selects(trial)
  local spec = { model = "cox", cure = false, latency = "z*", candidates = "x*", knockoffs = "shrinkage", folds = 10 }
  spec.seed = trial.seed
  local found, truth = plateau.select(trial.train, spec), trial.truth
  local null = 0
  for _, name in ipairs(found.latency) do
    null = null + ((truth.coefficients.incidence[name] or truth.coefficients.latency[name]) and 0 or 1)
  end
  return { fdp_latency = truth:discoveries(found).latency_fdp, fdp_either = null / math.max(1, #found.latency) }
end

local function oracle_concordance(trial)
  local function with_forced(part)
    return "z* " .. table.concat(trial.truth.signals[part], " ")
  end
  local fit =
    plateau.fit(trial.train, { incidence = with_forced "incidence", latency = with_forced "latency", cutoff = 5 })
  return { oracle_c = fit:score(trial.test).cure_c }
end

return {
  title = "Checks on the reproduction",
  replicates = 100,
  simulate = { amplitude = 1.4 },
  scenarios = {
    { name = "main" },
    { name = "generalized gamma", simulate = { distribution = "gengamma" }, methods = { "Oracle" } },
  },
  methods = { { name = "Non-cure Cox", run = what_cox_selects }, { name = "Oracle", run = oracle_concordance } },
}
