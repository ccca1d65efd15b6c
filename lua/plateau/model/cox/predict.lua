-- Survival, or Fine and Gray's incidence, from a model of the partial likelihood.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local list = require "plateau.base.list"

local predictions = {}

---The uncertainty of each model's baseline, by its details. It is kept apart from the model and never saved, since the
---means of the last risk sets would give away those patients' covariates.
---@type table<table, plateau.CoxBaseline>
predictions.uncertain_baselines = setmetatable({}, { __mode = "k" })

---@param fit plateau.Fit
---@param d plateau.Frame
---@return table<integer, integer[]> rows by stratum
local function rows_by_stratum(fit, d)
  local strata = fit.details.strata
  if not strata then
    return { list.range(d.size) }
  end
  local source, place, rows, known = d:find(fit.spec.strata), list.positions(list.pluck(strata, "level")), {}, {}
  for row, value in ipairs(core.array(source.values)) do
    if value == value then
      known[value] = known[value] or place[column.show(source, value)]
      local stratum = known[value]
        or errors.raise("predict: %s is a stratum that the model has not seen", d:cell(fit.spec.strata, row))
      rows[stratum] = rows[stratum] or {}
      table.insert(rows[stratum], row)
    end
  end
  return rows
end

---The joint uncertainty of the coefficients and of the log of one cumulative hazard.
---@param inference plateau.Inference
---@param baseline plateau.CoxBaseline
---@param k integer the baseline's entry
---@return plateau.Uncertainty
local function uncertainty_at(inference, baseline, k)
  local hazard, matrix, flat = baseline.hazard[k], {}, {}
  local function along(direction)
    local sum = 0
    for j, parameter in ipairs(inference.parameters) do
      sum = sum + direction[j] * baseline.gradient[parameter.column][k] / hazard
    end
    return sum
  end
  local direct = list.map(inference.parameters, function(parameter)
    return baseline.shared[parameter.column][k] / hazard
  end)
  local shared = list.map(inference.covariance, function(row, j)
    return along(row) + direct[j]
  end)
  for j, row in ipairs(inference.covariance) do
    list.append(list.append(matrix, row), { shared[j] })
  end
  list.append(list.append(matrix, shared), { baseline.variance[k] / hazard ^ 2 + along(shared) + along(direct) })
  for _, direction in ipairs(inference.flat or {}) do
    list.append(list.append(flat, direction), { along(direction) })
  end
  return { covariance = core.vector(matrix), flat = core.vector(flat) }
end

---@param fit plateau.Fit
---@param d plateau.Frame
---@param found { risk: plateau.Vector, columns: plateau.Vector[] }
---@param time number
---@param z? number
---@return string[] names
---@return number[][] columns
function predictions.at_time(fit, d, found, time, z)
  if fit.details.cause_specific then
    errors.raise 'predict: a cause-specific hazard alone gives no chance of the event; fit model = "finegray"'
  end
  local rising, baselines = families.of(fit).subdistribution, fit.details.strata or { fit.baseline }
  local uncertain = z and not rising and predictions.uncertain_baselines[fit.details]
  local fields, before = uncertain and { "value", "lower", "upper" } or { "value" }, 0
  local columns = list.map(fields, function()
    return core.array(core.combine({}, d.size, core.vector {}, nil, 0 / 0))
  end)
  local members = rows_by_stratum(fit, d)
  for stratum, baseline in ipairs(baselines) do
    local rows, k = members[stratum] or {}, list.count_up_to(baseline.times, time)
    local job = {
      model = { law = "extreme", baseline = "exponential", cure = "none" },
      baseline = core.vector { math.log(baseline.hazard[k] or 1) },
      latency = core.gather({ found.risk }, d.size, rows)[1],
      quantity = "survival",
      time = k > 0 and 1 or 0,
    }
    if uncertain and k > 0 then
      job.uncertainty, job.z = uncertainty_at(fit.inference, uncertain, before + k), z
      local standardized = fitted.standardized(fit.terms.latency, core.gather(found.columns, d.size, rows))
      job.standardized = { latency = list.at(standardized, list.pluck(fit.inference.parameters, "column")) }
    end
    local predicted = rows[1] and core.predict(job)
    for j, field in ipairs(predicted and fields or {}) do
      for i, value in ipairs(core.array(predicted[field] or predicted.value)) do
        columns[j][rows[i]] = rising and 1 - value or value
      end
    end
    before = before + #baseline.times
  end
  local name = ("%s_%.14g"):format(rising and "incidence" or "survival", time)
  return uncertain and { name, name .. "_lower", name .. "_upper" } or { name }, columns
end

return predictions
