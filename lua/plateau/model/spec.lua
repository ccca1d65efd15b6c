-- What a model's specification may say, its defaults, and the combinations that make no sense.

local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local penalties = require "plateau.model.penalties"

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
---@field bootstrap integer
---@field cutoff? number
---@field recipe? table
---@field seed integer
---@field threads? integer

local spec = {}

---@type plateau.Part[]
spec.PARTS = { "incidence", "latency" }

local MOST_STEPS = 1000000
local FEWEST_SAMPLES = 10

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
}

list.append(spec.options, penalties.options)
list.append(spec.options, {
  {
    name = "criterion",
    type = "string",
    choices = { "loglik", "cure_c", "harrell_c", "aic", "aicc", "bic", "ebic" },
    help = "What tuning optimizes: a held-out score (loglik; harrell_c for C-Mix) or an information criterion.",
  },
  {
    name = "rule",
    type = "string",
    choices = { "best", "1se", "1sd" },
    help = "Take the best held-out score, or the sparsest model within a standard error or deviation of it.",
  },
  { name = "folds", type = "integer", min = 2, max = 1000, default = 5, help = "Folds of the cross-validation." },
  {
    name = "holdout",
    type = "number",
    min = 0.05,
    max = 0.5,
    help = "Tune on one split that holds out this share of the rows, in place of folds; SCinCRM holds out a third.",
  },
  {
    name = "bootstrap",
    type = "integer",
    min = 0,
    max = 100000,
    help = "Samples for an unpenalized Cox model's errors: 100 with cure; 0 takes them from the likelihood.",
  },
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

local BY_PART =
  { { name = "incidence", type = "varlist", help = "" }, { name = "latency", type = "varlist", help = "" } }
local HELD_OUT = { loglik = true, cure_c = true, harrell_c = true }
local TUNING = { "max_steps", "criterion", "rule", "folds", "holdout" }
local BY_GMIFS = { weibull = true, exponential = true }

---Whether a criterion needs folds.
---@param criterion string
---@return boolean
function spec.is_held_out(criterion)
  return HELD_OUT[criterion] == true
end

---@param checked table
---@param owner string
---@return table?
local function candidates_by_part(checked, owner)
  local given = checked.candidates
  if type(given) == "table" and #given == 0 then
    local parts = options.check(BY_PART, given, owner .. ": candidates")
    return next(parts) and parts or nil
  end
  return given and { incidence = checked.cure and given or nil, latency = checked.model ~= "cmix" and given or nil }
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
  local model, candidates = checked.model, checked.candidates or {}
  local special = model == "cmix" or model == "scincrm"
  if special and not checked.cure then
    errors.raise('%s: %s is a cure model; use model = "cox" with cure = false', owner, model)
  elseif not checked.cure and (checked.incidence or candidates.incidence) then
    errors.raise("%s: a model with cure = false has no incidence part; move those variables to latency", owner)
  elseif special and not checked.candidates then
    local plain = model == "cmix" and "exponential" or "cox"
    errors.raise('%s: %s needs candidates; without them it is model = "%s"', owner, model, plain)
  elseif model == "cmix" and (checked.latency or candidates.latency) then
    errors.raise("%s: cmix has no latency covariates; move them to incidence", owner)
  elseif model == "scincrm" and not same_list(candidates.incidence, candidates.latency) then
    errors.raise("%s: scincrm needs one list of candidates for both parts", owner)
  elseif checked.candidates and not (BY_GMIFS[model] or special or model == "cox") then
    errors.raise("%s: %s latency takes no candidates; force variables in, or use weibull or cox", owner, model)
  elseif checked.method == "gmifs" and not BY_GMIFS[model] then
    errors.raise('%s: GMIFS fits Weibull and exponential latency; use method = "em" for %s', owner, model)
  end
end

---@param checked table
---@param given table
---@param owner string
local function refuse_senseless_options(checked, given, owner)
  local function refuse_any(names, reason)
    for _, name in ipairs(names) do
      if given[name] ~= nil then
        errors.raise("%s: option '%s' %s", owner, name, reason)
      end
    end
  end
  local criterion = checked.criterion
  if checked.method ~= "mle" or checked.model ~= "cox" then
    refuse_any({ "bootstrap" }, 'is for model = "cox" without candidates; errors are not valid after selection')
  elseif checked.bootstrap > 0 and checked.bootstrap < FEWEST_SAMPLES then
    refuse_any({ "bootstrap" }, "must be 0, or at least " .. FEWEST_SAMPLES)
  end
  if checked.method == "mle" then
    refuse_any(list.concat({ "method", "steps", "recipe" }, TUNING, penalties.names), "needs candidates")
  elseif checked.method == "em" then
    refuse_any({ "steps", "max_steps" }, 'belongs to method = "gmifs"; this fit takes lambda')
  else
    refuse_any(penalties.names, 'belongs to method = "em"; GMIFS takes steps')
  end
  if checked.steps or checked.lambda then
    refuse_any(TUNING, "is for tuning, which a given steps or lambda turns off")
  elseif not spec.is_held_out(criterion) then
    refuse_any({ "rule", "folds", "holdout" }, "is for cross-validation, which " .. criterion .. " does not use")
  elseif criterion == "cure_c" and (not checked.cure or checked.model == "cmix") then
    errors.raise('%s: cure_c needs a cure fraction and latency covariates; use criterion = "harrell_c"', owner)
  elseif criterion ~= "loglik" and checked.model ~= "cmix" and not checked.candidates.latency then
    errors.raise("%s: %s ranks by latency, which has no candidates; tune by loglik", owner, criterion)
  elseif checked.holdout then
    refuse_any({ "folds" }, "and option 'holdout' are two ways to tune; give one")
    refuse_any(checked.rule ~= "best" and { "rule" } or {}, "needs the spread across folds; give folds, not holdout")
  end
end

---@param checked table
---@return string
local function default_method(checked)
  local penalized = not BY_GMIFS[checked.model] or next(options.pick(penalties.options, checked))
  return not checked.candidates and "mle" or checked.method or penalized and "em" or "gmifs"
end

---C-Mix and SCinCRM are tuned as their authors did, unless the user says otherwise.
---@param checked table
---@param given table
local function choose_tuning(checked, given)
  checked.criterion = checked.criterion or checked.model == "cmix" and "harrell_c" or "loglik"
  local by_folds = spec.is_held_out(checked.criterion) and not checked.lambda and not checked.holdout
  checked.rule = checked.rule or checked.model == "cmix" and by_folds and "1sd" or "best"
  if checked.model == "scincrm" and by_folds and not given.folds and checked.rule == "best" then
    checked.holdout = 1 / 3
  end
end

---The specification with its defaults, and with `candidates` by part.
---@param given table?
---@param owner string the function, for messages
---@param extra? plateau.Option[] the caller's own options
---@return plateau.Spec
function spec.check(given, owner, extra)
  local checked = options.check(list.concat(spec.options, extra or {}), given, owner)
  given = given or {}
  checked.candidates = candidates_by_part(checked, owner)
  checked.method = default_method(checked)
  checked.bootstrap = checked.bootstrap
    or checked.method == "mle" and checked.model == "cox" and checked.cure and 100
    or 0
  choose_tuning(checked, given)
  refuse_senseless_model(checked, owner)
  refuse_senseless_options(checked, given, owner)
  if checked.method == "em" then
    penalties.complete(checked, given, owner)
  end
  return checked
end

return spec
