local cohorts = require "support.cohorts"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "support"

local near = support.near
local PATIENT = plateau.frame({ "x", "z" }, { { 0.7 }, { -1 } })

-- The same model with one of its parameters moved.
local function moved(model, parameter, step)
  local copy = setmetatable(
    require("plateau.io.json").decode(require("plateau.io.json").encode(model), "copy"),
    getmetatable(model)
  )
  if parameter.column == 0 then
    copy.intercept = copy.intercept + step
  elseif parameter.part then
    local term = copy.terms[parameter.part][parameter.column]
    term.coefficient = term.coefficient + step
  elseif parameter.name == "q" then
    copy.baseline.q = copy.baseline.q + step
  else
    local name = parameter.name:sub(5)
    copy.baseline[name] = copy.baseline[name] * math.exp(step)
  end
  return copy
end

local function logit(p)
  return math.log(p / (1 - p))
end

local SCALES = {
  cured = logit,
  cured_2 = logit,
  survival_2 = function(p)
    return -math.log(-math.log(p))
  end,
}

describe("prediction intervals", function()
  for _, family in ipairs { "weibull", "exponential", "loglogistic", "gengamma" } do
    it("equal the delta method by finite differences: " .. family, function()
      local model = plateau.fit(cohorts.of(cohorts.draw {}), { incidence = "x", latency = "z x", model = family })
      local predicted = model:predict(PATIENT, { times = 2, level = 90 })
      for name, scale in pairs(SCALES) do
        local function value(other)
          return scale(other:predict(PATIENT, { times = 2, intervals = false }):column(name)[1])
        end
        local slopes = list.map(model.inference.parameters, function(parameter)
          return (value(moved(model, parameter, 1e-5)) - value(moved(model, parameter, -1e-5))) / 2e-5
        end)
        local variance = 0
        for j, row in ipairs(model.inference.covariance) do
          for k, entry in ipairs(row) do
            variance = variance + slopes[j] * entry * slopes[k]
          end
        end
        local margin = 1.6448536269514722 * math.sqrt(variance)
        near(value(model) - margin, scale(predicted:column(name .. "_lower")[1]), 1e-6, name)
        near(value(model) + margin, scale(predicted:column(name .. "_upper")[1]), 1e-6, name)
      end
    end)
  end

  it("are missing with the patient's prediction, and exact at time zero", function()
    local model = plateau.fit(cohorts.of(cohorts.draw {}), { incidence = "x", latency = "z" })
    local predicted = model:predict(plateau.frame({ "x", "z" }, { { 0, 0, 1 }, { 0, 0 / 0, 1 } }), { times = 0 })
    near({ 1, 0 / 0, 1 }, predicted:column "survival_0_lower", 0)
    near(predicted:column "cured_upper", predicted:column "cured_0_upper", 1e-15)
  end)

  it("give the chance of cure given survival so far", function()
    local model = plateau.fit(cohorts.of(cohorts.draw {}))
    model.intercept, model.baseline = logit(0.7), { family = "weibull", shape = 1, rate = math.log(2) }
    near(0.4615, model:predict(PATIENT, { times = 1 }):column("cured_1")[1], 5e-5)
  end)
end)
