-- Fits a whole path and chooses a point on it: by cross-validation, by an information criterion, or as given.

local core = require "plateau.core"
local engines = require "plateau.model.engines"
local errors = require "plateau.base.errors"
local folds = require "plateau.model.folds"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local specs = require "plateau.model.spec"

---@class plateau.Tuned
---@field estimate plateau.Estimate
---@field engine plateau.Engine
---@field path plateau.Path on all rows
---@field best integer the chosen point
---@field chosen table<string, number> its step or lambda
---@field tuning plateau.Frame one row a point
---@field criterion? string nil if the point was given
---@field cutoff? number if the criterion needed one
---@field warnings string[]

---Larger is better.
---@class plateau.Curve
---@field merit number[]
---@field se? number[]
---@field names string[]
---@field columns (number[]|plateau.Vector)[] for the tuning frame

local tuning = {}

local MOST_EXTENSIONS = 3

---A path that ended early carries its last value.
---@param values plateau.Vector
---@param points integer
---@return number[]
local function carried(values, points)
  local result = core.array(values)
  for k = #result + 1, points do
    result[k] = result[k - 1]
  end
  return table.move(result, 1, points, 1, {})
end

---@param paths plateau.Path[] one a fold
---@param points integer
---@param criterion string
---@return plateau.Curve
local function held_out_curve(paths, points, criterion)
  local mean, se = {}, {}
  local curve = { merit = mean, se = se, names = { "score", "se" }, columns = { mean, se } }
  local scores = list.map(paths, function(path)
    return carried(path.score --[[@as plateau.Vector]], points)
  end)
  for fold, values in ipairs(scores) do
    if values[1] ~= values[1] then
      errors.raise("fold %d has no pair of patients for %s to compare; use fewer folds or loglik", fold, criterion)
    end
    curve.names[2 + fold], curve.columns[2 + fold] = "fold" .. fold, values
  end
  local count = #scores
  for k = 1, points do
    local sum, squares = 0, 0
    for fold = 1, count do
      sum = sum + scores[fold][k]
    end
    for fold = 1, count do
      squares = squares + (scores[fold][k] - sum / count) ^ 2
    end
    mean[k], se[k] = sum / count, (squares / (count - 1) / count) ^ 0.5
  end
  return curve
end

---@param design plateau.Design
---@param path plateau.Path
---@param criterion string
---@return plateau.Curve
local function information_curve(design, path, criterion)
  local n, offered = design.n, #design.terms.incidence.candidates + #design.terms.latency.candidates
  local log_choices = { [0] = 0 }
  for k = 1, offered do
    log_choices[k] = log_choices[k - 1] + math.log((offered - k + 1) / k)
  end
  local values = list.map(path.loglik, function(loglik, point)
    local k = path.parameters[point]
    local penalties = {
      aic = 2 * k,
      aicc = k < n - 1 and 2 * k * n / (n - k - 1) or math.huge,
      bic = k * math.log(n),
      ebic = k * math.log(n) + 2 * (log_choices[k - path.parameters[1]] or 0),
    }
    return penalties[criterion] - 2 * loglik
  end)
  local merit = list.map(values, function(value)
    return -value
  end)
  return { merit = merit, names = { criterion }, columns = { values } }
end

---Points run from sparse to dense, and ties go to the sparser.
---@param curve plateau.Curve
---@param rule string
---@return integer chosen
---@return integer best
local function choose(curve, rule)
  local merit, best = curve.merit, 1
  for k = 2, #merit do
    best = merit[k] > merit[best] + 1e-12 and k or best
  end
  if rule == "1se" and curve.se then
    for k = 1, best do
      if merit[k] >= merit[best] - curve.se[best] then
        return k, best
      end
    end
  end
  return best, best
end

---@param engine plateau.Engine
---@param path plateau.Path
---@param point integer
---@param curve plateau.Curve?
---@return plateau.Tuned
local function outcome(engine, path, point, curve)
  local names, columns = engine.points(path)
  local chosen = {}
  for j, name in ipairs(names) do
    chosen[name] = columns[j][point]
  end
  return {
    estimate = engine.estimate(path, point),
    engine = engine,
    path = path,
    best = point,
    chosen = chosen,
    tuning = frame.new(
      list.concat(names, { "loglik", "parameters" }, curve and curve.names or {}),
      list.concat(columns, { path.loglik, path.parameters }, curve and curve.columns or {})
    ),
    warnings = {},
  }
end

---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Tuned
function tuning.run(design, spec)
  local engine = engines.choose(spec)
  local grid = engine.grid(design.problem, spec)
  if spec.steps or spec.lambda or not spec.candidates then
    local path = engine.paths({ design.problem }, grid, spec)[1]
    return outcome(engine, path, #path.loglik)
  end

  local held_out, cutoff = specs.is_held_out(spec.criterion), nil
  if spec.criterion == "cure_c" then
    cutoff = spec.cutoff or require("plateau.model.mle").cutoff(design.problem.time, design.problem.event)
  end
  -- The fit on all rows joins the folds' batch, which keeps every thread busy.
  local problems = list.concat({ design.problem }, held_out and folds.problems(design, spec, cutoff) or {})
  local path, curve, point, at_end
  for _ = 0, MOST_EXTENSIONS do
    local paths = engine.paths(problems, grid, spec)
    path = table.remove(paths, 1)
    curve = held_out and held_out_curve(paths, #path.loglik, spec.criterion)
      or information_curve(design, path, spec.criterion)
    local best
    point, best = choose(curve, spec.rule)
    at_end = best == #path.loglik and best > 1
    grid = at_end and engine.extend and engine.extend(grid)
    if not grid then
      break
    end
  end

  local tuned = outcome(engine, path, point, curve)
  tuned.criterion, tuned.cutoff = spec.criterion, cutoff
  if at_end and spec.method == "gmifs" and #path.loglik > spec.max_steps then
    tuned.warnings[1] = "Tuning chose the last step, so a longer path may fit better: raise max_steps."
  end
  return tuned
end

return tuning
