-- One descriptor a model. All other code reads its fields, and none tests a model's name.

local list = require "plateau.base.list"
local options = require "plateau.base.options"

---@class plateau.Family
---@field name string
---@field title string as it stands within a sentence
---@field law? string the core's name for a parametric latency
---@field ratio "hazard"|"time" what a latency coefficient multiplies
---@field within? string[] the models of which it is a special case
---@field step_baseline? boolean the baseline has a jump at each event time, and no parameters
---@field fixed_shape? boolean
---@field takes_candidates? boolean
---@field subdistribution? boolean it models the hazard of the cumulative incidence
---@field has_latency boolean whether the latency has covariates
---@field defaults? table of options
---@field preset? string the model that this one is, with candidates and the fields below
---@field same_candidates? boolean in both parts
---@field only_penalty? string
---@field sign_penalties? number[] those that tuning tries
---@field events_per_candidate? integer tuning a concave penalty stops at fewer
---@field lambda_axis? fun(largest: number, spec: plateau.Spec): number[]
---@field validation? { rule: string?, holdout: number? } how it is cross-validated unless the user says otherwise

local families = {}

families.NAMES =
  { "weibull", "exponential", "lognormal", "loglogistic", "gengamma", "cox", "finegray", "cmix", "scincrm" }

---@type table<string, plateau.Family>
local known = {}
for _, name in ipairs(families.NAMES) do
  local own = require("plateau.model.families." .. name)
  known[name] = options.merge({ has_latency = true }, known[own.preset] or {}, own, { name = name })
end

---@param subject { model: string } a specification or a fit
---@return plateau.Family
function families.of(subject)
  return known[subject.model]
end

---The names of the models that pass a test.
---@param keep fun(family: plateau.Family): any
---@return string[]
function families.named(keep)
  return list.filter(families.NAMES, function(name)
    return keep(known[name])
  end)
end

return families
