-- The models that `compare` sets side by side, each as a way to fit a training part.

local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local fit = require "plateau.model.fit"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local specs = require "plateau.model.spec"
local stepwise = require "plateau.workflow.stepwise"

---@class plateau.Contender
---@field name string
---@field spec? table with the shared options filled in
---@field screen? plateau.Varlist
---@field custom? fun(training: plateau.Frame): plateau.Fit

local models = {}

---The model without candidates, the methods for real cohorts, and those of Fu et al. (2022).
models.PRESETS = {
  clinical = { name = "Clinical only", candidates = false },
  blend = { name = "Blend", method = "blend" },
  ridge = { name = "Ridge", method = "ridge" },
  forest = { name = "Forest", method = "forest" },
  boost = { name = "Boosting", method = "boost" },
  gmifs = { name = "GMIFS", method = "gmifs" },
  em = { name = "EM lasso", method = "em" },
  cox = { name = "Cox cure", model = "cox", method = "em" },
  cmix = { name = "C-Mix", model = "cmix" },
  scincrm = { name = "SCinCRM", model = "scincrm" },
  noncure_weibull = { name = "Non-cure Weibull", cure = false, method = "gmifs" },
  noncure_cox = { name = "Non-cure Cox", model = "cox", cure = false, method = "em" },
}

---The options that every model inherits unless it gives its own, or `false`.
---@type plateau.Option[]
models.shared = list.concat(
  list.filter(specs.options, function(option)
    return list.positions({ "incidence", "latency", "candidates", "recipe" })[option.name]
  end),
  { { name = "screen", type = "varlist", help = "Clinical variables that stepwise screens in each training part." } }
)

---@param d plateau.Frame
---@param ... plateau.Varlist?
---@return string[]? names nil if there are none
local function joined(d, ...)
  local names = {}
  for k = 1, select("#", ...) do
    list.append(names, effects.spelled(d, (select(k, ...))))
  end
  return names[1] and list.unique(names)
end

---A model with one part takes the forced-in variables of both.
---@param d plateau.Frame
---@param spec table
---@return table
local function fitted_to_parts(d, spec)
  local only = spec.cure == false and "latency"
    or spec.model and not (families.of(spec) or { has_latency = true }).has_latency and "incidence"
  if only then
    local forced = joined(d, spec.incidence, spec.latency)
    spec.incidence, spec.latency = nil, nil
    spec[only] = forced
    if type(spec.candidates) == "table" and #spec.candidates == 0 then
      spec.candidates = spec.candidates[only] or spec.candidates.incidence or spec.candidates.latency
    end
  end
  return spec
end

---@param entry any
---@param name string?
---@param settings table
---@param d plateau.Frame
---@return plateau.Contender
local function contender(entry, name, settings, d)
  if type(entry) == "string" then
    local presets = list.keys(models.PRESETS)
    entry = models.PRESETS[entry]
      or errors.raise("compare: there is no model '%s'; choose among %s", entry, table.concat(presets, ", "))
    if entry.candidates ~= false and not settings.candidates then
      errors.raise("compare: %s needs the option candidates", entry.name)
    end
  end
  if type(entry) == "function" then
    return { name = name, custom = entry }
  elseif type(entry) ~= "table" or result.kind(entry) then
    errors.raise(
      "compare: a model is a name, the options of a fit or a function, not a %s",
      result.kind(entry) or type(entry)
    )
  end
  local spec = options.merge(options.pick(models.shared, settings), { threads = settings.threads }, entry)
  for _, option in ipairs(models.shared) do
    spec[option.name] = spec[option.name] or nil
  end
  local found = { name = name or spec.name, screen = spec.screen }
  spec.name, spec.screen, spec.recipe = nil, nil, spec.candidates and spec.recipe
  found.spec = fitted_to_parts(d, spec)
  specs.check(found.spec, "compare")
  return found
end

---"Model 2 (cox, no cure)".
---@param position integer
---@param entry any
---@return string
local function default_name(position, entry)
  local spec = type(entry) == "table" and entry or {}
  local traits = list.concat(
    { spec.model },
    { spec.method },
    { spec.penalty },
    { spec.cure == false and "no cure" or nil }
  )
  return "Model " .. position .. (traits[1] and (" (%s)"):format(table.concat(traits, ", ")) or "")
end

---@param settings table
---@param d plateau.Frame
---@return plateau.Contender[] contenders
function models.list(settings, d)
  local given, found = settings.models or { "gmifs", "em", "blend" }, {}
  if type(given) == "string" then
    given = list.words((given:gsub(",", " ")))
  end
  local keys = list.range(#given)
  local named = {}
  for key in pairs(given) do
    named[#named + 1] = type(key) == "string" and key or nil
  end
  table.sort(named)
  for _, key in ipairs(list.append(keys, named)) do
    local one = contender(given[key], type(key) == "string" and key or nil, settings, d)
    one.name = tostring(one.name or default_name(key, given[key]))
    found[#found + 1] = one
  end
  local names = list.pluck(found, "name")
  if #found == 0 or #list.unique(names) < #names then
    errors.raise "compare: give at least one model, and a different name to each"
  end
  local has_clinical = #list.filter(found, function(one)
    return one.spec and not one.spec.candidates
  end) > 0
  if settings.clinical and not has_clinical then
    -- Without shared variables, the clinical model takes those that the first model forces in.
    local first = found[1].spec or {}
    local own = { incidence = first.incidence, latency = first.latency, screen = found[1].screen }
    local shared = settings.incidence or settings.latency or settings.screen
    table.insert(found, 1, contender(options.merge(models.PRESETS.clinical, shared and {} or own), nil, settings, d))
  end
  return found
end

---The specification with everything that the model might use, which settles the rows that it can use.
---@param one plateau.Contender
---@param d plateau.Frame
---@return table
function models.widest(one, d)
  local spec = options.merge(one.spec or {})
  spec.latency = joined(d, spec.latency, one.screen)
  return fitted_to_parts(d, spec)
end

---@param one plateau.Contender
---@param training plateau.Frame
---@param seed integer
---@return plateau.Fit
function models.fit(one, training, seed)
  if one.custom then
    local model = one.custom(training)
    if result.kind(model) ~= "fit" then
      errors.raise "the function must return the result of plateau.fit"
    end
    return model
  end
  local spec = options.merge({ seed = seed }, one.spec)
  if one.screen then
    local locked = { incidence = spec.incidence, latency = spec.latency, cure = spec.cure, threads = spec.threads }
    local kept = stepwise.run(training, options.merge(locked, { terms = one.screen }))
    spec.incidence, spec.latency = joined(training, kept.incidence), joined(training, kept.latency)
  end
  return fit.run(training, fitted_to_parts(training, spec))
end

return models
