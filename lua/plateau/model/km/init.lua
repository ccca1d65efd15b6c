-- plateau.km: survival curves by group without a model, and the tests that compare them. The outcome chooses the
-- estimator.

local captions = require "plateau.data.captions"
local contrasts = require "plateau.model.km.contrasts"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local grouping = require "plateau.model.km.groups"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local population = require "plateau.model.population"
local result = require "plateau.base.result"
local survival = require "plateau.model.survival"
local vector = require "plateau.data.vector"
local warnings = require "plateau.base.warnings"

---@class plateau.KmGroup
---@field label string
---@field curve plateau.SurvivalCurve with competing risks, the chance of no event of any cause
---@field incidence? plateau.SurvivalCurve[] one for each cause
---@field follow_up? number the median, by the reverse Kaplan-Meier curve

---@class plateau.Km: plateau.Warned
---@field estimator "kaplan_meier"|"aalen_johansen"|"turnbull"|"pohar_perme"
---@field by? string
---@field strata? string[]
---@field weighted? boolean
---@field level number
---@field time_name string
---@field time_caption string
---@field unit? string of time
---@field labels? table<string, string>
---@field groups plateau.KmGroup[]
---@field logrank? plateau.Logrank
---@field hazard_ratio? { value: number, lower: number, upper: number } of the second of two groups
---@field rmst? { horizon: number, table: plateau.Frame }
---@field times number[]
---@field table plateau.Frame each group at each of the times
---@field causes? string[] the event, and then those that compete with it
---@field incidence? plateau.Frame each group and cause at each of the times
---@field gray? table<integer, plateau.Logrank> by cause
---@field notes string[] the rows left out
local Km = result.class "km"

local km = {}

---@type plateau.Option[]
km.options = {
  { name = "by", type = "variable", help = "One curve for each value of this variable, and the log-rank test." },
  { name = "times", type = "numbers", min = 0, help = "Tabulate the curves at these times; round ones by default." },
  { name = "strata", type = "varlist", help = "Compare the groups only within the values of these variables." },
  { name = "trend", type = "boolean", help = "Also test for a trend over the groups' numbers, or else their order." },
  {
    name = "rmst",
    type = { "number", "boolean" },
    above = 0,
    help = "The restricted mean up to this time, and its differences; alone, as far as every group is followed.",
  },
  covariance.level,
}

---A risk set is thin if it has under this share of a later one, and its events take more than this off the curve.
local THIN = 0.1

---Four to nine round times within follow-up.
---@param longest number
---@return number[]
local function round_times(longest)
  local power = 10 ^ math.floor(math.log(longest / 4, 10))
  local step = power * (longest >= 20 * power and 5 or longest >= 8 * power and 2 or 1)
  return list.map(list.range(math.floor(longest / step)), function(k)
    return tonumber(("%.12g"):format(k * step))
  end)
end

---@param groups plateau.KmGroup[]
---@param times number[]
---@return plateau.Frame
local function tabulate(groups, times)
  local records = {}
  for _, group in ipairs(groups) do
    for _, time in ipairs(times) do
      records[#records + 1] = options.merge(survival.at(group.curve, time), { group = group.label })
    end
  end
  return frame.from_records({ "group", "time", "at_risk", "survival", "lower", "upper", "se", "hazard" }, records)
end

---@param groups plateau.KmGroup[]
---@param causes string[]
---@param times number[]
---@return plateau.Frame
local function tabulate_incidence(groups, causes, times)
  local records = {}
  for cause, name in ipairs(causes) do
    for _, group in ipairs(groups) do
      for _, time in ipairs(times) do
        local at = survival.at(group.incidence[cause], time)
        records[#records + 1] = options.merge(at, { group = group.label, cause = name, incidence = at.survival })
      end
    end
  end
  return frame.from_records({ "cause", "group", "time", "at_risk", "incidence", "lower", "upper", "se" }, records)
end

---@param seen plateau.Outcome
---@param settings table
---@return string
local function estimator_for(seen, settings)
  local estimator, honoured, name = "kaplan_meier", { "entry", "weight", "subject" }, "the Kaplan-Meier curve"
  if seen.lower then
    estimator, honoured, name = "turnbull", { "lower", "weight" }, "Turnbull's curve"
  elseif seen.background then
    estimator, honoured, name = "pohar_perme", list.concat(honoured, { "background" }), "net survival"
  elseif seen.cause then
    estimator, honoured, name = "aalen_johansen", list.concat(honoured, { "cause" }), "Aalen and Johansen's curve"
  end
  seen:refuse_beyond(honoured, "km: " .. name)
  if settings.rmst and estimator ~= "kaplan_meier" and estimator ~= "aalen_johansen" then
    errors.raise("km: there is no restricted mean for %s; fit a model and use margins", name)
  elseif settings.strata and seen.lower or (settings.strata or settings.trend) and seen.background then
    errors.raise("km: %s has no %s test; fit a model instead", name, settings.strata and "stratified" or "trend")
  elseif (settings.strata or settings.trend) and not settings.by then
    errors.raise("km: option '%s' is for comparing groups; name them with `by`", settings.trend and "trend" or "strata")
  end
  return estimator
end

---With late entry, the first events may fall among so few that they drag the whole curve down.
---@param group plateau.KmGroup
---@return plateau.Warning?
local function thin_start(group)
  local curve, most = survival.columns(group.curve), 0
  for k = #curve.time, 1, -1 do
    local at_risk = curve.at_risk[k]
    most = math.max(most, at_risk)
    if curve.events[k] > THIN * at_risk and at_risk < THIN * most then
      return warnings.new("km.thin_start", { group = group.label, time = curve.time[k] })
    end
  end
end

---@param made plateau.Km
---@param sample plateau.KmSample
---@param scores? number[]
---@return plateau.Warning?
local function add_tests(made, sample, scores)
  local seen, settings = sample.all, { groups = #made.groups, scores = scores }
  if seen.background then
    return warnings.new("km.no_net_test", {})
  elseif seen.lower and seen.weight then
    return warnings.new("km.no_interval_test", {})
  end
  made.logrank = survival.compare(seen, sample.group, settings)
  made.hazard_ratio = made.logrank and made.estimator == "kaplan_meier" and contrasts.hazard_ratio(sample, made.level)
    or nil
  if made.causes and (seen.entry or seen.weight) then
    return warnings.new("km.no_gray_test", {})
  end
  for cause in ipairs(made.causes or {}) do
    made.gray = made.gray or {}
    made.gray[cause] = survival.compare(seen, sample.group, options.merge(settings, { cause = cause }))
  end
end

---@param d plateau.Frame
---@param by string
---@param sample plateau.KmSample
---@return number[]
local function trend_scores(d, by, sample)
  return d:find(by).type == "text" and list.range(#sample.labels) or sample.values
end

---@param observed plateau.Outcomes
---@return string[]
local function cause_names(observed)
  return list.concat({ table.concat(observed.status.events, ", ") }, observed.status.competing)
end

---@param d plateau.Frame with a declared outcome
---@param given? table see `km.options`
---@return plateau.Km
function km.run(d, given)
  frame.check(d, "km")
  local settings = options.check(km.options, given, "km")
  local observed = outcome.of(d, "km")
  local sample = grouping.split(d, observed, settings)
  local made = setmetatable({
    estimator = estimator_for(sample.parts[1], settings),
    by = settings.by,
    strata = sample.strata,
    weighted = observed.weight and true,
    level = settings.level,
    time_name = outcome.time_name(d.outcome),
    time_caption = captions.time(d),
    unit = d.outcome.unit,
    labels = captions.of(d, list.concat({ settings.by }, sample.strata or {})),
    causes = observed.cause and cause_names(observed),
    groups = {},
    notes = list.concat(outcome.exclusions(observed), sample.notes),
  }, Km)
  local longest, doubts = 0, {}
  for g, seen in ipairs(sample.parts) do
    local group = { label = sample.labels[g], follow_up = survival.median_follow_up(seen) }
    group.curve = seen.background and population.net_curve(d, vector.integers(sample.members[g]), settings.level, "km")
      or survival.of(seen, settings.level)
    group.incidence = made.causes
      and list.map(made.causes, function(_, cause)
        return survival.of(seen, settings.level, cause)
      end)
    local times = survival.columns(group.curve).time
    made.groups[g], longest = group, math.max(longest, times[#times])
    doubts[#doubts + 1] = seen.entry and thin_start(group) or nil
    local steady = group.curve.steady < #times and times[group.curve.steady]
    doubts[#doubts + 1] = steady and warnings.new("km.erratic", { group = group.label, time = steady }) or nil
  end
  if #made.groups > 1 then
    doubts[#doubts + 1] = add_tests(made, sample, settings.trend and trend_scores(d, settings.by, sample) or nil)
  end
  made.rmst = settings.rmst and contrasts.restricted_means(sample, made.groups, settings) or nil
  made.times = settings.times or longest > 0 and round_times(longest) or { 0 }
  made.table = tabulate(made.groups, made.times)
  made.incidence = made.causes and tabulate_incidence(made.groups, made.causes, made.times)
  warnings.attach(made, doubts)
  return made
end

return km
