-- Penalized likelihood along a grid of lambdas.

local baseline = require "plateau.model.baseline"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local families = require "plateau.model.families"
local lambdas = require "plateau.model.tuning.lambdas"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

---@class plateau.LambdaPath: plateau.Path
---@field points plateau.PenalizedPoint[]
---@field labels table<string, number[]> each point's lambdas and sign penalty
---@field event_times? plateau.Vector
---@field spec plateau.Spec

local penalized = { extend = lambdas.extend }

-- Of the optimality conditions. A fold only has to place one point of a curve.
local TOLERANCE = 1e-8
local FOLD_TOLERANCE = 1e-5

-- A concave penalty's grid, and a preset's, run on until the candidates fit the noise. The cost of that grows with the
-- cube of the rows, so tuning starts with room for so many.
local FIRST_ROOM = 128

---@param spec plateau.Spec
---@return boolean
local function is_concave(spec)
  return spec.penalty == "mcp" or spec.penalty == "scad"
end

---A concave penalty soon stops shrinking, and the fit then follows the noise. Tuning need not look that far.
---@param problem plateau.Problem
---@param spec plateau.Spec
---@return integer?
local function most_candidates(problem, spec)
  if spec.lambda or not is_concave(spec) then
    return nil
  end
  local events, held_out = 0, problem.held_out
  for row, event in ipairs(problem.outcome.event) do
    events = events + (event == 1 and not (held_out and held_out[row] == 1) and 1 or 0)
  end
  return math.max(1, events // (families.of(spec).events_per_candidate or 2))
end

---What the solver needs to fit this model to a problem, short of the lambdas.
---@param problem plateau.Problem
---@param spec plateau.Spec
---@return plateau.PenalizedJob
function penalized.job(problem, spec)
  return options.merge(problem, {
    model = families.model(spec),
    penalty = is_concave(spec) and spec.penalty or "enet",
    alpha = spec.alpha,
    gamma = spec.gamma,
    most_candidates = most_candidates(problem, spec),
    tolerance = problem.held_out and FOLD_TOLERANCE or TOLERANCE,
    covariance = not spec.candidates,
    scores_only = problem.held_out and not spec.lambda,
  })
end

---@param problem plateau.Problem
---@param spec plateau.Spec
---@return plateau.Lambdas
function penalized.grid(problem, spec)
  local grid = lambdas.choose(core.penalized_paths({ penalized.job(problem, spec) }, { threads = 1 })[1], spec)
  grid.room = not spec.lambda and (is_concave(spec) or families.of(spec).preset) and FIRST_ROOM or nil
  return grid
end

---The same grid with more room, if the best point has over half of it.
---@param grid plateau.Lambdas
---@param path plateau.LambdaPath
---@param best integer
---@return plateau.Lambdas?
function penalized.widen(grid, path, best)
  if grid.room and path.parameters[best] - path.parameters[1] > grid.room / 2 then
    local wider = options.merge(grid, { room = 4 * grid.room })
    wider.found = nil
    return wider
  end
end

---The points of all sign penalties, one after another. A fit that saturated, or did not converge, has `false`.
---@param paths plateau.PenalizedPath[]
---@return (plateau.PenalizedPoint|false)[]
local function joined(paths)
  local points = {}
  for _, path in ipairs(paths) do
    for k, point in ipairs(path.points) do
      points[#points + 1] = point and (point.converged or k == 1) and point
    end
  end
  return points
end

---@param kept integer[] positions among the joined points
---@param grid plateau.Lambdas
---@param signs number[]
---@return table<string, number[]>
local function labels_of(kept, grid, signs)
  local size, labels = #grid.latency, { incidence = {}, latency = {}, sign_penalty = {} }
  for k, position in ipairs(kept) do
    local place = (position - 1) % size + 1
    labels.incidence[k], labels.latency[k] = grid.incidence[place], grid.latency[place]
    labels.sign_penalty[k] = signs[(position - 1) // size + 1]
  end
  labels.incidence = grid.separate and labels.incidence or nil
  return labels
end

---A fold stands where it stopped at any point that it did not reach.
---@param points (plateau.PenalizedPoint|false)[]
---@param null plateau.PenalizedPoint
---@param kept integer[]
---@param spec plateau.Spec
---@return table
local function path_of(points, null, kept, spec)
  for k = 1, #points do
    points[k] = points[k] or points[k - 1] or null
  end
  local besides = (spec.cure and 1 or 0) + #core.baseline_names(families.model(spec))
  local path, loglik, parameters, score = { points = {}, spec = spec }, {}, {}, {}
  for k, position in ipairs(kept) do
    local point = points[position] --[[@as plateau.PenalizedPoint]]
    path.points[k], loglik[k], parameters[k], score[k] = point, point.loglik, point.count + besides, point.score
  end
  path.loglik, path.parameters, path.score = core.vector(loglik), core.vector(parameters), core.vector(score)
  return path
end

---@param grid plateau.Lambdas
---@param last integer? the last point that was reached
local function refuse_unreached(grid, last)
  local reached = last and grid.latency[last]
  local where = not last and "at every lambda tried"
    or grid.separate and ("below lambda = { incidence = %.3g, latency = %.3g }"):format(grid.incidence[last], reached)
    or ("below lambda = %.3g"):format(reached)
  errors.raise("the fit saturates %s: its coefficients grow too many or too large; use a larger lambda", where)
end

---Runs the jobs along the grid. On an extended one, each goes on from where it stopped, if it got that far.
---@param jobs plateau.PenalizedJob[]
---@param grid plateau.Lambdas
---@param threads integer?
---@return plateau.PenalizedPath[]
local function follow(jobs, grid, threads)
  local earlier = grid.found or {}
  local done = earlier[1] and #earlier[1].points or 0
  local lambda = {}
  for _, part in ipairs(PARTS) do
    lambda[part] = core.vector(table.move(grid[part], done + 1, #grid[part], 1, {}))
  end
  for k, job in ipairs(jobs) do
    local last = earlier[k] and earlier[k].points[done]
    if done == 0 or last and last.converged then
      job.lambda, job.run_length, job.start = lambda, grid.run_length - done, last or nil
    end
  end
  local found = core.penalized_paths(jobs, { threads = threads })
  for k, path in ipairs(earlier) do
    for point = 1, #lambda.latency do
      path.points[done + point] = found[k].points[point] or false
    end
  end
  grid.found = grid.found or found
  return grid.found
end

---Every path has the points that the first problem's fit reached.
---@param problems plateau.Problem[]
---@param grid plateau.Lambdas
---@param spec plateau.Spec
---@return plateau.LambdaPath[]
function penalized.paths(problems, grid, spec)
  local signs = not spec.sign_penalty and families.of(spec).sign_penalties or { spec.sign_penalty or 0 }
  local jobs = {}
  for _, problem in ipairs(problems) do
    local job = penalized.job(problem, spec)
    job.most_candidates = grid.room and math.min(grid.room, job.most_candidates or grid.room) or job.most_candidates
    for _, sign in ipairs(signs) do
      jobs[#jobs + 1] = options.merge(job, { sign_penalty = sign })
    end
  end
  local found = follow(jobs, grid, spec.threads)
  local points = list.map(problems, function(_, k)
    return joined(table.move(found, (k - 1) * #signs + 1, k * #signs, 1, {}))
  end)

  local kept = list.filter(list.range(#points[1]), function(position)
    return points[1][position]
  end)
  if #kept == 0 or spec.lambda and #kept < #points[1] then
    refuse_unreached(grid, kept[#kept])
  end
  local labels = labels_of(kept, grid, signs)
  return list.map(points, function(some, k)
    local first = found[(k - 1) * #signs + 1]
    local path = path_of(some, first.null, kept, spec)
    path.labels, path.event_times = labels, first.event_times
    path.nested, path.whole = grid.run_length == #some, #kept == #some
    return path
  end)
end

---@param path plateau.LambdaPath
---@return string[]
---@return number[][]
function penalized.points(path)
  local labels = path.labels
  local names = labels.incidence and { "lambda_incidence", "lambda_latency" } or { "lambda" }
  local columns = labels.incidence and { labels.incidence, labels.latency } or { labels.latency }
  if families.of(path.spec).sign_penalties then
    names[#names + 1], columns[#columns + 1] = "sign_penalty", labels.sign_penalty
  end
  return names, columns
end

---@param path plateau.LambdaPath
---@param position integer
---@return plateau.Estimate
function penalized.estimate(path, position)
  local point = path.points[position]
  return {
    coefficients = point.coefficients,
    intercept = point.intercept,
    baseline = baseline.of_numbers(path.spec, point.baseline, path.event_times),
    loglik = point.loglik,
    parameters = math.floor(path.parameters[position]),
    unidentified = point.unidentified,
    warning_records = { not point.converged and warnings.new "fit.not_converged" or nil },
  }
end

return penalized
