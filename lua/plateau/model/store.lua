-- fit:save and plateau.load. A saved model is JSON: loading it runs no code, and checks all that prediction uses.

local baseline = require "plateau.model.baseline"
local competing = require "plateau.model.competing"
local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local files = require "plateau.io.files"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local options = require "plateau.base.options"
local overlap = require "plateau.model.evaluation.overlap"
local shape = require "plateau.io.shape"
local terms = require "plateau.data.terms"
local version = require "plateau.base.version"

local PARTS = require "plateau.model.parts"

local store = {}

---@type plateau.Option[]
store.options = { files.replace }

local FORMAT, VERSION = "plateau model", 2
-- Version 1 gave a parameter that was not identified a variance above this.
local FLAT_VARIANCE = 1e4

local array, optional, record = shape.array, shape.optional, shape.record
local finite, texts = shape.finite, shape.array(shape.text)
local positive = shape.at_least(0x1p-1074)

---@param values number[]
---@return boolean
local function is_sorted(values)
  for k = 2, #values do
    if values[k] < values[k - 1] then
      return false
    end
  end
  return true
end

local FACTOR = record({
  name = shape.text,
  variable = shape.text,
  level = optional(shape.text),
  levels = optional(texts),
  knots = optional(array(finite)),
  piece = optional(shape.count),
}, function(term)
  local knots = term.knots or {}
  return (term.levels and list.positions(term.levels)[term.level] or not term.levels and not term.level)
    and is_sorted(knots)
    and (not term.piece or term.piece >= 1 and term.piece <= #list.unique(knots) - 2 and #knots == #list.unique(knots))
end)

local FITTED = record({
  factors = optional(array(FACTOR)),
  effect = optional(shape.text),
  empty = optional(array(texts)),
  forced = shape.boolean,
  coefficient = finite,
  mean = finite,
  sd = shape.at_least(0),
}, function(term)
  for _, cell in ipairs(term.factors and term.empty or {}) do
    for k, factor in ipairs(terms.crossed(term)) do
      if not list.positions(factor.levels)[cell[k] or false] then
        return false
      end
    end
  end
  return not term.factors or #term.factors > 1 and #terms.simple(term.factors) == #term.factors
end)

---@type plateau.Shape
local function TERM(term)
  return FACTOR(term) or FITTED(term)
end

---A stage of a recipe with these fields and no other stage's. Most hold one entry for each variable.
---@param fields table<string, plateau.Shape>
---@param consistent? fun(stage: table): any
---@return plateau.Shape
local function stage_with(fields, consistent)
  return record(options.merge(fields, { names = texts }), function(stage)
    for _, field in ipairs { "fills", "quantiles", "probes", "library" } do
      if stage[field] ~= nil and (not fields[field] or field ~= "library" and #stage[field] ~= #stage.names) then
        return false
      end
    end
    return not consistent or consistent(stage)
  end)
end

local STAGE = shape.by("step", {
  log2 = stage_with { offset = shape.at_least(0) },
  log_cpm = stage_with { library = texts },
  impute = stage_with { fills = array(finite) },
  collapse = stage_with { probes = array(texts) },
  rank_normal = stage_with({ shares = array(positive), quantiles = array(array(finite)) }, function(stage)
    local faulty = list.filter(stage.quantiles, function(quantiles)
      return #quantiles ~= #stage.shares or not is_sorted(quantiles)
    end)
    return #faulty == 0 and is_sorted(stage.shares) and (stage.shares[#stage.shares] or 1) < 1
  end),
})

local PARAMETER = record({
  part = optional(shape.one_of(list.concat(PARTS, { "shape" }))),
  column = optional(shape.count),
  name = optional(shape.text),
}, function(parameter)
  return parameter.name or parameter.part and parameter.column
end)

local INFERENCE = record({
  parameters = array(PARAMETER),
  covariance = array(array(shape.number)),
  flat = optional(array(array(shape.number))),
  between = optional(array(array(shape.number))),
  imputations = optional(shape.count),
  degrees = optional(array(shape.number)),
  profile = optional(array(record { lower = shape.number, upper = shape.number, chi2 = shape.number })),
}, function(inference)
  local size, flat = #inference.parameters, inference.flat or {}
  local uneven = list.filter(list.concat(inference.covariance, flat, inference.between or {}), function(row)
    return #row ~= size
  end)
  return #inference.covariance == size
    and #flat <= size
    and #uneven == 0
    and (not inference.between or #inference.between == size and (inference.imputations or 0) > 1)
    and #(inference.profile or inference.degrees or inference.parameters) == size
end)

local MODEL = record({
  model = shape.one_of(families.NAMES),
  method = shape.text,
  cure = shape.boolean,
  spec = record { knots = optional(array(positive)) },
  outcome = record({ scale = optional(positive) }, function(outcome)
    return type(outcome.time or outcome.right) == "string"
  end),
  n = shape.count,
  events = shape.count,
  mean_time = optional(positive),
  longest_time = optional(positive),
  sample = optional(overlap.SHAPE),
  imputed = optional(record { cells = shape.count }),
  filled = optional(array(record { variable = shape.text, count = shape.count })),
  loglik = shape.number,
  terms = record { incidence = array(TERM), latency = array(TERM), shape = optional(array(TERM)) },
  intercept = optional(shape.number),
  baseline = record {},
  competing = optional(record { terms = array(TERM), baseline = record {}, events = shape.count }),
  cutoff = optional(positive),
  recipe = optional(record { stages = array(STAGE) }),
  inference = optional(INFERENCE),
  warnings = texts,
  warning_records = optional(array(record { code = shape.text })),
}, function(model)
  return model.cure == (model.intercept ~= nil)
    and model.intercept == model.intercept
    and model.spec.model == model.model
    and not model.spec.shape == not model.terms.shape
    and not model.spec.cure == not model.cure
end)

local FIELDS = record {
  model = MODEL,
  tuning = optional(array(record { name = shape.text, values = array(shape.number) })),
}

---@param spec table
---@param numbers plateau.Baseline
---@return boolean
local function is_sound(spec, numbers)
  local read, sound = errors.attempt(function()
    local job = baseline.job(spec, numbers, baseline.AT_MEANS)
    return core.baseline_is_sound(job.model, job.baseline)
  end)
  return read and sound and is_sorted(numbers.times or {}) and is_sorted(numbers.hazard or {})
end

---@type plateau.Shape
local function SAVED(saved)
  local fault = FIELDS(saved)
  if fault then
    return fault
  end
  local model = saved.model
  local known, method = errors.attempt(methods.of, model.spec)
  fault = known and method.stored and method.stored(model.details) or nil
  return not known and ".model.spec"
    or fault and ".model.details" .. fault
    or not is_sound(model.spec, model.baseline) and ".model.baseline"
    or model.competing and not is_sound(competing.SPEC, model.competing.baseline) and ".model.competing"
    or nil
end

---@param model plateau.Fit
---@param path string
---@param given? { replace: boolean? }
function store.save(model, path, given)
  files.check_path(path, "save")
  local settings, fields = options.check(store.options, given, "save"), options.merge(model)
  fields.tuning = nil
  local tuning = model.tuning
    and list.map(model.tuning.order, function(name)
      return { name = name, values = core.array(model.tuning.columns[name].values) }
    end)
  local saved = { format = FORMAT, version = VERSION, written_by = version, model = fields, tuning = tuning }
  local fault = SAVED(saved)
  if fault then -- better now than on the day that it is needed
    errors.raise("save: this model could not be loaded again, because %s is not valid", fault:sub(2))
  end
  json.write(path, saved, settings)
end

---@param saved table
---@return plateau.Fit
local function rebuild(saved)
  local names, columns = {}, {}
  for j, column in ipairs(saved.tuning or {}) do
    names[j], columns[j] = column.name, column.values
  end
  saved.model.tuning = saved.tuning and frame.new(names, columns)
  saved.model.penalized = methods.of(saved.model.spec).penalized
  saved.model.warning_records = saved.model.warning_records or {}
  if saved.version == 1 and saved.model.inference then
    covariance.separate_flat(saved.model.inference, FLAT_VARIANCE)
  end
  for name in pairs(fitted.Fit) do
    assert(saved.model[name] == nil, "a field hides a method")
  end
  local model = fitted.new(saved.model)
  assert(tostring(model)) -- which uses the fields that only describe the model
  return model
end

---@param path string
---@return plateau.Fit
function store.load(path)
  files.check_path(path, "load")
  local saved = json.read(path)
  if type(saved) ~= "table" or saved.format ~= FORMAT or shape.count(saved.version) or saved.version == 0 then
    errors.raise("%s is not a model saved by plateau; to read data, use read", path)
  elseif saved.version > VERSION then
    local format = "%s is a model of format version %d, but plateau %s reads up to version %d; install a newer plateau"
    errors.raise(format, path, saved.version, version, VERSION)
  end
  local fault = SAVED(saved)
  if fault then
    errors.raise("%s is damaged: %s is missing or not valid; save the model again", path, fault:sub(2))
  end
  local rebuilt, model = errors.attempt(rebuild, saved)
  if not rebuilt then
    errors.raise("%s is damaged: its description of the model is incomplete; save the model again", path)
  end
  return model
end

return store
