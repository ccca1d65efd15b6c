-- plateau.residuals: how each patient departs from a model, and how far each moves it.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local examined = require "plateau.workflow.checks.examined"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local profile_influence = require "plateau.workflow.checks.profile_influence"
local vector = require "plateau.data.vector"

---@class plateau.TermResiduals
---@field part plateau.Part
---@field term plateau.FittedTerm
---@field values plateau.Vector one for each of the design's rows

local residuals = {}

---The cumulative hazard that each row faced, among cured and susceptible together. For an event in an interval it is
---the mean over that interval (Farrington 2000).
---@param own plateau.Examined
---@return plateau.Vector
function residuals.coxsnell(own)
  local seen = own.seen
  if families.of(own.fit).subdistribution or seen.background then
    local model = seen.background and "a model of relative survival" or "Fine and Gray's model"
    errors.raise("%s: %s gives no patient's whole hazard, so it has no such residuals", own.owner, model)
  elseif own.partial then
    local found = examined.partial(own, { residuals = true })
    return vector.of({ "max", { "subtract", seen.event, found.martingale }, 0 }, seen.n)
  end
  local function hazard_by(times)
    return vector.of({ "negate", { "log", examined.predicted(own, "survival", times) } }, seen.n)
  end
  local faced = hazard_by(seen.time) --[[@as plateau.Formula]]
  if seen.lower then
    local before = hazard_by(seen.lower)
    local width = vector.of({ "subtract", faced, before }, seen.n)
    local within = { "otherwise", { "subtract", 1, { "divide", width, { "subtract", { "exp", width }, 1 } } }, 1 }
    faced = { "choose", { "otherwise", { "below", width, 1e-8 }, 0 }, faced, { "add", before, within } }
  end
  return vector.of({ "subtract", faced, seen.entry and hazard_by(seen.entry) or 0 }, seen.n)
end

---At each event, the covariates less their mean in the risk set. In a mixture, each patient counts in that mean by the
---chance of being susceptible, given all that was seen of them.
---@param own plateau.Examined
---@param scaled? boolean so that their mean near a time is about the coefficient at that time
---@param found? plateau.CoxResult with these residuals, if it is at hand
---@return plateau.TermResiduals[]
function residuals.schoenfeld(own, scaled, found)
  local fit, seen, terms = own.fit, own.seen, own.fit.terms.latency
  if own.partial then
    found = found or examined.partial(own, { schoenfeld = true })
  elseif families.of(fit).ratio ~= "hazard" or fit.cure and fit.spec.cure ~= true or seen.background then
    errors.raise(
      "%s: Schoenfeld's residuals need a hazard ratio of all events, in a mixture or without cure",
      own.owner
    )
  else
    local cured = fit.cure and { "multiply", { "untrue", seen.event }, examined.predicted(own, "cured", seen.time) }
    local weight = vector.of({ "multiply", { "subtract", 1, cured or 0 }, seen.weight or 1 }, seen.n)
    local susceptible = outcome_value.new { time = seen.time, event = seen.event, entry = seen.entry, weight = weight }
    local job = { start = core.vector(list.pluck(terms, "coefficient")), fixed = true, schoenfeld = true }
    found = core.cox(susceptible, own.design.problem.latency.forced, job)
  end
  ---@cast found -?
  local events = vector.sum({ "multiply", seen.event, seen.weight or 1 }, seen.n)
  return list.map(terms, function(term, j)
    local values = { "multiply", found.schoenfeld[j], term.sd }
    if scaled then
      local change = core.combine(found.schoenfeld, seen.n, found.covariance[j])
      values = { "add", { "multiply", change, events / term.sd }, fitted.slope(term) }
    end
    return { part = "latency", term = term, values = vector.of(values, seen.n) }
  end)
end

---@param own plateau.Examined
---@param patient? plateau.Vector each row's, as the place of their first
---@return plateau.Parameter[]
---@return plateau.Vector[] influence on each, for each row that of its patient
local function influence_of(own, patient)
  local groups = patient and core.group_rows({ patient }, own.seen.n)
  local parameters, moves
  if own.partial then
    moves = assert(examined.partial(own, { residuals = true }).influence)
    parameters = list.map(moves, function(_, column)
      return { part = "latency", column = column }
    end)
  elseif families.of(own.fit).step_baseline then
    examined.refuse_history(own)
    local at = examined.predictors(own)
    parameters, moves = profile_influence(own, { incidence = at.incidence, latency = at.latency })
  else
    local by_patient = options.merge(own.seen)
    by_patient.subject = patient
    local problem = options.merge(own.design.problem, { outcome = by_patient })
    local maximum, layout = examined.maximize(own, problem, { robust = true, influence = true })
    local whole = assert(maximum.influence)
    return layout, patient and core.gather(whole, #whole[1], patient) or whole
  end
  return parameters,
    groups and list.map(moves, function(values)
      return vector.at(core.aggregate(values, groups, "sum"), groups.of)
    end) or moves
end

---About how much each patient adds to each estimated coefficient. One with several rows has it in the first.
---@param own plateau.Examined
---@return plateau.TermResiduals[]
function residuals.dfbeta(own)
  local patient, known, found =
    own.design.first and core.vector(own.design.first), fitted.inference(own.fit, own.owner), {}
  local parameters, moves = influence_of(own, patient)
  for j, parameter in ipairs(parameters) do
    local position = (parameter.column or 0) > 0 and covariance.position(known, parameter)
    if position and covariance.se(known, { [position] = 1 }) < math.huge then
      local term = own.fit.terms[parameter.part][parameter.column]
      local divisor = { "multiply", term.sd, patient and { "equal", patient, vector.ROW } or 1 }
      found[#found + 1] =
        { part = parameter.part, term = term, values = vector.of({ "divide", moves[j], divisor }, own.seen.n) }
    end
  end
  return found
end

---@param own plateau.Examined
---@param kind string
---@return plateau.Formula
local function of_patients(own, kind)
  local event, expected = own.seen.event, residuals.coxsnell(own)
  local excess = { "subtract", event, expected }
  local size =
    { "sqrt", { "max", { "multiply", -2, { "add", excess, { "choose", event, { "log", expected }, 0 } } }, 0 } }
  return kind == "coxsnell" and expected
    or kind == "martingale" and excess
    or { "choose", { "below", excess, 0 }, { "negate", size }, size }
end

---@type plateau.Option[]
residuals.options = {
  {
    name = "kind",
    type = "string",
    choices = { "martingale", "coxsnell", "deviance", "schoenfeld", "scaled_schoenfeld", "dfbeta" },
    default = "martingale",
    help = "The first three give one column, and the others one for each coefficient.",
  },
  examined.where,
}

---@param fit plateau.Fit
---@param d plateau.Frame
---@param given? table see `residuals.options`
---@return plateau.Frame with the rows of the data
function residuals.run(fit, d, given)
  local settings = options.check(residuals.options, given, "residuals")
  local own, kind = examined.of(fit, d, settings.where, "residuals"), settings.kind
  if kind == "martingale" or kind == "coxsnell" or kind == "deviance" then
    return examined.by_row(own, d.size, { { name = kind, values = of_patients(own, kind) } })
  end
  local found = kind == "dfbeta" and residuals.dfbeta(own) or residuals.schoenfeld(own, kind ~= "schoenfeld")
  if #found == 0 then
    errors.raise "residuals: there is one of these for each coefficient, and the model has none"
  end
  local named = list.map(found, function(one)
    return { name = (kind == "dfbeta" and fit.cure and one.part .. ":" or "") .. one.term.name, values = one.values }
  end)
  return examined.by_row(own, d.size, named)
end

return residuals
