-- The true coefficients of a simulation.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local effects = {}

---@class plateau.Effect
---@field term plateau.SimulatedTerm
---@field coefficient number on the covariate's own scale

---The standard deviation of the paper's random intercept and forced-in coefficients.
local JITTER = 0.1

local SIGNAL_COUNTS = {
  { name = "incidence", type = "integer", min = 0, default = 0, help = "Signals in incidence." },
  { name = "latency", type = "integer", min = 0, default = 0, help = "Signals in latency." },
}

---@param settings table
---@param part plateau.Part
---@param candidates integer
---@return integer
local function signal_count(settings, part, candidates)
  local count = settings.signals or math.min(10, candidates)
  if type(count) == "table" then
    local counts = options.check(SIGNAL_COUNTS, count, "simulate: signals")
    if settings.same_signs and counts.incidence ~= counts.latency then
      errors.raise "simulate: 'same_signs' gives both parts the same signals, so their numbers must be equal"
    end
    count = counts[part]
  end
  if count > candidates then
    errors.raise("simulate: %d signals do not fit among %d candidates; lower 'signals'", count, candidates)
  end
  return count
end

---@param settings table
---@param part plateau.Part
---@param purpose string
---@return integer
local function shared_seed(settings, part, purpose)
  return core.derive_seed(settings.seed, purpose, settings.same_signs and "incidence" or part)
end

---One signal in each of `count` equal runs of the candidates, never on a constant column.
---@param covariates plateau.SimulatedCovariates
---@param settings table
---@param part plateau.Part
---@return plateau.Effect[]
function effects.signals(covariates, settings, part)
  local p = #covariates.candidates
  local count = signal_count(settings, part, p)
  local places = core.uniform(count, shared_seed(settings, part, "places"))
  local signs = core.uniform(count, shared_seed(settings, part, "signs"))
  local taken = {}
  return list.map(places, function(place, k)
    local first, beyond = (k - 1) * p // count, k * p // count
    local start = first + math.floor(place * (beyond - first))
    for offset = 0, p - 1 do
      local j = (start + offset) % p + 1
      local term = not taken[j] and covariates.candidate(j)
      if term and term.scale > 0 then
        taken[j] = true
        local size = settings.amplitude[(k - 1) % #settings.amplitude + 1]
        return { term = term, coefficient = (signs[k] < 0.5 and -size or size) * term.scale }
      end
    end
    return errors.raise("simulate: fewer than %d candidates vary; lower 'signals'", count)
  end)
end

---@param covariates plateau.SimulatedCovariates
---@param settings table
---@param part plateau.Part
---@return plateau.Effect[]
function effects.forced(covariates, settings, part)
  local count = #covariates.forced
  local noise = core.normal(count, core.derive_seed(settings.seed, "forced", part))
  local signs = core.uniform(count, shared_seed(settings, part, "forced signs"))
  return list.map(covariates.forced, function(term, j)
    local size = math.abs(settings.forced_effect + JITTER * noise[j])
    return { term = term, coefficient = (signs[j] < 0.5 and -size or size) * term.scale }
  end)
end

---@param all plateau.Effect[]
---@param n integer
---@param intercept number
---@return plateau.Vector
function effects.predictor(all, n, intercept)
  local columns, weights, centres = {}, {}, {}
  for j, effect in ipairs(all) do
    columns[j], weights[j], centres[j] = effect.term.values, effect.coefficient, effect.term.centre
  end
  return core.combine(columns, n, core.vector(weights), core.vector(centres), intercept)
end

---The incidence intercept: random as in the paper, or the one at which these rows' mean chance of cure is `cure`.
---@param all plateau.Effect[]
---@param n integer
---@param settings table
---@return number
function effects.intercept(all, n, settings)
  if not settings.cure then
    return settings.intercept + JITTER * core.normal(1, core.derive_seed(settings.seed, "intercept"))[1]
  end
  local predictor = core.array(effects.predictor(all, n, 0))
  local low, high = -1000, 1000
  while high - low > 1e-9 do
    local middle, cured = (low + high) / 2, 0
    for _, value in ipairs(predictor) do
      local odds = math.exp(middle + value)
      cured = cured + (settings.distribution == "promotion" and math.exp(-odds) or 1 / (1 + odds))
    end
    if cured > settings.cure * n then
      low = middle
    else
      high = middle
    end
  end
  return high
end

return effects
