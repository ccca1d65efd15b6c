-- Standard errors of the unpenalized Cox models: by the bootstrap (Cai et al. 2012), or from the profile likelihood.

local core = require "plateau.core"
local covariance = require "plateau.model.covariance"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local penalized = require "plateau.model.engines.penalized"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local bootstrap = {}

-- Samples are copies of the data, so only this many exist at once.
local BATCH = 32

-- The solver's own limit: n times the variance of a standardized coefficient that the data do not identify.
local UNIDENTIFIED = 1e5

---@param point plateau.PenalizedPoint
---@param n integer
---@return plateau.Inference
local function from_likelihood(point, n)
  local parameters = list.concat(point.intercept and { { part = "incidence", column = 0 } } or {}, point.covered)
  local matrix = covariance.rows(point.covariance, #parameters, list.range(#parameters))
  local inference = { method = "likelihood", parameters = parameters, covariance = matrix }
  covariance.separate_flat(inference, UNIDENTIFIED / n)
  return inference
end

---All rows are drawn from one urn. Fixing the count of events would all but fix the cure fraction.
---@param design plateau.Design
---@param seed integer
---@return plateau.Problem
local function resample(design, seed)
  local n, problem = design.n, design.problem
  local rows = list.map(core.uniform(n, seed), function(draw)
    return design.order[math.ceil(draw * n)]
  end)
  local sample = { outcome = problem.outcome:take(rows) }
  for _, part in ipairs(PARTS) do
    sample[part] = { forced = core.take(problem[part].forced, n, rows), candidates = {} }
  end
  return sample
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
  local replicates, drawn = {}, 0
  while #replicates < wanted and drawn - #replicates < wanted do
    local jobs = list.map(list.range(math.min(BATCH, wanted - #replicates)), function(k)
      local job = penalized.job(resample(design, core.derive_seed(spec.seed, "bootstrap", drawn + k)), spec)
      return options.merge(job, { lambda = { incidence = zero, latency = zero } })
    end)
    for k, path in ipairs(core.penalized_paths(jobs, { threads = spec.threads })) do
      local point = path.points[1]
      if point and point.converged and #from_likelihood(point, design.n).flat == 0 then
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
---@return plateau.Inference
---@return plateau.Warning?
function bootstrap.inference(design, spec, point)
  local inference = from_likelihood(point, design.n)
  if spec.bootstrap == 0 or inference.flat[1] then
    return inference
  end
  local replicates, failures = draw(design, spec, inference.parameters)
  local failed = { failures = failures, drawn = failures + #replicates }
  if #replicates < spec.bootstrap then
    return inference, warnings.new("fit.bootstrap_abandoned", failed)
  end
  inference.method, inference.covariance = "bootstrap", sample_covariance(replicates)
  inference.replicates, inference.failures = #replicates, failures
  local many = failures > #replicates / 10
  return inference, many and warnings.new("fit.bootstrap_redrawn", failed) or nil
end

return bootstrap
