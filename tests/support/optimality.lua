-- The log-likelihood and optimality conditions of a penalized fit, from its public fields and the textbook formulas.
local list = require "plateau.base.list"

local optimality = {}

local function sum(count, term)
  local total = 0
  for i = 1, count do
    total = total + term(i)
  end
  return total
end

local function standardized(values)
  local n = #values
  local mean = sum(n, function(i)
    return values[i] / n
  end)
  local variance = sum(n, function(i)
    return (values[i] - mean) ^ 2 / (n - 1)
  end)
  return list.map(values, function(value)
    return (value - mean) / math.sqrt(variance)
  end)
end

-- The cumulative hazard at a time, and the hazard or jump there, at the means.
local function baseline_at(fit, time)
  local baseline = fit.baseline
  if not baseline.times then
    local cumulative = (baseline.rate * time) ^ baseline.shape
    return cumulative, baseline.shape * cumulative / time
  end
  local k = #list.filter(baseline.times, function(jump_time)
    return jump_time <= time
  end)
  local cumulative = baseline.hazard[k] or 0
  return fit.cure and time > baseline.times[#baseline.times] and math.huge or cumulative,
    cumulative - (baseline.hazard[k - 1] or 0)
end

-- Each row's share of the log-likelihood, its derivatives in the two predictors, and its weight in a risk set.
function optimality.rows(fit, d)
  local time, event = d:column(d.outcome.time), d:column(d.outcome.event)
  local predicted = fit:predict(d)
  local risk, prior = predicted:column "risk", fit.cure and predicted:column "susceptible" or {}
  return list.map(time, function(t, i)
    local pi, cumulative, hazard = prior[i] or 1, baseline_at(fit, t)
    local H = cumulative * math.exp(risk[i])
    local survival = 1 - pi + pi * math.exp(-H)
    local q = event[i] == 1 and 1 or pi * math.exp(-H) / survival
    return {
      time = t,
      event = event[i],
      loglik = event[i] == 1 and math.log(pi * hazard) + risk[i] - H or math.log(survival),
      incidence = q - pi,
      latency = event[i] - (q > 0 and q * H or 0),
      exposure = q * math.exp(risk[i]),
    }
  end)
end

function optimality.loglik(fit, d)
  local rows = optimality.rows(fit, d)
  return sum(#rows, function(i)
    return rows[i].loglik
  end)
end

local function penalty_slope(spec, lambda, size)
  local sparse, gamma = lambda * spec.alpha, spec.gamma
  local slope = spec.penalty == "mcp" and math.max(sparse - size / gamma, 0)
    or spec.penalty == "scad" and math.min(sparse, math.max(gamma * sparse - size, 0) / (gamma - 1))
    or sparse
  return slope + (lambda - sparse) * size
end

-- How far the baseline and the intercept are from their own equations.
local function unpenalized_gap(fit, rows)
  local function mean(term)
    return math.abs(sum(#rows, function(i)
      return term(rows[i]) / #rows
    end))
  end
  local gap = mean(function(row)
    return row.incidence
  end)
  for _, time in ipairs(fit.baseline.times or { math.huge }) do
    local _, jump = baseline_at(fit, time)
    gap = math.max(
      gap,
      mean(function(row)
        return not fit.baseline.times and row.latency
          or (row.time == time and row.event or 0) - (row.time >= time and jump * row.exposure or 0)
      end)
    )
  end
  return math.max(gap, fit.model == "weibull" and mean(function(row)
    return row.event / fit.shape + row.latency * math.log(row.time)
  end) or 0)
end

-- The largest violation of the optimality conditions. `weight_of(part, name)` is a term's multiple of lambda, or nil if
-- the part does not have it.
function optimality.gap(fit, d, weight_of)
  local rows, chosen = optimality.rows(fit, d), fit.chosen or { lambda = 0 }
  local gap, softness = unpenalized_gap(fit, rows), 1 / math.sqrt(#rows)
  local function soft_sign(value)
    return value / (math.abs(value) + softness)
  end
  for part, other in pairs { incidence = "latency", latency = "incidence" } do
    local own, partners = fit:coef(part, { standardized = true }), fit:coef(other, { standardized = true })
    for _, name in ipairs(d:names()) do
      local weight, value = weight_of(part, name), own[name] or 0
      if weight then
        local x = standardized(d:column(name))
        local score = sum(#x, function(i)
          return x[i] * rows[i][part] / #x
        end)
        if weight > 0 then
          local disagreement = soft_sign(value) - soft_sign(partners[name] or 0)
          score = score - (chosen.sign_penalty or 0) / 2 * disagreement * softness / (math.abs(value) + softness) ^ 2
        end
        local lambda = (chosen.lambda or chosen["lambda_" .. part]) * weight
        local slope = weight > 0 and penalty_slope(fit.spec, lambda, math.abs(value)) or 0
        gap = math.max(gap, value == 0 and math.abs(score) - slope or math.abs(score - slope * value / math.abs(value)))
      else
        assert(value == 0, name .. " is not in " .. part)
      end
    end
  end
  return gap
end

return optimality
