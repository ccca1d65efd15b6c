-- What a study's report says of the curves without a model, and of its kind of outcome.

local captions = require "plateau.data.captions"
local estimates = require "plateau.report.wording.estimates"
local list = require "plateau.base.list"
local survival = require "plateau.model.survival"
local text = require "plateau.base.text"
local wording = require "plateau.report.analysis.wording"

local curves = {}

local percent = wording.percent

local ESTIMATORS = {
  kaplan_meier = {
    name = "Kaplan-Meier curve",
    height = "Free of the event",
    method = "Survival was estimated by the Kaplan-Meier method, with log-log Greenwood intervals.",
  },
  aalen_johansen = {
    name = "Aalen-Johansen curve",
    method = "The cumulative incidence of each cause was estimated by Aalen and Johansen's method.",
  },
  turnbull = {
    name = "Turnbull curve",
    height = "Free of the event",
    method = "Events were known only to lie in intervals, and survival was estimated by Turnbull's method.",
  },
  pohar_perme = {
    name = "Pohar Perme curve",
    height = "Net survival",
    method = "Net survival was estimated by Pohar Perme's method.",
  },
}

---The options of an outcome, and what each means for the whole study.
local DECLARED = {
  { "entry", "Patients were at risk only from their entry." },
  { "id", "A patient's rows were spells of time, and stayed together in every split." },
  { "weight", "Curves and models used the sampling weights, with robust standard errors; counts are unweighted." },
  { "background", "Models were of the hazard in excess of the general population's." },
  { "competing_values", "Models were of the event's own hazard, with competing events as censoring." },
}

---@param analysis plateau.Analysis
---@return string
function curves.name(analysis)
  return ESTIMATORS[analysis.km and analysis.km.estimator or "kaplan_meier"].name
end

---@param analysis plateau.Analysis
---@return string[]
function curves.methods(analysis)
  local said, declared = { analysis.km and ESTIMATORS[analysis.km.estimator].method }, analysis.cohort.data.outcome
  for _, entry in ipairs(DECLARED) do
    said[#said + 1] = declared and declared[entry[1]] and entry[2] or nil
  end
  return said
end

---What "cured" means, where it is more than being free of the event for good.
---@param analysis plateau.Analysis
---@return string?
function curves.meaning_of_cure(analysis)
  local declared = assert(analysis.cohort.data.outcome)
  return declared.background and "That is, they die no faster than the general population."
    or declared.competing_values and "That is, they would never have the event, though a competing one may strike them."
    or nil
end

---@param analysis plateau.Analysis
---@param group plateau.KmGroup
---@return string?
local function course(analysis, group)
  local km, time = assert(analysis.km), analysis.horizon or analysis.km.times[1]
  local by, median = wording.time(analysis, time), group.curve.median
  local free = survival.at(group.curve, time).survival
  if km.causes then
    local had = survival.at(group.incidence[1], time).survival
    return ("By %s, %s had the event and %s a competing one."):format(by, percent(had), percent(1 - free - had))
  elseif km.estimator == "pohar_perme" then
    return ("Net survival at %s is %s."):format(by, percent(free))
  end
  return median and ("Half had the event by %s."):format(wording.time(analysis, median))
    or "Over half are still free of the event when follow-up ends."
end

---@param analysis plateau.Analysis
---@return string[]
function curves.findings(analysis)
  local km, said = analysis.km, {}
  if km and not km.by then
    local follow_up = km.groups[1].follow_up
    said[1] = course(analysis, km.groups[1])
    said[2] = follow_up and ("Median follow-up runs to %s."):format(wording.time(analysis, follow_up))
  elseif km then
    local name, gray = captions.term(analysis.labels, km.by), km.gray and km.gray[1]
    local test, title = gray or km.logrank, gray and "Gray's" or km.causes and "Cause-specific log-rank" or "Log-rank"
    said[1] = test and ("%s test by %s: %s."):format(title, name, estimates.p(test.p))
  end
  return said
end

---The curves at round times and at the horizon.
---@param analysis plateau.Analysis
---@param show plateau.Exhibits
---@return plateau.Content
function curves.table(analysis, show)
  local km = analysis.km
  if not km then
    return false
  end
  local times, rows = list.unique(list.concat(km.times, { analysis.horizon })), {}
  table.sort(times)
  for _, group in ipairs(km.groups) do
    rows[#rows + 1] = km.by and captions.term(analysis.labels, km.by .. "=" .. group.label)
    for _, time in ipairs(times) do
      local cells = list.map(group.incidence or { group.curve }, function(curve)
        local at = survival.at(curve, time)
        return km.estimator == "turnbull" and text.fixed(at.survival, 3)
          or estimates.interval(at.survival, at.lower, at.upper)
      end)
      rows[#rows + 1] =
        list.concat({ text.number(time), ("%.0f"):format(survival.at(group.curve, time).at_risk) }, cells)
    end
  end
  local heights = list.map(km.causes or { "" }, function(cause, k)
    return ESTIMATORS[km.estimator].height or (k == 1 and "The event: " or "Competing: ") .. cause
  end)
  local caption = (km.causes and "Cumulative incidence" or "Survival")
    .. (km.estimator == "turnbull" and "" or ", with 95% intervals")
  return show.table(caption, list.concat({ captions.time(analysis.cohort.data), "At risk" }, heights), rows)
end

return curves
