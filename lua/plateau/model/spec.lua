-- What a model's specification may say, its defaults, and the combinations that make no sense.

local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

---@alias plateau.Varlist string|string[]

---@class plateau.Spec
---@field incidence? plateau.Varlist
---@field latency? plateau.Varlist
---@field candidates? { incidence: plateau.Varlist?, latency: plateau.Varlist? }
---@field model string
---@field cure boolean
---@field method "gmifs"|"em"|"mle"
---@field steps? integer
---@field max_steps integer
---@field lambda? number|table
---@field criterion string
---@field rule "best"|"1se"
---@field folds integer
---@field cutoff? number
---@field recipe? table
---@field seed integer
---@field threads? integer

local spec = {}

---@type plateau.Part[]
spec.PARTS = { "incidence", "latency" }

local MOST_STEPS = 1000000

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
    choices = { "weibull", "exponential", "lognormal", "loglogistic", "gengamma", "cox", "cmix", "scincrm" },
    default = "weibull",
    help = "The latency model.",
  },
  { name = "cure", type = "boolean", default = true, help = "Whether some patients can be cured." },
  {
    name = "method",
    type = "string",
    choices = { "gmifs", "em" },
    help = "How candidates are fitted: forward stagewise (the default where it applies) or penalized likelihood.",
  },
  { name = "steps", type = "integer", min = 0, max = MOST_STEPS, help = "Take this many GMIFS steps, without tuning." },
  {
    name = "max_steps",
    type = "integer",
    min = 1,
    max = MOST_STEPS,
    default = 10000,
    help = "The length of the GMIFS path that tuning searches.",
  },
  {
    name = "lambda",
    type = { "number", "table" },
    min = 0,
    help = "Use this penalty, without tuning: one number, or { incidence = ..., latency = ... }.",
  },
  {
    name = "criterion",
    type = "string",
    choices = { "loglik", "cure_c", "harrell_c", "aic", "aicc", "bic", "ebic" },
    help = "What tuning optimizes: a held-out score (loglik by default) or an information criterion.",
  },
  {
    name = "rule",
    type = "string",
    choices = { "best", "1se" },
    default = "best",
    help = "Take the best held-out score, or the sparsest model within one standard error of it.",
  },
  { name = "folds", type = "integer", min = 2, max = 1000, default = 5, help = "Folds of the cross-validation." },
  {
    name = "cutoff",
    type = "number",
    above = 0,
    help = "Patients censored after this time count as cured in cure_c and auc; by default, when 95% of them are.",
  },
  { name = "recipe", type = "table", help = "Filters and transforms of the candidates, learned on training rows." },
  options.seed,
  options.threads,
}

local BY_PART =
  { { name = "incidence", type = "varlist", help = "" }, { name = "latency", type = "varlist", help = "" } }
local HELD_OUT = { loglik = true, cure_c = true, harrell_c = true }
local BY_GMIFS = { weibull = true, exponential = true }

---Whether a criterion needs folds.
---@param criterion string
---@return boolean
function spec.is_held_out(criterion)
  return HELD_OUT[criterion] == true
end

---@param given plateau.Varlist|table|nil
---@param cure boolean
---@param owner string
---@return table?
local function candidates_by_part(given, cure, owner)
  if type(given) == "table" and #given == 0 then
    local parts = options.check(BY_PART, given, owner .. ": candidates")
    return next(parts) and parts or nil
  end
  return given and { incidence = cure and given or nil, latency = given }
end

---@param checked table
---@param given table
---@param owner string
local function refuse_senseless(checked, given, owner)
  local function refuse_any(names, reason)
    for _, name in ipairs(names) do
      if given[name] ~= nil then
        errors.raise("%s: option '%s' %s", owner, name, reason)
      end
    end
  end
  if not checked.cure and (checked.incidence or checked.candidates and checked.candidates.incidence) then
    errors.raise("%s: a model with cure = false has no incidence part; move those variables to latency", owner)
  elseif not checked.cure and checked.criterion == "cure_c" then
    errors.raise('%s: cure_c needs a cure fraction; use criterion = "harrell_c" with cure = false', owner)
  elseif checked.method == "mle" then
    refuse_any({ "method", "steps", "max_steps", "lambda", "criterion", "rule", "folds", "recipe" }, "needs candidates")
  elseif checked.method == "em" then
    refuse_any({ "steps", "max_steps" }, 'belongs to method = "gmifs"; this fit takes lambda')
  elseif not BY_GMIFS[checked.model] then
    errors.raise('%s: GMIFS fits Weibull and exponential latency; use method = "em" for %s', owner, checked.model)
  else
    refuse_any({ "lambda" }, 'belongs to method = "em"; GMIFS takes steps')
  end
  if checked.steps or checked.lambda then
    refuse_any({ "max_steps", "criterion", "rule", "folds" }, "is for tuning, which a given steps or lambda turns off")
  elseif not spec.is_held_out(checked.criterion) then
    refuse_any({ "rule", "folds" }, "is for cross-validation, which " .. checked.criterion .. " does not use")
  elseif checked.criterion ~= "loglik" and not (checked.candidates and checked.candidates.latency) then
    errors.raise("%s: %s ranks by latency, which has no candidates; tune by loglik", owner, checked.criterion)
  end
end

---The specification with its defaults, and with `candidates` by part.
---@param given table?
---@param owner string the function, for messages
---@param extra? plateau.Option[] the caller's own options
---@return plateau.Spec
function spec.check(given, owner, extra)
  local checked = options.check(list.concat(spec.options, extra or {}), given, owner)
  checked.candidates = candidates_by_part(checked.candidates, checked.cure, owner)
  checked.criterion = checked.criterion or "loglik"
  local stagewise = BY_GMIFS[checked.model] and not checked.lambda
  checked.method = not checked.candidates and "mle" or checked.method or stagewise and "gmifs" or "em"
  refuse_senseless(checked, given or {}, owner)
  return checked
end

return spec
