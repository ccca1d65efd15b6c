-- A baseline as a model keeps it, and as the core takes it.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local list = require "plateau.base.list"

---The latency of a patient at the training means. A number that the core calls log_shape is kept as shape.
---@class plateau.Baseline
---@field family string
---@field times? number[] of a step function: `hazard[k]` is the cumulative hazard from `times[k]` on
---@field hazard? number[]
---@field [string] any

local baseline = {}

---For `baseline.job`, where the shape does not matter.
baseline.AT_MEANS = { effects = {}, columns = {} }

---@param spec plateau.Spec
---@param numbers plateau.Vector|number[] in the core's order
---@param times? plateau.Vector of a step function
---@return plateau.Baseline
function baseline.of_numbers(spec, numbers, times)
  local family = families.of(spec)
  local record = { family = family.preset or family.name, shape = family.fixed_shape and 1 or nil }
  if times then
    record.times, record.hazard = core.array(times), core.array(numbers --[[@as plateau.Vector]])
  end
  for k, name in ipairs(core.baseline_names(families.model(spec))) do
    local logged = name:match "^log_(.*)"
    record[logged or name] = logged and math.exp(numbers[k]) or numbers[k]
  end
  return record
end

---@param spec plateau.Spec
---@param record plateau.Baseline
---@param shape? { effects: number[], columns: plateau.Vector[] } needed if the shape has covariates; both standardized
---@return { model: plateau.Model, baseline: plateau.Vector } job for `core.predict`, short of the predictors
function baseline.job(spec, record, shape)
  if spec.shape and not shape then
    errors.raise "this command cannot take covariates on the shape into account"
  end
  local model, effects = families.model(spec), list.concat(shape and shape.effects or {})
  model.shape = shape and shape.columns
  local numbers = record.hazard
    or list.map(core.baseline_names(model), function(name)
      return name == "shape_effect" and table.remove(effects, 1)
        or record[name]
        or math.log(record[name:sub(#"log_" + 1)])
    end)
  model.knots = record.times and core.vector(record.times) or model.knots
  return { model = model, baseline = core.vector(numbers) }
end

---The mean chance of cure of patients with these incidence predictors.
---@param spec plateau.Spec
---@param record plateau.Baseline
---@param incidence plateau.Vector
---@param weight? plateau.Vector
---@return number
function baseline.mean_cure(spec, record, incidence, weight)
  local job = baseline.job(spec, record, baseline.AT_MEANS) --[[@as plateau.PredictionJob]]
  job.incidence, job.latency, job.weight, job.quantity, job.mean_only = incidence, incidence, weight, "cured", true
  return core.predict(job).mean
end

return baseline
