local core = require "plateau.core"

local vector = core.vector
local outcome = {
  time = vector { 1, 2, 3, 4, 5, 9, 9.5, 10 },
  event = vector { 1, 1, 1, 0, 1, 0, 0, 0 },
  entry = vector { 0, 1, 0, 0, 0, 0, 2, 0 },
  lower = vector { 0, 2, 3, 4, 4, 9, 9.5, 10 },
  background = vector { 0, 0.1, 0, 0, 0, 0, 0, 0 },
  subject = vector { 1, 1, 2, 2, 3, 3, 4, 4 },
}
local x = vector { 1, 0, -1, 1, 0, 0.5, -1, 0 }
local model = { law = "logistic", baseline = "spline", cure = "mixture", knots = vector { 1, 5 } }
local problem = { outcome = outcome, latency = { forced = { x } } }
local fit = core.maximize({ { problem = problem, model = model, robust = true, influence = true } }, 1)[1]
local baseline = vector { -1, 1 }

core.baseline_names(model)
core.baseline_is_sound(model, baseline)
core.redundant_columns({ x, x }, #x)
core.standard_errors(fit, { fit.estimate })
core.likelihood(outcome, { model = model, incidence = x, latency = x, baseline = baseline })
local job =
  { model = model, baseline = baseline, incidence = x, latency = x, quantity = "hazard", times = outcome.time }
job.uncertainty, job.standardized, job.z = { covariance = fit.covariance, flat = fit.flat }, { latency = { x } }, 2
core.predict(job)

local shaped = { law = "extreme", baseline = "loglinear", cure = "mixture", shape = { x } }
problem.outcome = { time = outcome.time, event = outcome.event }
core.maximize({ { problem = problem, model = shaped, firth = true } }, 1)

problem.outcome.entry, problem.outcome.history = vector { 0, 0, 0, 0, 4, 0, 0, 0 }, vector { 1, 2, 3, 4, 4, 5, 6, 7 }
core.maximize({ { problem = problem, model = model } }, 1)

local cox = { law = "extreme", baseline = "step", cure = "mixture" }
local rows = core.likelihood({ time = outcome.time, event = outcome.event }, { model = cox, latency = x })
local fitted = { law = "extreme", baseline = "step", cure = "mixture", knots = rows.knots }
core.predict { model = fitted, baseline = rows.baseline, incidence = x, latency = x, quantity = "cured", time = 2.5 }
