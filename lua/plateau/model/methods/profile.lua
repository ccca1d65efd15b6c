-- Maximum likelihood with a step baseline profiled out: the penalized solver, at a lambda of zero.

local bootstrap = require "plateau.model.cox.bootstrap"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local penalized = require "plateau.model.engines.penalized"
local sandwich = require "plateau.model.sandwich"

local FEWEST_SAMPLES, USUAL_SAMPLES = 10, 100
-- With more rows the likelihood's errors are closer to the truth than those of so few samples, at a hundredth the cost.
local MOST_ROWS_RESAMPLED = 5000

---@type plateau.Method
return {
  name = "mle",
  title = "maximum likelihood",
  options = {
    {
      name = "bootstrap",
      type = "integer",
      min = 0,
      max = 100000,
      help = "Samples for a Cox model's errors: 100 with cure and up to 5,000 rows; 0 takes them from the likelihood.",
    },
    sandwich.robust,
    sandwich.cluster,
  },
  scope = 'is for model = "cox" without candidates; errors are not valid after selection',
  fits = function(family)
    return family.step_baseline and not family.subdistribution
  end,
  honours = { "entry", "cause", "weight", "subject", "history" },
  complete = function(spec, _, owner)
    if spec.bootstrap and spec.bootstrap > 0 and spec.bootstrap < FEWEST_SAMPLES then
      errors.raise("%s: option 'bootstrap' must be 0, or at least %d", owner, FEWEST_SAMPLES)
    end
  end,
  estimate = function(design, spec)
    if spec.robust == false and sandwich.is_needed(design, spec) then
      errors.raise "fit: with weights or clusters, this model has robust errors only"
    end
    local resampled = spec.cure and design.n <= MOST_ROWS_RESAMPLED or sandwich.is_needed(design, spec)
    spec.bootstrap = spec.bootstrap or resampled and USUAL_SAMPLES or 0
    diagnosis.examine(design, spec)
    local path = penalized.paths({ design.problem }, penalized.grid(design.problem, spec), spec)[1]
    local estimate = penalized.estimate(path, 1)
    local inference, warning = bootstrap.inference(design, spec, path.points[1])
    local clusters = spec.cluster and design.problem.outcome:subjects()
    if inference and clusters then
      inference.clusters = clusters
      inference.degrees = list.map(inference.parameters, function()
        return clusters - 1
      end)
    end
    estimate.inference = inference
    estimate.warning_records =
      list.concat(estimate.warning_records, diagnosis.of_point(design, spec, estimate), { warning })
    return estimate
  end,
}
