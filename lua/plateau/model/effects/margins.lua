-- fit:margins: what the model expects if all the patients had one value of a variable, and the differences.

local captions = require "plateau.data.captions"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local estimates = require "plateau.model.effects.estimates"
local families = require "plateau.model.families"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local means = require "plateau.model.effects.means"
local options = require "plateau.base.options"
local population = require "plateau.model.effects.population"
local predict = require "plateau.model.predict"
local resampling = require "plateau.model.effects.resampling"
local result = require "plateau.base.result"
local warnings = require "plateau.base.warnings"

---A level's mean, or its difference from the base, which alone has `p` and a ratio.
---@class plateau.Margin: plateau.QuantitySummary
---@field name string
---@field level integer which of them
---@field is_difference boolean
---@field where table<string, string> the labels of the variables in `over` and `at`
---@field time? number
---@field beyond? boolean the time is past the end of follow-up
---@field ratio? number
---@field ratio_lower? number
---@field ratio_upper? number

---@class plateau.Margins: plateau.Warned
---@field table plateau.Frame
---@field rows plateau.Margin[]
---@field quantity string
---@field by? string
---@field over? string
---@field at string[]
---@field times number[]
---@field is_curve boolean the times were not chosen, and span the follow-up
---@field n integer patients
---@field level number
---@field relative boolean survival is relative to the general population's
---@field bootstrap? integer samples, if the errors come from them
---@field imputations? integer
---@field labels plateau.Labels
---@field time_name string
---@field unit? string
local Margins = result.class "margins"

local margins = {}

---@type plateau.Option[]
margins.options = {
  { name = "by", type = "variable", help = "Give all patients each level of this in turn, and compare with the base." },
  {
    name = "quantity",
    type = "string",
    choices = { "cured", "survival", "rmst", "incidence" },
    help = "The chance of cure (the default), survival, restricted mean survival or cumulative incidence.",
  },
  {
    name = "time",
    type = "numbers",
    above = 0,
    below = math.huge,
    help = "When, or for the restricted mean up to when; by default a curve over the follow-up.",
  },
  { name = "at", type = "table", help = "Values to give all patients, such as { age = { 50, 60, 70 } }." },
  { name = "over", type = "variable", help = "Average within each group of this variable." },
  covariance.level,
  {
    name = "bootstrap",
    type = "integer",
    default = 200,
    min = 20,
    max = 100000,
    help = "Samples for the errors of a cumulative incidence, or of a Cox model's survival.",
  },
  options.seed,
}

local CURVE_POINTS, MOST_ROWS, RESAMPLED_STEPS = 80, 5000, 32
local AT = { name = "at", type = "values", help = "" }

---@param model plateau.Fit
---@param settings table
---@return string
local function quantity_of(model, settings)
  local of_cause = families.of(model).subdistribution
  local quantity = settings.quantity
    or of_cause and "incidence"
    or model.cure and not settings.time and "cured"
    or "survival"
  if quantity == "cured" and not model.cure then
    errors.raise "margins: this model has no cure; ask for survival or rmst"
  elseif quantity == "cured" and settings.time then
    errors.raise "margins: the chance of cure takes no time; ask for survival or rmst"
  elseif of_cause and quantity ~= "incidence" then
    errors.raise "margins: Fine and Gray's model gives only the cumulative incidence"
  elseif quantity == "incidence" and not (of_cause or model.competing) then
    errors.raise "margins: a cumulative incidence needs a model with competing events; ask for survival"
  end
  return quantity
end

---Round times over the follow-up, of which every tenth is rounder.
---@param longest number
---@return number[]
local function curve_times(longest)
  local step = 10 ^ math.ceil(math.log(longest / CURVE_POINTS, 10))
  for _, share in ipairs { 0.2, 0.5 } do
    if longest / (share * step) <= CURVE_POINTS then
      step = share * step
      break
    end
  end
  return list.map(list.range(math.floor(longest / step)), function(k)
    return tonumber(("%.12g"):format(k * step))
  end)
end

---@class plateau.Scenario
---@field set table<string, plateau.Level>
---@field group? plateau.Level of `over`
---@field where table<string, string>

---Every combination of the groups and the chosen values, with the levels of `by` innermost.
---@param first plateau.Population
---@param settings table
---@return plateau.Scenario[]
---@return string[] names of the levels
local function scenarios_of(first, settings)
  local all, at, names = { { set = {}, where = {} } }, settings.at or {}, { "All" }
  local function cross(name, levels, field)
    if #all * #levels > MOST_ROWS or #levels == 0 then
      errors.raise("margins: give each variable of 'at' some values, with at most %d combinations", MOST_ROWS)
    end
    local crossed = {}
    for _, earlier in ipairs(all) do
      for _, level in ipairs(levels) do
        crossed[#crossed + 1] = {
          set = options.merge(earlier.set, { [name] = field ~= "over" and level or nil }),
          where = options.merge(earlier.where, { [name] = field ~= "by" and level.label or nil }),
          group = field == "over" and level or earlier.group,
        }
      end
    end
    all = crossed
  end
  local function levels_of(name)
    local chosen = at[name] and options.check({ AT }, { at = at[name] }, "margins").at
    return population.levels(first, name, chosen, "margins")
  end
  if settings.over then
    cross(settings.over, population.values(first, settings.over, "margins"), "over")
  end
  for _, name in ipairs(list.without(list.keys(at), { settings.by })) do
    cross(name, levels_of(name), "at")
  end
  if settings.by then
    names = list.pluck(levels_of(settings.by), "label")
    cross(settings.by, levels_of(settings.by), "by")
  end
  return all, names
end

---Each scenario's values at each time, one after another.
---@param group plateau.Population
---@param scenarios plateau.Scenario[]
---@param request plateau.MeanRequest
---@param settings table
---@return plateau.Value[]
local function values_of(group, scenarios, request, settings)
  local model, cured, values, sound = group.model, request.quantity == "cured", {}, {}
  for _, scenario in ipairs(scenarios) do
    local some = scenario.group and population.within(group, settings.over, scenario.group) or group
    local patients = population.set(some.patients, scenario.set)
    local found, open = population.predictors(group, patients)
    open = open or cured and model.inference.boundary and "no cure" or nil
    local own = open and list.map(request.times, function()
      return estimates.open(open)
    end) or means.of(model, patients, found, some.weight, request)
    list.append(values, own)
    sound[#sound + 1] = not open and { patients = patients, weight = some.weight, values = own } or nil
  end
  if sound[1] and not means.has_gradient(model, request.quantity) then
    local rough = options.merge(request, { steps = RESAMPLED_STEPS })
    resampling.add_errors(group, list.concat(table.unpack(list.pluck(sound, "values"))), function(refitted)
      local numbers = {}
      for _, one in ipairs(sound) do
        local found = predict.of_frame(refitted, one.patients)
        list.append(numbers, list.pluck(means.of(refitted, one.patients, found, one.weight, rough), "value"))
      end
      return numbers
    end, settings)
  end
  return values
end

---A chance has its interval on the scale of log odds, which keeps it in range.
---@param quantity plateau.Quantity
---@param is_chance boolean
---@param level number
---@return table
local function level_record(quantity, is_chance, level)
  local record = estimates.summarize(quantity, level)
  local odds = is_chance and estimates.add_ratio({}, estimates.on_scale(quantity, "logit"), level) or {}
  if odds.ratio then
    record.lower, record.upper = 1 / (1 + 1 / odds.ratio_lower), 1 / (1 + 1 / odds.ratio_upper)
  end
  record.p = nil
  return record
end

---@param quantities plateau.Quantity[] of the levels
---@param names string[]
---@param made plateau.Margins
---@return plateau.Margin[]
local function compare(quantities, names, made)
  local rows = list.map(names, function(name, k)
    local record = level_record(quantities[k], made.quantity ~= "rmst", made.level)
    return options.merge(record, { name = name, level = k, is_difference = false })
  end)
  for k = 2, #names do
    local record = estimates.summarize(estimates.difference(quantities[k], quantities[1]), made.level) --[[@as table]]
    local log_ratio =
      estimates.difference(estimates.on_scale(quantities[k], "log"), estimates.on_scale(quantities[1], "log"))
    record.name, record.level, record.is_difference = names[k] .. " - " .. names[1], k, true
    rows[#rows + 1] = estimates.add_ratio(record, log_ratio, made.level)
  end
  return rows
end

---@param made plateau.Margins
---@return plateau.Frame
local function table_of(made)
  local names = { "name" }
  local records = list.map(made.rows, function(row)
    return options.merge(row, { status = row.beyond and row.estimate and "extrapolated" or row.status })
  end)
  for k, variable in ipairs(list.concat({ made.over }, made.at)) do
    names[k + 1] = (k == 1 and made.over and "over_" or "at_") .. variable
    local is_number = #list.filter(records, function(record)
      return not tonumber(record.where[variable])
    end) == 0
    for _, record in ipairs(records) do
      record[names[k + 1]] = is_number and tonumber(record.where[variable]) or record.where[variable]
    end
  end
  names[#names + 1] = made.quantity ~= "cured" and "time" or nil
  list.append(names, list.words "estimate se lower upper p ratio ratio_lower ratio_upper status")
  return frame.from_records(names, records)
end

---@param model plateau.Fit
---@param made plateau.Margins
---@return plateau.Warning[]
local function cautions(model, made)
  local found, beyond = {}, {}
  for _, row in ipairs(made.rows) do
    beyond[#beyond + 1] = row.beyond and ("%g"):format(row.time) or nil
    found[#found + 1] = not (row.estimate or row.beyond) and warnings.new("effects.open", { reason = row.status })
      or nil
  end
  found[#found + 1] = beyond[1]
    and warnings.new(
      families.of(model).step_baseline and "effects.unknown_time" or "effects.extrapolated",
      { times = list.unique(beyond), longest = model.longest_time }
    )
  found[#found + 1] = model.patients and made.quantity ~= "cured" and warnings.new "effects.held" or nil
  found[#found + 1] = model.competing and made.quantity ~= "incidence" and warnings.new "effects.competing" or nil
  found[#found + 1] = made.n ~= (model.patients or model.n)
      and warnings.new("effects.other_patients", { n = made.n, fitted = model.patients or model.n })
    or nil
  return found
end

---@param model plateau.Fit
---@param d plateau.Frame the patients to average over
---@param given? table see `margins.options`
---@return plateau.Margins
function margins.run(model, d, given)
  local settings = options.check(margins.options, given, "margins")
  frame.check(d, "margins")
  settings.by, settings.over = population.bare(d, settings.by), population.bare(d, settings.over)
  local groups = population.of(model, d, settings.over, "margins")
  if settings.over and (settings.over == settings.by or (settings.at or {})[settings.over]) then
    errors.raise("margins: '%s' cannot both form the groups and be set", settings.over)
  elseif settings.at and settings.at[1] then
    errors.raise "margins: option 'at' gives values by variable, such as { age = { 50, 60, 70 } }"
  end
  local quantity, longest = quantity_of(model, settings), model.longest_time
  local times = quantity == "cured" and { 0 }
    or settings.time and list.keys(list.positions(settings.time))
    or curve_times(longest or errors.raise "margins: this saved model does not know its follow-up; give a time")
  local scenarios, names = scenarios_of(groups[1], settings)
  if #times == 0 or #scenarios * #times > MOST_ROWS then
    errors.raise("margins: that asks for %d means; ask for 1 to %d", #scenarios * #times, MOST_ROWS)
  end
  local made = {
    quantity = quantity,
    by = settings.by,
    over = settings.over,
    at = list.without(list.keys(settings.at or {}), { settings.by }),
    times = times,
    is_curve = quantity ~= "cured" and not settings.time,
    n = groups[1].patients.size,
    level = settings.level,
    relative = model.outcome.background ~= nil,
    imputations = model.inference.imputations,
    labels = captions.of(d, groups[1].patients.order),
    time_name = d.outcome and captions.time(d) or "Time",
    unit = model.outcome.unit,
    rows = {},
  }
  -- The imputations share the samples out, since their variances are averaged.
  settings.bootstrap = math.max(20, settings.bootstrap // #groups)
  made.bootstrap = not means.has_gradient(model, quantity) and settings.bootstrap * #groups or nil
  local values = list.map(groups, function(group, m)
    local own = options.merge(settings, { seed = settings.seed + m - 1 })
    return values_of(group, scenarios, { quantity = quantity, times = times }, own)
  end)
  for first = 1, #scenarios, #names do
    for t, time in ipairs(times) do
      local beyond = longest and time > longest or nil
      local unknown = beyond and families.of(model).step_baseline and { estimates.open "beyond follow-up" }
      local quantities = list.map(names, function(_, k)
        return unknown or list.pluck(values, (first + k - 2) * #times + t)
      end)
      for _, row in ipairs(compare(quantities, names, made)) do
        row.where, row.time, row.beyond = scenarios[first].where, quantity ~= "cured" and time or nil, beyond
        table.insert(made.rows, row)
      end
    end
  end
  made.table = table_of(made)
  return warnings.attach(setmetatable(made, Margins), cautions(model, made))
end

return margins
