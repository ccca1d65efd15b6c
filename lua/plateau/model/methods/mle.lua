-- Maximum likelihood for a parametric model.

local cox = require "plateau.model.cox"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local mle = require "plateau.model.mle"
local sandwich = require "plateau.model.sandwich"
local warnings = require "plateau.base.warnings"

-- Intervals cover down to so many.
local FEW_CLUSTERS = 10

---@type plateau.Method
return {
  name = "mle",
  title = function(fit)
    return fit.spec.firth and "penalized likelihood" or "maximum likelihood"
  end,
  options = {
    { name = "shape", type = "varlist", help = "Variables that act on the log of the latency's shape." },
    cox.firth,
    sandwich.robust,
    sandwich.cluster,
  },
  scope = "is for a parametric model without candidates, or for Cox's without cure",
  fits = function(family)
    return not family.step_baseline
  end,
  any_cure = true,
  honours = { "entry", "lower", "cause", "weight", "background", "subject", "history" },
  complete = function(spec, _, owner)
    local family = families.of(spec)
    if spec.cluster and spec.robust == false then
      errors.raise("%s: clusters count only in robust errors", owner)
    elseif spec.shape and family.pieces.baseline ~= "loglinear" then
      errors.raise("%s: the %s model has no one shape for covariates to act on", owner, family.title)
    elseif spec.firth and type(spec.cure) == "string" then
      errors.raise("%s: Firth's penalty needs a mixture or no cure", owner)
    end
  end,
  estimate = function(design, spec)
    local outcome = design.problem.outcome
    if spec.robust == nil then
      spec.robust = sandwich.is_needed(design, spec)
    end
    local estimate, found = mle.estimate(design, spec)
    local clusters, records = spec.robust and outcome:subjects() or nil, diagnosis.of_maximum(found, design, true)
    records[#records + 1] = clusters
        and clusters < FEW_CLUSTERS
        and warnings.new("fit.few_clusters", { count = clusters })
      or nil
    estimate.inference.clusters, estimate.warning_records = clusters, records
    return estimate
  end,
}
