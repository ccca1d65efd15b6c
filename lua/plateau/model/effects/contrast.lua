-- fit:contrast: a variable's odds and hazard ratios against its base, however many terms it enters.

local captions = require "plateau.data.captions"
local coefficients = require "plateau.model.effects.coefficients"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local estimates = require "plateau.model.effects.estimates"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local population = require "plateau.model.effects.population"
local result = require "plateau.base.result"
local terms = require "plateau.data.terms"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

---The mean difference in a part's predictor, and the ratio that it stands for.
---@class plateau.ContrastRow: plateau.QuantitySummary
---@field part plateau.Part
---@field name string
---@field level string
---@field group? string
---@field ratio? number
---@field ratio_lower? number
---@field ratio_upper? number

---@class plateau.Contrast: plateau.Warned
---@field table plateau.Frame
---@field rows plateau.ContrastRow[]
---@field by string
---@field over? string
---@field parts plateau.Part[] those that have the variable
---@field ratio_kinds table<plateau.Part, string>
---@field tests table<plateau.Part|"both", plateau.Wald> that all the contrasts are zero
---@field interaction? table<plateau.Part|"both", plateau.Wald> that they are the same in every group
---@field level number
---@field labels plateau.Labels
local Contrast = result.class "contrast"

local contrast = {}

---@type plateau.Option[]
contrast.options = {
  { name = "by", type = "variable", required = true, help = "The variable whose levels are compared with its base." },
  { name = "values", type = "values", help = "The values to compare, the base first; by default all its levels." },
  { name = "over", type = "variable", help = "Compare within each group of this, and test whether the groups differ." },
  covariance.level,
}

---The mean of a part's predictor, short of its intercept, with the variable set.
---@param everyone plateau.Population
---@param some plateau.Population
---@param set table<string, plateau.Level>
---@param part plateau.Part
---@return plateau.Value
local function mean_predictor(everyone, some, set, part)
  local model = everyone.model
  local found, open = population.predictors(everyone, population.set(some.patients, set), { part })
  local mean = { value = 0, gradient = {}, known = model.inference, open = open }
  for j, term in ipairs(model.terms[part]) do
    local position = not open and term.sd > 0 and covariance.position(model.inference, { part = part, column = j })
    if position then
      local centred = population.mean(found.columns[part][j], some.weight) - term.mean
      mean.value, mean.gradient[position] = mean.value + fitted.slope(term) * centred, centred / term.sd
    end
  end
  return mean
end

---@alias plateau.Differences plateau.Quantity[][] by group, then by level beyond the base

---@param members plateau.Population[]
---@param settings table
---@param levels plateau.Level[]
---@param groups plateau.Level[]|{ [1]: false }
---@param part plateau.Part
---@return plateau.Differences
local function differences_of(members, settings, levels, groups, part)
  return list.map(groups, function(group)
    local predictors = list.map(levels, function(level)
      return list.map(members, function(everyone)
        local some = group and population.within(everyone, settings.over, group) or everyone
        return mean_predictor(everyone, some, { [settings.by] = level }, part)
      end)
    end)
    return list.map(list.range(#predictors - 1), function(k)
      return estimates.difference(predictors[k + 1], predictors[1])
    end)
  end)
end

---Each level's difference between the groups, from the first that has an estimate.
---@param differences plateau.Differences
---@return plateau.Quantity[]
local function between_groups(differences)
  local all = {}
  for k in ipairs(differences[1]) do
    local known = list.filter(list.pluck(differences, k), function(quantity)
      return not estimates.why_open(quantity)
    end)
    for g = 2, #known do
      all[#all + 1] = estimates.difference(known[g], known[1])
    end
  end
  return all
end

---@param by_part table<plateau.Part, plateau.Quantity[]>
---@return table<string, plateau.Wald>
local function tests_of(by_part)
  local tests = {}
  for part, quantities in pairs(by_part) do
    tests[part] = estimates.wald(quantities)
  end
  tests.both = tests.incidence and tests.latency and estimates.wald(list.concat(by_part.incidence, by_part.latency))
  return tests
end

---@param model plateau.Fit
---@param d plateau.Frame the patients, over whom a ratio that differs between them is averaged on the log scale
---@param given table see `contrast.options`
---@return plateau.Contrast
function contrast.run(model, d, given)
  local settings = options.check(contrast.options, given, "contrast")
  frame.check(d, "contrast")
  settings.by, settings.over = population.bare(d, settings.by), population.bare(d, settings.over)
  local members = population.of(model, d, settings.over, "contrast")
  local levels = population.levels(members[1], settings.by, settings.values, "contrast")
  local parts = list.filter(PARTS, function(part)
    return list.positions(terms.variables(model.terms[part]))[settings.by]
  end)
  if #levels < 2 or #parts == 0 or settings.over == settings.by then
    errors.raise("contrast: '%s' must be a term with two values to compare, and not form the groups", settings.by)
  end
  local groups = settings.over and population.values(members[1], settings.over, "contrast") or { false }
  local made = { by = settings.by, over = settings.over, level = settings.level, parts = parts }
  local rows, all, between, cautions = {}, {}, {}, {}
  made.ratio_kinds, made.labels = {}, captions.of(d, { settings.by, settings.over })
  for _, part in ipairs(parts) do
    local differences = differences_of(members, settings, levels, groups, part)
    made.ratio_kinds[part] = coefficients.ratio_kind(model, part)
    all[part], between[part] = list.concat(table.unpack(differences)), between_groups(differences)
    for g, group in ipairs(groups) do
      for k, quantity in ipairs(differences[g]) do
        local row = estimates.summarize(quantity, settings.level) --[[@as plateau.ContrastRow]]
        row.part, row.level, row.group = part, levels[k + 1].label, group and group.label or nil
        row.name = row.level .. " vs " .. levels[1].label
        local log_ratio = list.map(quantity, function(own, m)
          return coefficients.log_ratio(members[m].model, part, own)
        end)
        rows[#rows + 1] = estimates.add_ratio(row, log_ratio, settings.level)
        cautions[#cautions + 1] = not row.estimate and warnings.new("effects.open", { reason = row.status }) or nil
      end
    end
  end
  made.rows, made.tests, made.interaction = rows, tests_of(all), settings.over and tests_of(between)
  local names = list.words "estimate se lower upper p ratio ratio_lower ratio_upper status"
  made.table = frame.from_records(list.concat({ "part", "name", settings.over and "group" }, names), rows)
  return warnings.attach(setmetatable(made, Contrast), cautions)
end

return contrast
