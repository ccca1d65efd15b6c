-- Standard errors of the unpenalized Cox models: by the bootstrap (Cai et al. 2012), or from the profile likelihood.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local penalized = require "plateau.model.engines.penalized"
local sandwich = require "plateau.model.sandwich"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local bootstrap = {}

-- Samples are copies of the data, so only this many exist at once.
local BATCH = 32

-- The solver's own limit: n times the variance of a standardized coefficient that the data do not identify.
local UNIDENTIFIED = 1e5

---@param point plateau.PenalizedPoint
---@param seen plateau.Outcome
---@return plateau.Inference
local function from_likelihood(point, seen)
  local n = seen.weight and core.aggregate(seen.weight, nil, "sum")[1] or seen.n
  local parameters = list.concat(point.intercept and { { part = "incidence", column = 0 } } or {}, point.covered)
  local matrix = covariance.rows(point.covariance, #parameters, list.range(#parameters))
  local inference = { method = "likelihood", parameters = parameters, covariance = matrix }
  covariance.separate_flat(inference, UNIDENTIFIED / n)
  return inference
end

---What is drawn whole: the rows of each patient or cluster, or each row alone.
---@param design plateau.Design
---@return integer[][]
local function units_of(design)
  local subject, units, by_subject = design.problem.outcome.subject, {}, {}
  for _, row in ipairs(design.order) do
    local key = subject and subject[row] or row
    by_subject[key] = by_subject[key] or list.append(units, { {} })[#units]
    table.insert(by_subject[key], row)
  end
  return units
end

---All are drawn from one urn. Fixing the count of events would all but fix the cure fraction.
---@param design plateau.Design
---@param units integer[][]
---@param seed integer
---@return plateau.Problem
local function resample(design, units, seed)
  local n, problem, rows, draws = design.n, design.problem, {}, {}
  for k, draw in ipairs(core.array(core.uniform(#units, seed))) do
    for _, row in ipairs(units[math.ceil(draw * #units)]) do
      rows[#rows + 1], draws[#rows + 1] = row, k
    end
  end
  local seen = problem.outcome:take(rows)
  -- A patient who is drawn twice has two histories.
  seen.history, seen.subject = seen.history and core.group_rows({ core.vector(draws), seen.history }, #rows).of, nil
  local sample = {}
  for _, part in ipairs(PARTS) do
    sample[part] = { forced = core.gather(problem[part].forced, n, rows), candidates = {} }
  end
  return options.merge(sample, { outcome = seen })
end

---@param problem plateau.Problem
---@return table<plateau.Part, { means: plateau.Vector, sds: plateau.Vector }>
local function moments_of(problem)
  local moments = {}
  for _, part in ipairs(PARTS) do
    local means, sds = core.moments(problem[part].forced, problem.outcome.n)
    moments[part] = { means = means, sds = sds }
  end
  return moments
end

---A sample's estimates, standardized as the whole data's are; nil if the sample cannot give them all.
---@param point plateau.PenalizedPoint
---@param own table the sample's moments
---@param whole table the data's
---@param parameters plateau.Parameter[]
---@return number[]?
local function replicate(point, own, whole, parameters)
  local values = {}
  for k, parameter in ipairs(parameters) do
    local part, j =
      parameter.part, --[[@as plateau.Part]]
      parameter.column --[[@as integer]]
    if j == 0 then
      values[k] = point.intercept
    elseif own[part].sds[j] == 0 then
      return nil
    else
      local slope = (point.coefficients[part][j] or 0) / own[part].sds[j]
      values[k] = slope * whole[part].sds[j]
      if part == "incidence" then
        values[1] = values[1] + slope * (whole[part].means[j] - own[part].means[j])
      end
    end
  end
  return values
end

---Draws until enough samples have been fitted, or as many have failed.
---@param design plateau.Design
---@param spec plateau.Spec
---@param parameters plateau.Parameter[]
---@return number[][] replicates
---@return integer failures
local function draw(design, spec, parameters)
  local wanted, whole, zero = spec.bootstrap, moments_of(design.problem), core.vector { 0 }
  local replicates, drawn, units = {}, 0, units_of(design)
  while #replicates < wanted and drawn - #replicates < wanted do
    local jobs = list.map(list.range(math.min(BATCH, wanted - #replicates)), function(k)
      local job = penalized.job(resample(design, units, core.derive_seed(spec.seed, "bootstrap", drawn + k)), spec)
      return options.merge(job, { lambda = { incidence = zero, latency = zero } })
    end)
    for k, path in ipairs(core.penalized_paths(jobs, { threads = spec.threads })) do
      local point = path.points[1]
      if point and point.converged and #from_likelihood(point, jobs[k].outcome).flat == 0 then
        replicates[#replicates + 1] = replicate(point, moments_of(jobs[k]), whole, parameters)
      end
    end
    drawn = drawn + #jobs
  end
  return replicates, drawn - #replicates
end

---@param replicates number[][]
---@return number[][]
local function sample_covariance(replicates)
  local count, places = #replicates, list.range(#replicates[1])
  local means = core.moments(
    list.map(places, function(j)
      return core.vector(list.pluck(replicates, j))
    end),
    count
  )
  return list.map(places, function(j)
    return list.map(places, function(k)
      local sum = 0
      for _, values in ipairs(replicates) do
        sum = sum + (values[j] - means[j]) * (values[k] - means[k])
      end
      return sum / (count - 1)
    end)
  end)
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param point plateau.PenalizedPoint the fit to all rows, with its covariance
---@return plateau.Inference? nil if the likelihood's would be wrong, and no samples were asked for
---@return plateau.Warning?
function bootstrap.inference(design, spec, point)
  if spec.bootstrap == 0 and sandwich.is_needed(design, spec) then
    return nil
  end
  local inference = from_likelihood(point, design.problem.outcome)
  local replicates, failures = {}, 0
  if spec.bootstrap > 0 and not inference.flat[1] then
    replicates, failures = draw(design, spec, inference.parameters)
  end
  local failed = { failures = failures, drawn = failures + #replicates }
  inference.robust = sandwich.is_needed(design, spec)
  if #replicates < math.max(spec.bootstrap, 1) then
    if inference.robust then
      errors.raise "fit: with weights or clusters, this model's errors need bootstrap samples that identify every term"
    end
    return inference, failures > 0 and warnings.new("fit.bootstrap_abandoned", failed) or nil
  end
  inference.method, inference.covariance = "bootstrap", sample_covariance(replicates)
  inference.replicates, inference.failures = #replicates, failures
  local many = failures > #replicates / 10
  return inference, many and warnings.new("fit.bootstrap_redrawn", failed) or nil
end

return bootstrap
