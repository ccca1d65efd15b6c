-- The power that `power` promises, against the share of simulated trials that reach significance.
--   build/plateau tests/bench/power.lua [replicates]

local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local text = require "plateau.base.text"

local REPLICATES = math.tointeger(tonumber(arg[1])) or 2000
local USUAL = { cured = { 0.3, 0.45 }, median = 1, aperiod = 3, fperiod = 4 }

local TRIALS = {
  { "More are cured", {} },
  { "Only later events", { cured = 0.3, hratio = 0.6, fperiod = 1 } },
  { "More cured, earlier events", { hratio = 1.3 } },
  { "Large effect, 3 to 1", { cured = { 0.2, 0.5 }, hratio = 0.7, nratio = 3, power = 0.9 } },
  { "Falling hazard, with losses", { shape = 0.6, loss = 0.1 } },
  { "No cure", { cured = 0, hratio = 0.7 } },
  { "Test of cure", { test = "cure" } },
  { "Test of cure, 2 to 1, later events", { test = "cure", nratio = 2, hratio = 0.7, shape = 1.5 } },
}

local function simulated(plan, seed)
  local settings, uniform, time, event, arm = plan.settings, core.uniform(4 * plan.n, seed), {}, {}, {}
  for i = 1, plan.n do
    arm[i] = i <= plan.n1 and 0 or 1
    local cured = uniform[4 * i] < (settings.cured[arm[i] + 1] or settings.cured[1])
    local failure = settings.median
      * (-math.log(uniform[4 * i - 1], 2) / settings.hratio ^ arm[i]) ^ (1 / settings.shape)
    local lost = math.log(uniform[4 * i - 2]) / math.log(1 - settings.loss - 1e-12)
    local last = math.min(lost, settings.fperiod + settings.aperiod * uniform[4 * i - 3])
    time[i], event[i] = math.min(cured and math.huge or failure, last), not cured and failure <= last
  end
  return plateau.frame({ "t", "e", "arm" }, { time, event, arm }):stset { time = "t", event = "e" }
end

local function is_significant(d, test)
  if test == "logrank" then
    return plateau.km(d, { by = "arm" }).logrank.p < 0.05
  end
  local fit = plateau.fit(d, { incidence = "arm", latency = "arm", threads = 1 })
  return math.abs(fit:coef("incidence").arm or 0) > core.normal_quantile(0.975) * (fit:se("incidence").arm or math.huge)
end

local rows = list.map(TRIALS, function(trial)
  local plan, hits = plateau.power(options.merge(USUAL, trial[2])), 0
  for replicate = 1, REPLICATES do
    local d = simulated(plan, core.derive_seed(1, trial[1], replicate))
    hits = hits + (is_significant(d, plan.settings.test) and 1 or 0)
  end
  local se = math.sqrt(plan.power * (1 - plan.power) / REPLICATES)
  return { trial[1], plan.n, text.fixed(plan.power, 3), text.fixed(hits / REPLICATES, 3), text.fixed(se, 3) }
end)
print(text.table({ "Trial", "Patients", "Promised", "Simulated", "SE" }, rows))
