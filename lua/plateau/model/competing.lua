-- Competing events beside a model of the event's own hazard. The cured and the susceptible meet them alike, so the
-- likelihood splits in two, and theirs is that of a Weibull model without cure on all the forced-in terms.

local baseline = require "plateau.model.baseline"
local core = require "plateau.core"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local terms = require "plateau.data.terms"
local vector = require "plateau.data.vector"
local warnings = require "plateau.base.warnings"

local competing = {}

competing.SPEC = { model = "weibull", cure = false }

local STEPS = 100

---@class plateau.Competing
---@field events integer
---@field terms plateau.FittedTerm[]
---@field baseline plateau.Baseline

---@param design plateau.Design whose outcome has causes
---@return plateau.Competing? nil if the competing events are too few to fit
---@return plateau.Warning?
function competing.fit(design)
  local seen, problem = design.problem.outcome, design.problem
  local outcome = outcome_value.new(options.merge(seen, { event = vector.of({ "above", seen.cause, 1 }, seen.n) }))
  outcome.lower, outcome.background, outcome.history = nil, nil, nil
  local all = list.concat(design.terms.latency.forced, design.terms.incidence.forced)
  local columns, first =
    list.concat(problem.latency.forced, problem.incidence.forced), list.positions(list.pluck(all, "name"))
  local function once(_, j)
    return first[all[j].name] == j
  end
  all, columns = list.filter(all, once), list.filter(columns, once)
  local found = outcome:events() > 0
    and mle.maximize({ outcome = outcome, latency = { forced = columns, candidates = {} } }, competing.SPEC)
  if found and not mle.succeeded(found) then -- too few for so many terms
    found, all, columns = mle.maximize({ outcome = outcome }, competing.SPEC), {}, {}
  end
  if not (found and mle.succeeded(found)) then
    return nil, warnings.new("fit.few_competing", { count = outcome:events() })
  end
  local estimate = mle.estimate_of(found, competing.SPEC)
  local own = list.map(all, function(term, j)
    return options.merge(term, { forced = true, coefficient = estimate.coefficients.latency[j] or 0 })
  end)
  return { events = outcome:events(), terms = fitted.with_moments(own, columns, seen.n), baseline = estimate.baseline }
end

---Each patient's chance of the event by a time, which a competing event may forestall.
---@param other plateau.Competing
---@param d plateau.Frame
---@param survival fun(time: number): plateau.Vector from the event alone
---@param time number
---@return plateau.Vector
function competing.incidence(other, d, survival, time)
  local job = options.merge(baseline.job(competing.SPEC, other.baseline), { quantity = "survival" })
  job.latency = fitted.predictor(other.terms, terms.columns(d, other.terms), d.size)
  local before = survival(0)
  local sum = vector.of({ "multiply", before, 0 }, d.size)
  for step = 1, STEPS do
    -- Hazards change fastest at first, so the steps are short there.
    local after = survival(time * (step / STEPS) ^ 3)
    job.time = time * ((step - 0.5) / STEPS) ^ 3
    sum = vector.of({ "add", sum, { "multiply", { "subtract", before, after }, core.predict(job).value } }, d.size)
    before = after
  end
  return sum
end

return competing
