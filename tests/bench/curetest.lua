-- How often each test of `curetest` favours a cure model, at the 5% level, in cohorts whose truth is known.
--   build/plateau tests/bench/curetest.lua [replicates]

local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local text = require "plateau.base.text"

local REPLICATES, PATIENTS = math.tointeger(tonumber(arg[1])) or 1000, 300

-- Each law is the time at which survival falls to s.
local function weibull(shape)
  return function(s)
    return (-math.log(s)) ^ (1 / shape)
  end
end

local function lognormal(s)
  return math.exp(-core.normal_quantile(s))
end

local function loglogistic(s)
  return (1 / s - 1) ^ (1 / 1.5)
end

-- Censoring is uniform, and ends when this share of the susceptible has yet to fail.
local SCENARIOS = {
  { "No cure, exponential", law = weibull(1), cure = 0, left = 0.05 },
  { "No cure, Weibull 0.6", law = weibull(0.6), cure = 0, left = 0.05 },
  { "No cure, Weibull 2", law = weibull(2), cure = 0, left = 0.05 },
  { "No cure, log-normal", law = lognormal, cure = 0, left = 0.05 },
  { "No cure, log-logistic", law = loglogistic, cure = 0, left = 0.05 },
  { "30% cured, 25% left", law = weibull(1), cure = 0.3, left = 0.25 },
  { "30% cured, 10% left", law = weibull(1), cure = 0.3, left = 0.1 },
  { "30% cured, 1% left", law = weibull(1), cure = 0.3, left = 0.01 },
  { "30% cured, 0.1% left", law = weibull(1), cure = 0.3, left = 0.001 },
}

local function cohort(scenario, seed)
  local uniform, longest, time, event = core.uniform(3 * PATIENTS, seed), scenario.law(scenario.left), {}, {}
  for i = 1, PATIENTS do
    local failure = uniform[3 * i] < scenario.cure and math.huge or scenario.law(uniform[3 * i - 1])
    local censoring = longest * uniform[3 * i - 2]
    time[i], event[i] = math.min(failure, censoring), failure < censoring
  end
  return plateau.frame({ "time", "event" }, { time, event }):stset { time = "time", event = "event" }
end

local HEADER = { "Truth", "Verdict", "Best LR", "Weib. LR", "MZ Weib.", "MZ exp.", "RECeUS", "MRS", "alpha_n" }

local function favours_cure(test)
  return {
    test.supported,
    test.best.p < 0.05,
    test.boundary.p < 0.05,
    test.simulated.weibull <= 0.05,
    test.simulated.exponential <= 0.05,
    test.receus.accepted,
    test.follow_up.p < 0.05,
    test.follow_up.alpha_n < 0.05,
  }
end

local rows = list.map(SCENARIOS, function(scenario)
  local counts = {}
  for replicate = 1, REPLICATES do
    local d = cohort(scenario, core.derive_seed(1, scenario[1], replicate))
    for k, favours in ipairs(favours_cure(plateau.curetest(d, { replicates = 199, seed = replicate, threads = 1 }))) do
      counts[k] = (counts[k] or 0) + (favours and 1 or 0)
    end
  end
  return list.concat(
    { scenario[1] },
    list.map(counts, function(count)
      return text.fixed(count / REPLICATES, 3)
    end)
  )
end)
print(("%d cohorts of %d patients in each row"):format(REPLICATES, PATIENTS))
print(text.table(HEADER, rows))
