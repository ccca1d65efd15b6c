-- The intervals of margins, lincom and subgroups, and the size of their tests.

local options = require "plateau.base.options"
local plateau = require "plateau"
local trials = require "tests.bench.effects.trials"

local function cover_margins(trial, fit, d, quantities)
  for _, quantity in ipairs(quantities) do
    local means = trials.means(d, quantity)
    local wanted = { by = "arm", quantity = quantity, time = quantity ~= "cured" and trials.AT or nil, bootstrap = 40 }
    local _, treated, difference = table.unpack(fit:margins(d, wanted).rows)
    trial.covers(quantity, means[2], treated.lower, treated.upper)
    trial.covers(quantity .. ", difference", means[2] - means[1], difference.lower, difference.upper)
    trial.covers(quantity .. ", ratio", means[2] / means[1], difference.ratio_lower, difference.ratio_upper)
  end
end

local function margins(name, n, spec, quantities, share)
  local function run(trial)
    local d = trials.cohort(trial, n)
    cover_margins(trial, plateau.fit(d, options.merge(trials.SPEC, spec)), d, quantities)
  end
  return { name, run = run, share = share }
end

local function tests(trial)
  local d = trials.cohort(trial, 400)
  local fit = plateau.fit(d, { incidence = "i.arm##i.site rcs(x, 4)", latency = "arm x i.site", threads = 1 })
  trial.rejects("a factor in both parts", fit:test("all(site)").p)
  trial.rejects("an interaction", fit:test("arm#site").p)
  trial.rejects("a spline's curvature", fit:test("nonlinear(x)").p)
  local sum = fit:lincom "[latency]arm + 2*[latency]x"
  trial.covers("lincom", trials.latency.arm + 2 * trials.latency.x, sum.lower, sum.upper)
  local block = plateau.fit(d, trials.SPEC):subgroups(d, { treatment = "arm", by = "site" }).comparisons[1].blocks[2]
  for part, truth in pairs { incidence = trials.incidence.arm, latency = trials.latency.arm } do
    local effect = block.groups[1].effects[part]
    trial.rejects("subgroups' interaction, " .. part, block.interaction[part])
    trial.covers("a subgroup's ratio, " .. part, math.exp(truth), effect.ratio_lower, effect.ratio_upper)
  end
end

return {
  margins("margins, 400 patients", 400, {}, { "cured", "survival", "rmst" }),
  margins("margins, 100 patients", 100, {}, { "cured", "survival" }),
  margins("margins, Cox cure", 200, { model = "cox", bootstrap = 0 }, { "cured", "survival" }, 0.2),
  { "tests, 400 patients", run = tests },
}
