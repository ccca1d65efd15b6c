-- The partial likelihood, for a step baseline without cure or candidates.

local captions = require "plateau.data.captions"
local cox = require "plateau.model.cox"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local sandwich = require "plateau.model.sandwich"
local shape = require "plateau.io.shape"

---@class plateau.Spec
---@field ties? string

local optional, numbers = shape.optional, shape.array(shape.finite)

---@param spec plateau.Spec
---@param owner string
local function complete(spec, _, owner)
  local subdistribution = families.of(spec).subdistribution
  if spec.cure then
    errors.raise("%s: Fine and Gray's model has no cure fraction", owner)
  elseif subdistribution and (spec.ties == "efron" or spec.robust == false) then
    errors.raise("%s: Fine and Gray's model has Breslow's ties and sandwich errors only", owner)
  elseif spec.cluster and spec.robust == false then
    errors.raise("%s: clusters count only in robust errors", owner)
  end
  spec.ties = spec.ties or subdistribution and "breslow" or "efron"
end

---@param fit plateau.Fit
---@return string
local function describe(fit)
  local details, spec = assert(fit.details), fit.spec
  local parts = { ("Ties by %s's method."):format(spec.ties == "efron" and "Efron" or "Breslow") }
  parts[#parts + 1] = spec.firth and "Firth's penalty." or nil
  parts[#parts + 1] = spec.strata
    and ("A baseline for each of %d strata of %s."):format(#details.strata, captions.term(fit.labels, spec.strata))
  parts[#parts + 1] = details.cause_specific
      and "Competing events count as censoring, so the ratios are of the event's own hazard, not of its incidence."
    or nil
  parts[#parts + 1] = details.robust
      and ("Robust standard errors%s."):format(
        details.clusters and (", over %d clusters"):format(details.clusters) or ""
      )
    or nil
  return table.concat(parts, " ")
end

---@type plateau.Method
return {
  name = "mle",
  title = "partial likelihood",
  options = {
    {
      name = "ties",
      type = "string",
      choices = { "efron", "breslow" },
      help = "How a Cox model without cure treats tied events; Efron's way by default.",
    },
    { name = "strata", type = "variable", help = "A Cox or Fine-Gray model has a baseline for each value of this." },
    cox.firth,
    sandwich.robust,
    sandwich.cluster,
  },
  scope = 'is for model = "cox" or "finegray", without cure or candidates',
  fits = function(family, spec)
    return family.subdistribution or family.step_baseline and not spec.cure
  end,
  honours = { "entry", "cause", "weight", "subject", "stratum" },
  complete = complete,
  estimate = cox.estimate,
  at_time = require("plateau.model.cox.predict").at_time,
  stored = shape.record {
    robust = optional(shape.boolean),
    cause_specific = optional(shape.boolean),
    clusters = optional(shape.finite),
    strata = optional(shape.array(shape.record({ level = shape.text, times = numbers, hazard = numbers }, function(one)
      return #one.times == #one.hazard
    end))),
  },
  describe = describe,
}
