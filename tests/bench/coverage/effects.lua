-- The intervals of margins, lincom and subgroups, and the size of their tests.

local frame = require "plateau.data.frame"
local options = require "plateau.base.options"
local plateau = require "plateau"
local trials = require "tests.bench.effects.trials"

local function cover_margin(trial, fit, d, quantity, means)
  local wanted = { by = "arm", quantity = quantity, time = quantity ~= "cured" and trials.AT or nil, bootstrap = 40 }
  local _, treated, difference = table.unpack(fit:margins(d, wanted).rows)
  trial.covers(quantity, means[2], treated.lower, treated.upper)
  trial.covers(quantity .. ", difference", means[2] - means[1], difference.lower, difference.upper)
  trial.covers(quantity .. ", ratio", means[2] / means[1], difference.ratio_lower, difference.ratio_upper)
end

local function margins(name, n, spec, quantities, share)
  local function run(trial)
    local d = trials.cohort(trial, n, nil, nil, quantities[1] == "incidence" and "competing" or nil)
    local fit = plateau.fit(d, options.merge(trials.SPEC, spec))
    for _, quantity in ipairs(quantities) do
      cover_margin(trial, fit, d, quantity, trials.means(d, quantity))
    end
  end
  return { name, run = run, share = share }
end

-- Fine and Gray's own design: the chance of the event by time t is 1 - (1 - p (1 - exp(-t)))^risk.
local function subdistribution(trial)
  local P, rows, means = 0.4, {}, { 0, 0 }
  local function risk(arm, x)
    return math.exp(-0.4 * arm + 0.5 * x)
  end
  for i = 1, 300 do
    local arm, x, last = i % 2, trial.normal(), 2 + 6 * trial.uniform()
    local rest = 1 - (1 - trial.uniform() ^ (1 / risk(arm, x))) / P
    local time = -math.log(rest > 0 and rest or trial.uniform())
    rows[i] = { arm = arm, x = x, t = math.min(time, last), cause = time > last and 0 or rest > 0 and 1 or 2 }
    for k = 1, 2 do
      means[k] = means[k] + (1 - (1 - P * (1 - math.exp(-trials.AT))) ^ risk(k - 1, x)) / 300
    end
  end
  local d = frame.from_records({ "arm", "x", "t", "cause" }, rows)
  d = d:stset { time = "t", event = "cause", event_values = 1, competing_values = 2 }
  cover_margin(trial, plateau.fit(d, { latency = "arm x", model = "finegray" }), d, "incidence", means)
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
  margins("margins, competing risks", 300, {}, { "incidence" }, 0.5),
  { "margins, Fine and Gray", run = subdistribution, share = 0.5 },
  { "tests, 400 patients", run = tests },
}
