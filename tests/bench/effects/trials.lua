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

-- The hazard of other causes, where there are any.
local function other_hazard(x)
  return 0.08 * math.exp(0.3 * x)
end

function QUANTITIES.incidence(arm, x)
  local sum, STEPS = 0, 100
  for k = 1, STEPS do
    local fall = survival(arm, x, AT * (k - 1) / STEPS) - survival(arm, x, AT * k / STEPS)
    sum = sum + fall * math.exp(-other_hazard(x) * AT * (k - 0.5) / STEPS)
  end
  return sum
end

-- How each kind of outcome is declared, and what it makes of a patient's row. No row means that they are never seen.
local OUTCOMES = {
  plain = { { time = "t", event = "e" } },
  entry = {
    { time = "t", event = "e", entry = "entry" },
    function(row, uniform)
      row.entry = 0.6 * uniform ^ 2
      return row.entry < row.t and row
    end,
  },
  competing = {
    { time = "t", event = "cause", event_values = 1, competing_values = 2 },
    function(row, uniform)
      local other = -math.log(uniform) / other_hazard(row.whole)
      row.cause = other < row.t and 2 or row.e and 1 or 0
      row.t, row.e = math.min(row.t, other), row.cause == 1
      return row
    end,
  },
  background = {
    { time = "t", event = "e", background = "rate" },
    function(row, uniform)
      row.rate = 0.02 * (1 + row.site)
      row.t, row.e = math.min(row.t, -math.log(uniform) / row.rate), row.e or -math.log(uniform) / row.rate < row.t
      return row
    end,
  },
  weights = {
    { time = "t", event = "e", weight = "weight" },
    function(row, uniform)
      row.weight = row.e and 1 or 2
      return uniform < 1 / row.weight and row
    end,
  },
  intervals = {
    { left = "left", right = "right" },
    function(row, uniform, last)
      local gap = 0.3 + 0.4 * uniform
      local final = last // gap * gap
      row.e = row.e and row.t <= final
      row.left, row.right = row.e and row.t // gap * gap or final, row.e and (row.t // gap + 1) * gap or nil
      row.t = row.right or final
      return row
    end,
  },
}

-- `lost` gives a patient's chance that x is missing. The site has no effect, but goes with x.
local function cohort(trial, n, draw, lost, outcome)
  local declared, observe = table.unpack(OUTCOMES[outcome or "plain"])
  local rows = {}
  for i = 1, n do
    local arm, site = i % 2, math.floor(3 * trial.uniform())
    local x = draw and draw(trial, site) or trial.normal()
    local failure = trial.uniform() < susceptible(arm, x) and (-math.log(trial.uniform()) / risk(arm, x)) ^ (1 / SHAPE)
    local last = 2 + 6 * trial.uniform()
    local row = { arm = arm, site = site, whole = x, t = math.min(failure or last, last), e = (failure or last) < last }
    if not observe or observe(row, trial.uniform(), last) then
      row.x = not (lost and trial.uniform() < lost(row)) and x or nil
      rows[#rows + 1] = row
    end
  end
  local names = list.unique(list.concat({ "x", declared.right }, list.keys(rows[1])))
  return frame.from_records(names, rows):stset(declared)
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
