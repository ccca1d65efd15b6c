-- plateau.curetest: whether the data support a cure model.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local result = require "plateau.base.result"
local survival = require "plateau.model.survival"

---One latency family without covariates, fitted with and without cure.
---@class plateau.FamilyFit
---@field family string
---@field loglik_cure number
---@field loglik_noncure number
---@field aic_cure number
---@field aic_noncure number
---@field statistic number the boundary likelihood ratio
---@field p number
---@field cure_fraction plateau.CureFraction
---@field uncured_share number RECeUS's r: the susceptible's survival over everyone's, at the end of follow-up

---@class plateau.Curetest
---@field n integer
---@field events integer
---@field level number
---@field seed integer
---@field replicates integer
---@field plateau plateau.CureFraction where the Kaplan-Meier curve ends
---@field cure_fraction? plateau.CureFraction the Weibull model's
---@field boundary? plateau.FamilyFit the Weibull's
---@field families plateau.FamilyFit[]
---@field best { cure: string, noncure: string, statistic: number, p: number } the best of each kind, compared
---@field simulated { exponential: number, weibull: number? } p-values of the plateau, by the law of the null cohorts
---@field follow_up { last_event: number, longest: number, beyond: integer, N: integer, alpha_n: number, p: number }
---@field receus { family: string, cure: boolean, cure_fraction: number?, uncured_share: number?, accepted: boolean }
---@field verdict "supported"|"marginal follow-up"|"short follow-up"|"no cure"
---@field supported boolean the first two verdicts
---@field notes string[]
local Curetest = result.class "curetest"

local curetest = {}

---@type plateau.Option[]
curetest.options = {
  {
    name = "replicates",
    type = "integer",
    default = 1000,
    min = 19,
    max = 1000000,
    help = "Cohorts simulated for each null distribution of the plateau.",
  },
  covariance.level,
  options.seed,
  options.threads,
}

local FAMILIES = { "exponential", "weibull", "gamma", "loglogistic", "lognormal" }
local SIGNIFICANT = 0.05
local SMALLEST_CURE, LARGEST_UNCURED_SHARE = 0.025, 0.05 -- Selukar and Othus's thresholds
local MARGINAL_UNCURED_SHARE = 0.15

---@param job plateau.MleJob
---@param found plateau.MleResult
---@param longest number
---@param level number
---@return plateau.FamilyFit
local function family_fit(job, found, longest, level)
  local baseline, intercept = mle.baseline(job, found)
  local se = found.outcome == "maximum" and math.sqrt(found.covariance[1]) or nil
  local fraction = inference.cure_fraction(se and intercept or math.huge, se, level)
  local u = baseline.shape * math.log(baseline.rate * longest)
  local latency = math.exp((core.latency_log_survival(job.family, u, baseline.q)))
  local p, statistic = diagnosis.boundary_test(found)
  local parameters = mle.parameter_count(found)
  return {
    family = job.family,
    loglik_cure = found.loglik,
    loglik_noncure = found.loglik_without_cure,
    aic_cure = 2 * (parameters - found.loglik),
    aic_noncure = 2 * (parameters - 1 - found.loglik_without_cure),
    statistic = statistic,
    p = p,
    cure_fraction = fraction,
    uncured_share = se and latency / (fraction.value + (1 - fraction.value) * latency) or 1,
  }
end

---The families that have a maximum both with cure and without. The exponential always has.
---@param problem plateau.Problem
---@param longest number
---@param settings table
---@return plateau.FamilyFit[]
local function fit_families(problem, longest, settings)
  local jobs = list.map(FAMILIES, function(family)
    return { problem = problem, family = family, cure = true }
  end)
  local fits = {}
  for k, found in ipairs(core.mle(jobs, settings.threads)) do
    local q_is_sound = jobs[k].family ~= "gamma" or found.estimated[#found.estimated]
    if mle.succeeded(found) and found.loglik_without_cure and q_is_sound then
      fits[#fits + 1] = family_fit(jobs[k], found, longest, settings.level)
    end
  end
  return fits
end

---@param fits plateau.FamilyFit[]
---@param field string
---@return plateau.FamilyFit
local function lowest(fits, field)
  local best = fits[1]
  for _, fit in ipairs(fits) do
    best = fit[field] < best[field] - 1e-6 and fit or best
  end
  return best
end

---Maller and Zhou's count of the events that lie as close before the last one as the end of follow-up lies after it.
---@param curve plateau.SurvivalCurve
---@return table
local function follow_up_test(curve)
  local last, longest, count = curve.last_event, curve.time[#curve.time], 0
  for k, time in ipairs(curve.time) do
    count = count + (time > 2 * last - longest + 1e-12 * longest and math.floor(curve.events[k]) or 0)
  end
  local at_last = list.positions(curve.time)[last]
  return {
    last_event = last,
    longest = longest,
    beyond = math.floor(curve.at_risk[at_last + 1] or 0),
    N = count,
    alpha_n = (1 - count / curve.n) ^ curve.n,
    p = math.min(1, 0.75 ^ (count - 1)),
  }
end

---@param problem plateau.Problem
---@param settings table
---@return table<string, number>
local function simulated_tests(problem, settings)
  local p = {}
  for _, family in ipairs { "exponential", "weibull" } do
    local job = { problem = problem, family = family, cure = false }
    local found = core.mle({ job }, 1)[1]
    local null = options.merge(mle.baseline(job, found), { replicates = settings.replicates, seed = settings.seed })
    p[family] = mle.succeeded(found) and null.rate > 0 and core.plateau_test(problem.outcome, null) or nil
  end
  return p
end

---A single family's test mistakes a heavy tail for a cure, so the best cure model must beat the best without cure,
---whatever their families. Differences in AIC put families of two sizes on one footing.
---@param with plateau.FamilyFit
---@param without plateau.FamilyFit
---@return table
local function best_against_best(with, without)
  local statistic = math.max(0, without.aic_noncure - with.aic_cure + 2)
  local p = statistic > 1e-6 and core.chi2_tail(statistic, 1) / 2 or 1
  return { cure = with.family, noncure = without.family, statistic = statistic, p = p }
end

---@param with plateau.FamilyFit
---@param without plateau.FamilyFit
---@return table
local function receus(with, without)
  if without.aic_noncure <= with.aic_cure then
    return { family = without.family, cure = false, accepted = false }
  end
  local fraction, share = with.cure_fraction.value, with.uncured_share
  local accepted = fraction > SMALLEST_CURE and share < LARGEST_UNCURED_SHARE
  return { family = with.family, cure = true, cure_fraction = fraction, uncured_share = share, accepted = accepted }
end

---@param test plateau.Curetest
---@return string
local function verdict(test)
  if test.best.p >= SIGNIFICANT or test.receus.cure_fraction <= SMALLEST_CURE then
    return "no cure"
  elseif test.receus.accepted then
    return "supported"
  end
  return test.receus.uncured_share < MARGINAL_UNCURED_SHARE and "marginal follow-up" or "short follow-up"
end

---@param d plateau.Frame with a declared outcome
---@param given? table see `curetest.options`
---@return plateau.Curetest
function curetest.run(d, given)
  frame.check(d, "curetest")
  local settings = options.check(curetest.options, given, "curetest")
  local observed = outcome.of(d, "curetest")
  if observed.events == 0 then
    errors.raise("curetest: none of the %d rows has an event, so there is nothing to test; check stset", #observed.rows)
  end
  local seen = outcome.in_rows(observed, observed.rows)
  local time, event = seen.time, seen.event
  local problem, curve = { outcome = seen }, survival.curve(time, event, settings.level)
  local fits = fit_families(problem, curve.time[#curve.time], settings)
  local with, without = lowest(fits, "aic_cure"), lowest(fits, "aic_noncure")
  local weibull = list.filter(fits, function(fit)
    return fit.family == "weibull"
  end)[1]
  local test = setmetatable({
    n = curve.n,
    events = curve.total_events,
    level = settings.level,
    seed = settings.seed,
    replicates = settings.replicates,
    plateau = { value = curve.plateau, lower = curve.lower[#curve.lower], upper = curve.upper[#curve.upper] },
    cure_fraction = weibull and weibull.cure_fraction,
    boundary = weibull,
    families = fits,
    best = best_against_best(with, without),
    simulated = simulated_tests(problem, settings),
    follow_up = follow_up_test(curve),
    receus = receus(with, without),
    notes = outcome.exclusions(observed),
  }, Curetest)
  test.verdict = verdict(test)
  test.supported = test.verdict == "supported" or test.verdict == "marginal follow-up"
  return test
end

return curetest
