-- A trial from a known Weibull cure model, and its true margins.

local frame = require "plateau.data.frame"
local list = require "plateau.base.list"

local SPEC = { incidence = "arm x", latency = "arm x", threads = 1 }
local INCIDENCE, LATENCY, SHAPE, AT = { _cons = 0.5, arm = -0.6, x = 0.7 }, { arm = -0.3, x = 0.4 }, 1.3, 2

local function susceptible(arm, x)
  return 1 / (1 + math.exp(-INCIDENCE._cons - INCIDENCE.arm * arm - INCIDENCE.x * x))
end

local function risk(arm, x)
  return math.exp(LATENCY.arm * arm + LATENCY.x * x)
end

local function survival(arm, x, time)
  return 1 + susceptible(arm, x) * (math.exp(-risk(arm, x) * time ^ SHAPE) - 1)
end

local QUANTITIES = {
  cured = function(arm, x)
    return 1 - susceptible(arm, x)
  end,
  survival = function(arm, x)
    return survival(arm, x, AT)
  end,
  rmst = function(arm, x)
    local area = 0
    for k = 0.5, 20 do
      area = area + survival(arm, x, AT * k / 20) * AT / 20
    end
    return area
  end,
}

-- `lost` gives a patient's chance that x is missing. The site has no effect, but goes with x.
local function cohort(trial, n, draw, lost)
  local rows = list.map(list.range(n), function(i)
    local arm, site = i % 2, math.floor(3 * trial.uniform())
    local x = draw and draw(trial, site) or trial.normal()
    local failure = trial.uniform() < susceptible(arm, x) and (-math.log(trial.uniform()) / risk(arm, x)) ^ (1 / SHAPE)
    local last = 2 + 6 * trial.uniform()
    local row = { arm = arm, site = site, whole = x, t = math.min(failure or last, last), e = (failure or last) < last }
    row.x = not (lost and trial.uniform() < lost(row)) and x or nil
    return row
  end)
  return frame.from_records({ "arm", "site", "x", "whole", "t", "e" }, rows):stset { time = "t", event = "e" }
end

-- The means of the control and of the treated, over the cohort's own patients.
local function means(d, quantity)
  local xs = d:column "whole"
  return list.map({ 0, 1 }, function(arm)
    local sum = 0
    for _, x in ipairs(xs) do
      sum = sum + QUANTITIES[quantity](arm, x)
    end
    return sum / #xs
  end)
end

return { SPEC = SPEC, AT = AT, incidence = INCIDENCE, latency = LATENCY, cohort = cohort, means = means }
