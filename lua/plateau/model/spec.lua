-- What a model's specification may say, its defaults, and the combinations that make no sense.

local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local options = require "plateau.base.options"

---@alias plateau.Varlist string|string[]

---@class plateau.Spec
---@field incidence? plateau.Varlist
---@field latency? plateau.Varlist
---@field candidates? { incidence: plateau.Varlist?, latency: plateau.Varlist? }
---@field model string
---@field cure boolean|"promotion"|"nonmixture"
---@field knots? number[]
---@field method string
---@field steps? integer
---@field max_steps integer
---@field lambda? number|table
---@field penalty? "lasso"|"enet"|"mcp"|"scad"|"adaptive" this and the next eight are for method "em"
---@field alpha number
---@field gamma? number
---@field weights? table<plateau.Part, table<string, number>>
---@field sign_penalty? number
---@field separate_lambdas boolean
---@field lambdas integer
---@field lambda_ratio number
---@field grid? number[]
---@field criterion string
---@field rule "best"|"1se"|"1sd"
---@field folds integer
---@field holdout? number
---@field bootstrap? integer
---@field shape? plateau.Varlist
---@field firth? boolean
---@field cluster? string
---@field strata? string
---@field robust? boolean
---@field cutoff? number
---@field recipe? table
---@field seed integer
---@field threads? integer

local spec = {}

spec.PARTS = require "plateau.model.parts"

local PENALIZED = list.filter(methods.all(), function(method)
  return method.penalized
end)

---@type plateau.Option[]
spec.options = {
  { name = "incidence", type = "varlist", help = "Variables forced into the incidence part: who is susceptible." },
  { name = "latency", type = "varlist", help = "Variables forced into the latency part: how soon they fail." },
  {
    name = "candidates",
    type = { "varlist", "table" },
    help = "Penalized variables: one list for both parts, or { incidence = ..., latency = ... }.",
  },
  {
    name = "model",
    type = "string",
    choices = families.NAMES,
    default = "weibull",
    help = "The latency model.",
  },
  {
    name = "cure",
    type = { "boolean", "string" },
    choices = { "mixture", "promotion", "nonmixture" },
    default = true,
    help = "Whether some patients can be cured: in a mixture (true), or by promotion time, or that with a logit link.",
  },
  {
    name = "method",
    type = "string",
    choices = list.pluck(PENALIZED, "name"),
    help = "How candidates are fitted; by default, the first method that takes the options given.",
  },
}

list.append(spec.options, list.concat(families.options, methods.options()))
list.append(spec.options, {
  {
    name = "cutoff",
    type = "number",
    above = 0,
    help = "Patients censored after this time count as cured in cure_c and auc; by default, when 95% of them are.",
  },
  { name = "recipe", type = "table", help = "Filters and transforms of the candidates, learned on training rows." },
  options.seed,
  options.threads,
})

---@param name string
---@return plateau.Option
function spec.option(name)
  return spec.options[list.positions(list.pluck(spec.options, "name"))[name]]
end

local BY_PART =
  { { name = "incidence", type = "varlist", help = "" }, { name = "latency", type = "varlist", help = "" } }

---@param checked table
---@param owner string
---@return table?
local function candidates_by_part(checked, owner)
  local given = checked.candidates
  if type(given) == "table" and #given == 0 then
    local parts = options.check(BY_PART, given, owner .. ": candidates")
    return next(parts) and parts or nil
  end
  return given
    and { incidence = checked.cure and given or nil, latency = families.of(checked).has_latency and given or nil }
end

---@param a plateau.Varlist?
---@param b plateau.Varlist?
---@return boolean
local function same_list(a, b)
  return a == b or type(a) == "table" and type(b) == "table" and table.concat(a, "\0") == table.concat(b, "\0")
end

---@param checked table
---@param owner string
local function refuse_senseless_model(checked, owner)
  local family, model, candidates = families.of(checked), checked.model, checked.candidates or {}
  if family.preset and not checked.cure then
    errors.raise('%s: %s is a cure model; use model = "%s" with cure = false', owner, model, family.preset)
  elseif not checked.cure and (checked.incidence or candidates.incidence) then
    errors.raise("%s: a model with cure = false has no incidence part; move those variables to latency", owner)
  elseif family.preset and not checked.candidates then
    errors.raise('%s: %s needs candidates; without them it is model = "%s"', owner, model, family.preset)
  elseif not family.has_latency and (checked.latency or candidates.latency) then
    errors.raise("%s: %s has no latency covariates; move them to incidence", owner, model)
  elseif family.same_candidates and not same_list(candidates.incidence, candidates.latency) then
    errors.raise("%s: %s needs one list of candidates for both parts", owner, model)
  end
  for name in pairs(options.pick(list.without(families.options, family.options or {}), checked)) do
    errors.raise("%s: option '%s' is not for the %s model", owner, name, family.title)
  end
  for _, name in ipairs(checked.candidates and {} or { "method", "recipe" }) do
    if checked[name] then
      errors.raise("%s: option '%s' needs candidates", owner, name)
    end
  end
end

---With cure or candidates, a step baseline has Breslow's ties and no strata. Parametric laws have neither option.
---@param checked table
---@param owner string
local function settle_ties_and_strata(checked, owner)
  local family = families.of(checked)
  if family.step_baseline and not family.subdistribution and (checked.cure or checked.candidates) and checked.ties then
    if checked.ties == "efron" then
      errors.raise("%s: with cure or candidates, a Cox model has Breslow's ties only", owner)
    end
    checked.ties = nil
  elseif checked.strata and not (family.step_baseline or checked.candidates) then
    local has_shape = family.pieces.baseline == "loglinear"
    errors.raise(
      "%s: the %s model takes no strata; for a baseline %s in each, give i.%s to latency%s",
      owner,
      family.title,
      has_shape and "of its own" or "at its own level",
      checked.strata,
      has_shape and " and to shape" or ""
    )
  end
end

---The specification with its defaults, and with `candidates` by part.
---@param given table?
---@param owner string the function, for messages
---@param extra? plateau.Option[] the caller's own options
---@param default_methods? string[] those to choose from if the user names none; by default all
---@return plateau.Spec
function spec.check(given, owner, extra, default_methods)
  local checked = options.check(list.concat(spec.options, extra or {}), given, owner)
  given = given or {}
  for name, value in pairs(families.of(checked).defaults or {}) do
    if given[name] == nil then
      checked[name] = value
    end
  end
  checked.cure = checked.cure == "mixture" or checked.cure
  checked.candidates = candidates_by_part(checked, owner)
  refuse_senseless_model(checked, owner)
  settle_ties_and_strata(checked, owner)
  given = options.merge(given)
  given.ties = given.ties and checked.ties
  local method = methods.choose(checked, given, owner, default_methods)
  for _, option in ipairs(method.penalized and {} or list.without(methods.options(), method.options)) do
    checked[option.name] = nil
  end
  checked.method = method.name
  if method.complete then
    method.complete(checked, given, owner)
  end
  return checked
end

return spec
