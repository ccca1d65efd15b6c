-- The mean over patients of a model's chance of cure, survival, restricted mean or cumulative incidence.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local estimates = require "plateau.model.effects.estimates"
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local population = require "plateau.model.effects.population"
local predict = require "plateau.model.predict"
local vector = require "plateau.data.vector"

local PARTS = require "plateau.model.parts"

---@class plateau.MeanRequest
---@field quantity "cured"|"survival"|"rmst"|"incidence"
---@field times number[] rising; the chance of cure has one, 0
---@field steps? integer the most pieces in which a step function is integrated

local means = {}

local NODES = 32
-- Beyond this many patients, those whose predictors agree to a cell's width are taken as one, at their mean. That moves
-- a chance by less than 0.00005.
local MOST_APART, CELL = 5000, 0.05

---Whether the covariance of the parameters gives the quantity's. A step baseline's own error is not in it, nor is that
---of the competing events.
---@param model plateau.Fit
---@param quantity string
---@return boolean
function means.has_gradient(model, quantity)
  return quantity == "cured" or quantity ~= "incidence" and not families.of(model).step_baseline
end

---@param job plateau.PredictionJob
---@return plateau.PredictionJob
local function condensed(job)
  local n = #job.latency
  if n <= MOST_APART or job.model.shape then
    return job
  end
  local keys = list.map(PARTS, function(part)
    return vector.of({ "floor", { "divide", { "min", job[part], 1e6 }, CELL } }, n)
  end)
  local cells, weight = core.group_rows(keys, n), vector.of(job.weight or 1, n)
  local total = core.aggregate(weight, cells, "sum")
  local function mean(values)
    local sums = core.aggregate(job.weight and vector.of({ "multiply", values, weight }, n) or values, cells, "sum")
    return vector.of({ "otherwise", { "divide", sums, total }, 0 }, cells.count)
  end
  local standardized = job.standardized
    and { incidence = list.map(job.standardized.incidence, mean), latency = list.map(job.standardized.latency, mean) }
  return options.merge(
    job,
    { incidence = mean(job.incidence), latency = mean(job.latency), weight = total, standardized = standardized }
  )
end

---@alias plateau.MeanCurve fun(time: number): plateau.Value

---@param model plateau.Fit
---@param found plateau.Predictors
---@param weight? plateau.Vector
---@param quantity string
---@return plateau.MeanCurve
local function by_core(model, found, weight, quantity)
  local known = means.has_gradient(model, quantity) and model.inference or nil
  local job = options.merge(predict.job(model, found, known and covariance.level.default), { weight = weight })
  job.quantity, job.mean_only = quantity == "cured" and "cured" or "survival", true
  job = quantity == "cured" and job or condensed(job)
  local layout = mle.layout(job.model, { incidence = #model.terms.incidence, latency = #model.terms.latency })
  local positions = list.map(known and layout or {}, function(parameter)
    return covariance.position(model.inference, parameter) or false
  end)
  return function(time)
    job.time = time
    local predicted, gradient = core.predict(job), {}
    for j, position in ipairs(positions) do
      if position then
        gradient[position] = predicted.mean_gradient[j]
      end
    end
    return {
      value = quantity == "incidence" and 1 - predicted.mean or predicted.mean,
      gradient = gradient,
      known = known,
    }
  end
end

---For a model with more to it than one baseline: strata, or competing events.
---@param model plateau.Fit
---@param patients plateau.Frame
---@param weight? plateau.Vector
---@param quantity string
---@return plateau.MeanCurve
local function by_prediction(model, patients, weight, quantity)
  return function(time)
    local predicted = predict.run(model, patients, { times = time, intervals = false })
    local name = ("%s_%.14g"):format(quantity == "incidence" and quantity or "survival", time)
    return { value = population.mean(predicted:find(name).values, weight), gradient = {} }
  end
end

---Fejér's rule. From zero it runs over the root of time, since a curve may start with an infinite slope.
---@param from number
---@param to number
---@return number[] times
---@return number[] weights
local function smooth_rule(from, to)
  local count, times, weights = math.max(4, math.ceil(NODES * (to - from) / to)), {}, {}
  for k = 1, count do
    local angle, sum = (k - 0.5) * math.pi / count, 0
    for j = 1, count // 2 do
      sum = sum + math.cos(2 * j * angle) / (4 * j ^ 2 - 1)
    end
    local share = (1 - math.cos(angle)) / 2
    times[k] = from + (to - from) * (from == 0 and share ^ 2 or share)
    weights[k] = (to - from) * (1 - 2 * sum) / count * (from == 0 and 2 * share or 1)
  end
  return times, weights
end

---The midpoint rule between the jumps, which is exact, or between evenly chosen ones if there are too many.
---@param jumps number[]
---@param most integer over all of them
---@return fun(from: number, to: number): number[], number[]
local function step_rule(jumps, most)
  local stride = math.max(1, #jumps // most)
  return function(from, to)
    local edges, times, weights = { from }, {}, {}
    for k = list.count_up_to(jumps, from) + 1, list.count_up_to(jumps, to), stride do
      edges[#edges + 1] = jumps[k]
    end
    edges[#edges + 1] = to
    for k = 2, #edges do
      times[k - 1], weights[k - 1] = (edges[k - 1] + edges[k]) / 2, edges[k] - edges[k - 1]
    end
    return times, weights
  end
end

---@param model plateau.Fit
---@return number[]
local function jumps_of(model)
  local all = {}
  for _, baseline in ipairs(model.details and model.details.strata or { model.baseline }) do
    list.append(all, baseline.times)
  end
  table.sort(all)
  return all
end

---One value for each time. It has no gradient unless `means.has_gradient`.
---@param model plateau.Fit
---@param patients plateau.Frame
---@param found plateau.Predictors theirs
---@param weight? plateau.Vector
---@param request plateau.MeanRequest
---@return plateau.Value[]
function means.of(model, patients, found, weight, request)
  local quantity, details = request.quantity, model.details or {}
  local is_simple = not (details.strata or details.cause_specific or quantity == "incidence" and model.competing)
  local curve = is_simple and by_core(model, found, weight, quantity)
    or by_prediction(model, patients, weight, quantity)
  if quantity ~= "rmst" then
    return list.map(request.times, curve)
  end
  local rule = families.of(model).step_baseline and step_rule(jumps_of(model), request.steps or 1000) or smooth_rule
  local area = { value = 0, gradient = {} }
  return list.map(request.times, function(time, k)
    local times, weights = rule(request.times[k - 1] or 0, time)
    area = estimates.sum(list.append(list.map(times, curve), { area }), list.append(weights, { 1 }))
    return area
  end)
end

return means
