-- Several latency laws without covariates, each fitted with and without cure.

local condense = require "plateau.workflow.curetest.condense"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"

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
---@field log_odds_se? number
---@field uncured_share number RECeUS's r: the susceptible's survival over everyone's, at the end of follow-up

local families = {}

local NAMES = { "exponential", "weibull", "gamma", "loglogistic", "lognormal" }
local PIECES = {
  exponential = { law = "extreme", baseline = "exponential" },
  weibull = { law = "extreme", baseline = "loglinear" },
  gamma = { law = "gamma", baseline = "exponential" },
  loglogistic = { law = "logistic", baseline = "loglinear" },
  lognormal = { law = "normal", baseline = "loglinear" },
}

---@param name string
---@param cure string
---@return plateau.Model
local function model_of(name, cure)
  return options.merge(PIECES[name], { cure = cure })
end

---@param name string
---@param baseline plateau.Vector
---@param times plateau.Vector
---@return plateau.Vector
local function latency_survival(name, baseline, times)
  local job = { model = model_of(name, "none"), baseline = baseline, quantity = "survival", times = times }
  job.latency = core.sparse_vector({}, #times)
  return core.predict(job).value
end

---The chi-square law of a likelihood ratio at the boundary is half at zero.
---@param statistic number
---@return number
local function boundary_p(statistic)
  return statistic > 1e-6 and core.chi2_tail(statistic, 1) / 2 or 1
end

---@param name string
---@param found plateau.Maximum
---@param settings { longest: number, level: number, design_effect: number }
---@return plateau.FamilyFit
local function family_fit(name, found, settings)
  local estimate, fraction, share, se = core.array(found.estimate), { value = 0 }, 1, nil
  local log_odds = table.remove(estimate, 1)
  if found.stop == "maximum" then
    se = found.status[1] == "estimated" and math.sqrt((found.robust or found.covariance)[1]) or nil
    local margin = se and se * covariance.critical_value(settings.level)
    fraction = {
      value = 1 / (1 + math.exp(log_odds)),
      lower = se and 1 / (1 + math.exp(log_odds + margin)),
      upper = se and 1 / (1 + math.exp(log_odds - margin)),
    }
    local latency = latency_survival(name, core.vector(estimate), core.vector { settings.longest })[1]
    share = latency / (fraction.value + (1 - fraction.value) * latency)
  end
  local with, without = found.loglik / settings.design_effect, found.loglik_without_cure / settings.design_effect
  local parameters, statistic = #estimate, math.max(0, 2 * (with - without))
  return {
    family = name,
    loglik_cure = with,
    loglik_noncure = without,
    aic_cure = 2 * (parameters + 1 - with),
    aic_noncure = 2 * (parameters - without),
    statistic = statistic,
    p = boundary_p(statistic),
    cure_fraction = fraction,
    log_odds_se = se,
    uncured_share = share,
  }
end

---What sampling weights multiply a likelihood ratio by (Rao and Scott): the sandwich over the plain variance of the
---cure fraction in the best fit that has one, or else Kish's factor.
---@param seen plateau.Outcome
---@param fits plateau.Maximum[]
---@return number
local function design_effect(seen, fits)
  if not seen.weight then
    return 1
  end
  local means, sds = core.moments({ seen.weight }, seen.n)
  local effect, best = means[1] + sds[1] ^ 2 / means[1], -math.huge
  for _, found in ipairs(fits) do
    if found.stop == "maximum" and found.status[1] == "estimated" and found.loglik > best then
      effect, best = found.robust[1] / found.covariance[1], found.loglik
    end
  end
  return effect
end

---The families that have a maximum both with cure and without. The exponential always has.
---@param seen plateau.Outcome
---@param settings { longest: number, level: number, threads: integer? }
---@return plateau.FamilyFit[]
function families.fit(seen, settings)
  local problem = { outcome = condense(seen) }
  local jobs = list.map(NAMES, function(name)
    return { problem = problem, model = model_of(name, "mixture"), robust = seen.weight ~= nil }
  end)
  local found, fits = core.maximize(jobs, settings.threads), {}
  settings = options.merge(settings, { design_effect = design_effect(seen, found) })
  for k, name in ipairs(NAMES) do
    if mle.succeeded(found[k]) and found[k].loglik_without_cure and found[k].status[#found[k].status] ~= "limit" then
      fits[#fits + 1] = family_fit(name, found[k], settings)
    end
  end
  return fits
end

---@param fits plateau.FamilyFit[]
---@param field string
---@return plateau.FamilyFit
function families.lowest(fits, field)
  local best = fits[1]
  for _, fit in ipairs(fits) do
    best = fit[field] < best[field] - 1e-6 and fit or best
  end
  return best
end

---The survival at some times under a family fitted without cure; nil if it has no maximum.
---@param seen plateau.Outcome
---@param name string
---@param times plateau.Vector
---@return plateau.Vector?
function families.without_cure(seen, name, times)
  local found = core.maximize({ { problem = { outcome = condense(seen) }, model = model_of(name, "none") } }, 1)[1]
  return mle.succeeded(found) and latency_survival(name, found.estimate, times) or nil
end

---The cure fractions that some family makes about as likely as the best fit does: a profile interval that also runs
---over the choice of law. It reaches 0 if a law without cure comes that close.
---@param fits plateau.FamilyFit[]
---@param level number
---@return plateau.CureFraction
function families.envelope(fits, level)
  local best, allowed = families.lowest(fits, "aic_cure"), covariance.critical_value(level) ^ 2
  local lower, upper = best.cure_fraction.value, best.cure_fraction.value
  for _, fit in ipairs(fits) do
    local left, value = allowed - (fit.aic_cure - best.aic_cure), fit.cure_fraction.value
    if left > 0 and value > 0 then
      local margin = math.sqrt(left) * (fit.log_odds_se or math.huge)
      -- Towards a longer tail the likelihood falls more slowly than the log odds suggest.
      lower = math.min(lower, math.max(0, value - margin * value * (1 - value)))
      upper = math.max(upper, 1 / (1 + (1 / value - 1) * math.exp(-margin)))
    end
    lower = fit.aic_noncure + 2 - best.aic_cure < allowed and 0 or lower
  end
  return { value = best.cure_fraction.value, lower = lower, upper = upper }
end

return families
