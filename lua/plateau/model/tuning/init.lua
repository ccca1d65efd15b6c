-- Fits a whole path and chooses a point on it: by cross-validation, by an information criterion, or as given.

local core = require "plateau.core"
local diagnosis = require "plateau.model.diagnosis"
local errors = require "plateau.base.errors"
local folds = require "plateau.model.tuning.folds"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local methods = require "plateau.model.methods"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local warnings = require "plateau.base.warnings"
local weights = require "plateau.model.tuning.weights"

local HELD_OUT = require("plateau.model.tuning.options").HELD_OUT
local PARTS = require "plateau.model.parts"

---Each vector has one value a point, the sparsest first. A path may end before its grid does.
---@class plateau.Path
---@field loglik plateau.Vector of the training rows
---@field parameters plateau.Vector how many are not zero
---@field score? plateau.Vector of the held-out rows
---@field nested? boolean false if the points are not in order of sparsity, as on a grid of two lambdas
---@field whole? boolean false if the path ended before its grid

---@class plateau.Engine
---@field grid fun(problem: plateau.Problem, spec: plateau.Spec): any
---@field paths fun(problems: plateau.Problem[], grid: any, spec: plateau.Spec): plateau.Path[]
---@field extend? fun(grid: any): any a longer grid, or nil
---@field widen? fun(grid: any, path: any, best: integer): any the grid for larger models, or nil if none are wanted
---@field points fun(path: any): string[], (plateau.Vector|number[])[] the step or lambda of each point
---@field estimate fun(path: any, point: integer, spec: plateau.Spec): plateau.Estimate

---@class plateau.Tuned: plateau.Warned
---@field estimate plateau.Estimate
---@field engine plateau.Engine
---@field path plateau.Path on all rows
---@field best integer the chosen point
---@field chosen table<string, number> its step or lambda
---@field tuning plateau.Frame one row a point
---@field criterion? string nil if the point was given
---@field cutoff? number if the criterion needed one

---Larger is better.
---@class plateau.TuningCurve
---@field merit number[]
---@field se? plateau.Vector
---@field folds? integer
---@field names string[]
---@field columns (number[]|plateau.Vector)[] for the tuning frame

local tuning = {}

local MOST_EXTENSIONS = 3
local EVENTS_PER_COEFFICIENT = 10 -- with this many, an unpenalized fit is sound

---@param paths plateau.Path[] one a fold
---@param points integer
---@param criterion string
---@return plateau.TuningCurve
local function held_out_curve(paths, points, criterion)
  local scores, mean, se = core.average_curves(list.pluck(paths, "score"), points)
  local names = { "score", "se" }
  for fold, values in ipairs(scores) do
    if values[1] ~= values[1] then
      errors.raise("fold %d has no pair of patients for %s to compare; use fewer folds or loglik", fold, criterion)
    end
    names[2 + fold] = "fold" .. fold
  end
  if #scores == 1 then
    return { merit = core.array(mean), names = { "score" }, columns = scores }
  end
  return {
    merit = core.array(mean),
    se = se,
    folds = #paths,
    names = names,
    columns = list.concat({ mean, se }, scores),
  }
end

---@param design plateau.Design
---@param path plateau.Path
---@param criterion string
---@return plateau.TuningCurve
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

---Ties go to the sparser point.
---@param curve plateau.TuningCurve
---@param path plateau.Path
---@param rule string
---@return integer chosen
---@return integer best
local function choose(curve, path, rule)
  local merit, best = curve.merit, 1
  for k = 2, #merit do
    best = merit[k] > merit[best] + 1e-12 and k or best
  end
  -- C-Mix's standard deviation has the number of folds as its divisor.
  local slack = rule == "best" and 1e-12 or curve.se[best] * (rule == "1sd" and math.sqrt(curve.folds - 1) or 1)
  local chosen, size = best, path.nested == false and path.parameters or list.range(#merit)
  for k = 1, #merit do
    chosen = merit[k] >= merit[best] - slack and size[k] < size[chosen] and k or chosen
  end
  return chosen, best
end

---@param spec plateau.Spec
---@param path plateau.Path
---@param point integer
---@param curve plateau.TuningCurve?
---@return plateau.Tuned
local function tuned_at(spec, path, point, curve)
  local engine = assert(methods.of(spec).engine)
  local names, columns = engine.points(path)
  local chosen = {}
  for j, name in ipairs(names) do
    chosen[name] = columns[j][point]
  end
  return {
    estimate = engine.estimate(path, point, spec),
    engine = engine,
    path = path,
    best = point,
    chosen = chosen,
    tuning = frame.new(
      list.concat(names, { "loglik", "parameters" }, curve and curve.names or {}),
      list.concat(columns, { path.loglik, path.parameters }, curve and curve.columns or {})
    ),
  }
end

---@param design plateau.Design
---@param spec plateau.Spec
---@return boolean
local function has_few_candidates(design, spec)
  local count = 0
  for _, part in ipairs(PARTS) do
    count = count + #design.terms[part].forced + #design.terms[part].candidates
  end
  return count * EVENTS_PER_COEFFICIENT <= math.min(design.events, spec.cure and design.n - design.events or design.n)
end

---The adaptive lasso's weights come from an unpenalized fit, or else a tuned lasso. Each fold makes that fit on its own
---rows, or its held-out rows would have helped to choose its candidates.
---@param design plateau.Design
---@param problems plateau.Problem[]
---@param spec plateau.Spec
---@return plateau.Problem[]
local function adapted(design, problems, spec)
  local engine = assert(methods.of(spec).engine)
  local lasso = options.merge(spec, { penalty = "lasso", alpha = 1, criterion = "loglik", rule = "best" })
  lasso.lambda, lasso.grid, lasso.separate_lambdas, lasso.lambdas = nil, nil, false, 50
  local chosen = has_few_candidates(design, spec) and { lambda = 0 } or tuning.run(design, lasso).chosen
  lasso.lambda = chosen.lambda or { incidence = chosen.lambda_incidence, latency = chosen.lambda_latency }
  return list.map(engine.paths(problems, engine.grid(problems[1], lasso), lasso), function(path, k)
    return weights.adapt(problems[k] --[[@as plateau.PenalizedJob]], engine.estimate(path, #path.loglik, lasso))
  end)
end

---@param design plateau.Design
---@param problems plateau.Problem[] all rows, then the folds
---@param spec plateau.Spec
---@return plateau.Tuned
---@return plateau.Warning?
local function search(design, problems, spec)
  local engine = assert(methods.of(spec).engine)
  local grid = engine.grid(problems[1], spec)
  local path, curve, point, at_end, overfitted
  local extensions = 0
  while grid do
    local paths = engine.paths(problems, grid, spec)
    path = table.remove(paths, 1)
    curve = #paths > 0 and held_out_curve(paths, #path.loglik, spec.criterion)
      or information_curve(design, path, spec.criterion)
    local best
    point, best = choose(curve, path, spec.rule)
    at_end = best == #path.loglik and best > 1 and path.whole ~= false
    overfitted = #paths == 0 and path.parameters[point] - path.parameters[1] > design.events / 2
    local wider = engine.widen and engine.widen(grid, path, best)
    local goes_on = at_end and not overfitted and extensions < MOST_EXTENSIONS and engine.extend
    extensions, grid = extensions + (wider and 0 or 1), wider or goes_on and engine.extend(grid)
  end
  local tuned = tuned_at(spec, path, point, curve)
  tuned.criterion = spec.criterion
  return tuned,
    overfitted and warnings.new("fit.overfitted", { criterion = spec.criterion:upper() })
      or at_end and not engine.extend and #path.loglik > spec.max_steps and warnings.new "fit.last_step"
      or nil
end

---@param problem plateau.Problem
---@param spec plateau.Spec
---@return plateau.Tuned
local function as_given(problem, spec)
  local engine = assert(methods.of(spec).engine)
  local path = engine.paths({ problem }, engine.grid(problem, spec), spec)[1]
  return tuned_at(spec, path, #path.loglik)
end

---@param design plateau.Design
---@param spec plateau.Spec
---@return plateau.Tuned
function tuning.run(design, spec)
  local given, cutoff = spec.steps or spec.lambda, nil
  if not given and spec.criterion ~= "loglik" then
    local honoured = HELD_OUT[spec.criterion] and { "lower", "cause" } or { "entry", "lower", "cause", "background" }
    design.problem.outcome:refuse_beyond(
      honoured,
      ('tuning by %s, unlike criterion = "loglik",'):format(spec.criterion)
    )
  end
  if spec.weights then
    weights.check_names(design, spec)
  end
  if spec.criterion == "cure_c" then
    cutoff = spec.cutoff or mle.cutoff(design.problem.outcome)
  end
  -- The fit on all rows joins the folds' batch, which keeps every thread busy.
  local problems = { folds.whole(design, spec) }
  if not given and HELD_OUT[spec.criterion] then
    list.append(problems, folds.problems(design, spec, cutoff))
  end
  if spec.penalty == "adaptive" then
    problems = adapted(design, problems, spec)
  end
  local tuned, warning
  if given then
    tuned = as_given(problems[1], spec)
  else
    tuned, warning = search(design, problems, spec)
  end
  tuned.cutoff = cutoff
  return warnings.attach(
    tuned,
    tuned.estimate.warning_records,
    diagnosis.of_point(design, spec, tuned.estimate),
    { warning }
  )
end

return tuning
