-- plateau.curetest: whether the data support a cure model.

local coarse = require "plateau.model.coarse"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local families = require "plateau.workflow.curetest.families"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local population = require "plateau.model.population"
local result = require "plateau.base.result"
local survival = require "plateau.model.survival"
local vector = require "plateau.data.vector"
local warnings = require "plateau.base.warnings"

---What the fitted laws say.
---@class plateau.CureEvidence
---@field families plateau.FamilyFit[]
---@field boundary? plateau.FamilyFit the Weibull's
---@field best { cure: string, noncure: string, statistic: number, p: number } the best of each kind, compared
---@field receus { family: string, cure: boolean, cure_fraction: number?, uncured_share: number?, accepted: boolean }
---@field cure_fraction plateau.CureFraction the best cure model's, with an interval over all the laws
---@field verdict "supported"|"marginal follow-up"|"short follow-up"|"no cure"
---@field supported boolean the first two verdicts
---@field coarse? plateau.Warning how coarse times were read

---@class plateau.Curetest: plateau.CureEvidence, plateau.Warned
---@field n integer
---@field events integer
---@field level number
---@field seed integer
---@field replicates integer
---@field plateau? plateau.CureFraction where the curve without a model ends; nil if there is no such curve
---@field curve "Kaplan-Meier"|"Turnbull"|"net survival" that curve
---@field simulated table<"exponential"|"weibull"|"best", number> p-values of the plateau, by the null cohorts' law
---@field follow_up { last_event: number, longest: number, beyond: number, N: integer, alpha_n: number, p: number? }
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

local SIGNIFICANT = 0.05
local SMALLEST_CURE, LARGEST_UNCURED_SHARE = 0.025, 0.05 -- Selukar and Othus's thresholds
local MARGINAL_UNCURED_SHARE = 0.15
local FEWEST_AT_RISK = 10 -- for Greenwood's interval to hold
local STRENGTH = list.positions { "no cure", "short follow-up", "marginal follow-up", "supported" }

---A single family's test mistakes a heavy tail for a cure, so the best cure model must beat the best without cure,
---whatever their families. Differences in AIC put families of two sizes on one footing. The p-value is twice the
---boundary's, which pays for choosing among the cure models.
---@param with plateau.FamilyFit
---@param without plateau.FamilyFit
---@return table
local function best_against_best(with, without)
  local statistic = math.max(0, without.aic_noncure - with.aic_cure + 2)
  local p = statistic > 1e-6 and core.chi2_tail(statistic, 1) or 1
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

---@param test plateau.CureEvidence
---@return string
local function verdict(test)
  if test.best.p >= SIGNIFICANT or test.receus.cure_fraction <= SMALLEST_CURE then
    return "no cure"
  elseif test.receus.accepted then
    return "supported"
  end
  return test.receus.uncured_share < MARGINAL_UNCURED_SHARE and "marginal follow-up" or "short follow-up"
end

---@param seen plateau.Outcome
---@param settings { level: number, threads: integer? }
---@return plateau.CureEvidence
local function weigh(seen, settings)
  local longest = core.summarize({ seen.time }, seen.n).max[1]
  local fits = families.fit(seen, { longest = longest, level = settings.level, threads = settings.threads })
  if #fits == 0 then
    errors.raise "curetest: no latency law has a maximum for these times"
  end
  local with, without = families.lowest(fits, "aic_cure"), families.lowest(fits, "aic_noncure")
  local evidence = {
    families = fits,
    boundary = list.filter(fits, function(fit)
      return fit.family == "weibull"
    end)[1],
    best = best_against_best(with, without),
    receus = receus(with, without),
    cure_fraction = families.envelope(fits, settings.level),
  }
  evidence.verdict = verdict(evidence)
  evidence.supported = STRENGTH[evidence.verdict] >= STRENGTH["marginal follow-up"]
  return evidence
end

---@param fraction plateau.CureFraction
---@param other { lower: number, upper: number }
---@return plateau.CureFraction
local function widened(fraction, other)
  local lower, upper = math.min(fraction.lower, other.lower), math.max(fraction.upper, other.upper)
  return { value = fraction.value, lower = lower, upper = upper }
end

---The verdict, without the curve or any simulation. Competing events count as censoring. If coarse times can be read in
---several ways, it is that of the reading least in favour of a cure, and the interval spans them all.
---@param seen plateau.Outcome
---@param given? { level: number?, threads: integer?, coarse: string? }
---@return plateau.CureEvidence
function curetest.evidence(seen, given)
  seen:refuse_beyond({ "entry", "lower", "cause", "weight", "background", "subject" }, "curetest")
  local settings, weakest, fraction = options.merge({ level = covariance.level.default }, given or {}), nil, nil
  for _, reading in ipairs(coarse.read_all(seen, settings.coarse)) do
    local found = weigh(reading.outcome, settings)
    found.coarse, fraction = reading.about, widened(fraction or found.cure_fraction, found.cure_fraction)
    local weaker = not weakest
      or STRENGTH[found.verdict] < STRENGTH[weakest.verdict]
      or found.best.p >= SIGNIFICANT and found.best.p > weakest.best.p
    weakest = weaker and found or weakest
  end
  return options.merge(weakest, { cure_fraction = fraction })
end

---Maller and Zhou's count of the events that lie as close before the last one as the end of follow-up lies after it.
---@param curve plateau.SurvivalCurve
---@param seen plateau.Outcome
---@param rows_per_weight number
---@return table
local function follow_up_test(curve, seen, rows_per_weight)
  local steps = survival.columns(curve)
  local last, longest, count = assert(curve.last_event), steps.time[#steps.time], 0
  for k = list.count_up_to(steps.time, 2 * last - longest + 1e-12 * longest) + 1, #steps.time do
    count = count + steps.events[k] * rows_per_weight
  end
  local later = vector.where({ "above", seen.time, math.max(last, seen.zero or 0) }, seen.n)
  return {
    last_event = last,
    longest = longest,
    beyond = seen.subject and #later > 0 and core.group_rows({ vector.at(seen.subject, later) }, #later).count
      or #later,
    N = math.floor(count + 0.5),
    alpha_n = (1 - count / curve.n) ^ curve.n,
  }
end

---@param test plateau.Curetest
---@param seen plateau.Outcome
---@param curve plateau.SurvivalCurve
local function add_simulated_tests(test, seen, curve)
  local times, by_family =
    survival.columns(curve).time, --[[@as plateau.Vector]]
    {}
  for _, name in ipairs(list.unique { "exponential", "weibull", test.best.noncure }) do
    local null = { replicates = test.replicates, seed = test.seed, late_events = test.follow_up.N }
    null.survival = families.without_cure(seen, name, times)
    by_family[name] = null.survival and { core.plateau_tests(seen, null) } or {}
  end
  local best = by_family[test.best.noncure]
  test.simulated = { exponential = by_family.exponential[1], weibull = by_family.weibull[1], best = best[1] }
  test.follow_up.p = best[2]
end

---The curve's interval at the last time when enough are at risk. No law has a cure fraction above the curve, and any
---law that has run its course has it there.
---@param curve table the columns of one
---@param rows_per_weight number
---@return { lower: number, upper: number }
local function late_interval(curve, rows_per_weight)
  local k = #curve.time
  while k > 1 and (curve.at_risk[k] * rows_per_weight < FEWEST_AT_RISK or curve.survival[k] == 0) do
    k = k - 1
  end
  if curve.se[k] == curve.se[k] then
    return { lower = curve.lower[k], upper = curve.upper[k] }
  end
  return { lower = curve.survival[k], upper = curve.survival[k] }
end

---@param d plateau.Frame
---@param seen plateau.Outcome
---@param level number
---@return plateau.SurvivalCurve
---@return boolean estimates whether it estimates the survival in question, or only describes follow-up
local function curve_of(d, seen, level)
  if seen.background and population.is_known(d) and not seen.lower then
    return population.net_curve(d, outcome.of(d, "curetest").rows, level, "curetest"), true
  elseif seen.background or seen.lower and seen.entry then
    return survival.curve(seen.time, seen.event), false
  end
  return survival.of(seen, level), true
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
  elseif (observed.recurrent or 0) > 0 then
    errors.raise "curetest cannot take recurrent events into account; keep each patient's rows up to the first event"
  end
  local seen = outcome.in_rows(observed, observed.rows)
  seen.cause = nil
  local evidence = curetest.evidence(seen, options.merge(settings, { coarse = d.outcome.coarse }))
  local curve, has_plateau = curve_of(d, seen, settings.level)
  local steps = survival.columns(curve)
  local last, rows_per_weight = curve.steady, seen.weight and 1 / core.moments({ seen.weight }, seen.n)[1] or 1
  local test = options.merge(evidence, {
    n = seen:subjects() or seen.n,
    events = observed.events,
    level = settings.level,
    seed = settings.seed,
    replicates = settings.replicates,
    plateau = has_plateau and { value = curve.plateau, lower = steps.lower[last], upper = steps.upper[last] } or nil,
    curve = seen.background and "net survival" or seen.lower and "Turnbull" or "Kaplan-Meier",
    simulated = {},
    follow_up = follow_up_test(curve, seen, rows_per_weight),
    notes = outcome.exclusions(observed),
  })
  local late = late_interval(steps, rows_per_weight)
  -- Net survival is too erratic at the end to add anything.
  test.cure_fraction = has_plateau and not seen.background and widened(test.cure_fraction, late) or test.cure_fraction
  if not (evidence.coarse or seen.entry or seen.lower or seen.weight or seen.background) then
    add_simulated_tests(test, seen, curve)
  end
  local doubts = list.concat(
    { evidence.coarse },
    { observed.cause and warnings.new("curetest.competing", {}) },
    { seen.background and warnings.new("curetest.relative", {}) }
  )
  return warnings.attach(setmetatable(test, Curetest), doubts)
end

return curetest
