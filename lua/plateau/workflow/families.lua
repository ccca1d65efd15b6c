-- plateau.families: the same terms under every latency law and kind of cure, to show what rests on that choice.

local captions = require "plateau.data.captions"
local column = require "plateau.data.column"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local designs = require "plateau.model.design"
local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local fit = require "plateau.model.fit"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local models = require "plateau.model.families"
local options = require "plateau.base.options"
local predict = require "plateau.model.predict"
local result = require "plateau.base.result"
local specs = require "plateau.model.spec"
local spells = require "plateau.model.design.spells"
local survival = require "plateau.model.survival"
local terms = require "plateau.data.terms"
local text = require "plateau.base.text"
local vector = require "plateau.data.vector"
local warnings = require "plateau.base.warnings"

---@class plateau.Mean
---@field value number
---@field lower? number
---@field upper? number

---@class plateau.Contender
---@field model string
---@field cure string
---@field fit plateau.Fit
---@field aic number
---@field design_effect? number with sampling weights or recurrences, the mean over its parameters
---@field plausible boolean its AIC is near the best
---@field levels_off? boolean its latency has a plateau of its own
---@field cured? plateau.Mean over the patients
---@field survival plateau.Mean[] at each of the times
---@field curve number[] at each of the grid's

---@class plateau.Families: plateau.Warned
---@field rows plateau.Contender[] the lowest AIC first
---@field best plateau.Fit
---@field table plateau.Frame
---@field times number[]
---@field grid number[]
---@field observed? plateau.SurvivalCurve
---@field time_title string
---@field level number
---@field margin number
local Families = result.class "families"

local families = {}

local LAWS = models.named(function(family)
  return not family.step_baseline and not family.preset
end)
local CURES = { "mixture", "promotion", "nonmixture", "none" }
-- A model within this of the lowest AIC has at least a twentieth of the best one's support.
local PLAUSIBLE = 6
local CURVE_POINTS, MOST_DRAWN = 100, 2000

---@type plateau.Option[]
families.options = {
  specs.option "incidence",
  specs.option "latency",
  { name = "models", type = "varlist", help = "The latency laws; all the parametric ones by default." },
  { name = "cures", type = "varlist", help = "The kinds of cure; by default mixture, promotion and none." },
  {
    name = "times",
    type = "numbers",
    above = 0,
    below = math.huge,
    help = "When to compare survival; by default near the end of follow-up, and at three times that.",
  },
  specs.option "knots",
  covariance.level,
  options.threads,
}

---@param given string|string[]|nil
---@param choices string[]
---@param name string
---@return string[]?
local function chosen(given, choices, name)
  local words = type(given) == "string" and list.words(given) or given --[[@as string[]? ]]
  if words and (not words[1] or list.without(words, choices)[1]) then
    errors.raise("families: option '%s' takes some of %s", name, table.concat(choices, ", "))
  end
  return words and list.unique(words)
end

---A prediction's mean over the patients, with limits on the scale of log odds.
---@param job plateau.PredictionJob
---@param quantity string
---@param time? number
---@return plateau.Mean
local function mean_of(job, quantity, time)
  local found = core.predict(options.merge(job, { quantity = quantity, time = time, mean_only = true }))
  local value, se = found.mean, core.standard_errors(job.uncertainty, { found.mean_gradient })[1]
  if not (value > 0 and value < 1 and se < math.huge) then
    return { value = value }
  end
  local odds, factor = value / (1 - value), math.exp(job.z * se / (value * (1 - value)))
  return { value = value, lower = 1 - 1 / (1 + odds / factor), upper = 1 - 1 / (1 + odds * factor) }
end

---@param found plateau.Families
---@param model plateau.Fit
---@param patients plateau.Frame
---@param drawn plateau.Frame some of them
---@return plateau.Contender
local function contender(found, model, patients, drawn)
  local family = models.of(model)
  local job = predict.job(model, predict.of_frame(model, patients), found.level)
  job.weight = predict.weights(patients)
  return {
    model = model.model,
    cure = model.spec.cure == true and "mixture" or model.spec.cure or "none",
    fit = model,
    levels_off = family.levels_off and family.levels_off(model.baseline),
    aic = inference.information(model),
    cured = model.cure and mean_of(job, "cured") or nil,
    survival = list.map(found.times, function(time)
      return mean_of(job, "survival", time)
    end),
    curve = predict.mean_survival(model, drawn, found.grid),
  }
end

---Lumley and Scott's AIC for weighted or dependent rows: each parameter costs its design effect.
---@param row plateau.Contender
---@param d plateau.Frame
---@param spec table
---@param weights? plateau.Vector of the rows used
local function adjust(row, d, spec, weights)
  local name, mean_weight = d.outcome.weight, weights and core.aggregate(weights, nil, "mean")[1] or 1
  -- The same model without the sandwich, on weights that count patients.
  local counted = name and vector.of({ "divide", terms.numbers(d, name), mean_weight }, d.size)
  local plain =
    fit.run(counted and d:with({ name }, { column.numbers(counted) }) or d, options.merge(spec, { robust = false }))
  local cost = mean_weight * covariance.design_effects(plain.inference.covariance, row.fit.inference.covariance)
  -- No design effect is below the least weight, though a sandwich over a handful of rows can be.
  cost = math.max(cost, row.fit.parameters * (weights and core.aggregate(weights, nil, "min")[1] or 1))
  row.aic, row.design_effect = 2 * (cost - row.fit.loglik), cost / row.fit.parameters
end

---@param found plateau.Families
---@return plateau.Frame
local function table_of(found)
  local names = { "model", "cure", "parameters", "loglik", "aic" }
  local records = list.map(found.rows, function(row)
    local record = options.merge(row, { parameters = row.fit.parameters, loglik = row.fit.loglik })
    local function add(name, mean)
      record[name], record[name .. "_lower"], record[name .. "_upper"] = mean.value, mean.lower, mean.upper
      list.append(names, { name, name .. "_lower", name .. "_upper" })
    end
    add("cured", row.cured or {})
    for k, time in ipairs(found.times) do
      add(("survival_%.14g"):format(time), row.survival[k])
    end
    return record
  end)
  return frame.from_records(list.unique(names), records)
end

---@param design plateau.Design
---@return number[]
local function usual_times(design)
  local longest = core.aggregate(design.problem.outcome.time, nil, "max")[1]
  local unit = 10 ^ math.floor(math.log(longest, 10)) / 2
  local near = assert(tonumber(("%.3g"):format(longest // unit * unit)))
  return { near, assert(tonumber(("%.3g"):format(3 * near))) }
end

---@param d plateau.Frame
---@param settings table
---@param law string
---@param cure string
---@return table
local function spec_of(d, settings, law, cure)
  local spec = { model = law, cure = cure, incidence = settings.incidence, latency = settings.latency }
  if cure == "none" then
    local both = list.concat(effects.expand(d, spec.latency), effects.expand(d, spec.incidence))
    spec = { model = law, cure = false, latency = list.map(both, effects.spell) }
  end
  return options.merge(spec, options.pick(models.of(spec).options or {}, settings), { threads = settings.threads })
end

---@param d plateau.Frame with a declared outcome
---@param given? table see `families.options`
---@return plateau.Families
function families.run(d, given)
  frame.check(d, "families")
  local settings = options.check(families.options, given, "families")
  local laws = chosen(settings.models, LAWS, "models") or LAWS
  local cures = chosen(settings.cures, CURES, "cures") or list.without(CURES, { "nonmixture" })
  local design = designs.build(d, specs.check(spec_of(d, settings, laws[1], cures[1]), "families"), "families")
  local seen = design.problem.outcome
  seen:refuse_beyond({ "entry", "lower", "cause", "weight", "background", "subject", "history" }, "families")
  local times = list.unique(settings.times or usual_times(design))
  local found = setmetatable({ rows = {}, times = times, level = settings.level, margin = PLAUSIBLE }, Families)
  found.grid = list.map(list.range(CURVE_POINTS + 1), function(k)
    return math.max(table.unpack(times)) * ((k - 1) / CURVE_POINTS) ^ 2
  end)
  local rows, firsts = design.rows, spells.weights(seen, design.first)
  local patients = d:take(list.filter(rows, function(_, place)
    return not firsts or firsts[place] > 0
  end))
  local drawn = patients:take(list.map(list.range(math.min(patients.size, MOST_DRAWN)), function(k)
    return 1 + (k - 1) * math.max(patients.size, MOST_DRAWN) // MOST_DRAWN
  end))

  local failed = {}
  for _, law in ipairs(laws) do
    for _, cure in ipairs(cures) do
      local fitted, row = errors.attempt(function()
        local spec = spec_of(d, settings, law, cure)
        local made = contender(found, fit.run(d, spec), patients, drawn)
        if made.fit.inference.robust then
          adjust(made, d, spec, seen.weight)
        end
        return made
      end)
      found.rows[#found.rows + 1] = fitted and row or nil
      failed[#failed + 1] = not fitted and { name = ("%s (%s)"):format(law, cure), reason = tostring(row) } or nil
    end
  end
  if not found.rows[1] then
    errors.raise("families: no model could be fitted; %s", text.plain(failed[1].reason))
  end
  local place = list.positions(found.rows)
  table.sort(found.rows, function(a, b)
    return a.aic < b.aic or a.aic == b.aic and place[a] < place[b]
  end)
  for _, row in ipairs(found.rows) do
    -- In units of the best model's design effect, differences read as they do without weights.
    row.aic = row.aic / (found.rows[1].design_effect or 1)
    row.plausible = row.aic <= found.rows[1].aic + PLAUSIBLE
  end
  found.best, found.table, found.time_title = found.rows[1].fit, table_of(found), captions.time(d)
  seen.cause = nil -- the models are of survival if nothing competed
  found.observed = not seen.background and survival.of(seen) or nil
  local unfitted = failed[1]
    and warnings.new("fit.unfitted", { names = list.pluck(failed, "name"), reason = failed[1].reason })
  return warnings.attach(found, found.best.warning_records, { unfitted })
end

return families
