-- The interval and the tests of `curetest`, under laws that it fits and laws that it does not, and on coarse times.

local core = require "plateau.core"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local PATIENTS, CURED = 300, 0.3

-- Each law is the time at which survival falls to s.
local function weibull(shape)
  return function(s)
    return (-math.log(s)) ^ (1 / shape)
  end
end
local LAWS = {
  exponential = weibull(1),
  ["Weibull 0.6"] = weibull(0.6),
  ["Weibull 2"] = weibull(2),
  ["log-normal"] = function(s)
    return math.exp(-core.normal_quantile(s))
  end,
  ["log-logistic"] = function(s)
    return (1 / s - 1) ^ (1 / 1.5)
  end,
  Gompertz = function(s)
    return math.log(1 - 2 * math.log(s))
  end,
  Burr = function(s)
    return (s ^ (-1 / 3) - 1) ^ (1 / 1.5)
  end,
}

local function exact(time, last)
  return { t = math.min(time, last), e = time <= last }
end

local function rounded(how)
  return function(time, last, step)
    return { t = step * how(math.min(time, last) / step), e = time <= last }
  end
end

local function visits(jitter)
  return function(time, last, step, trial)
    local seen = 0
    for visit = 1, last // step do
      seen = step * (visit + jitter * (2 * trial.uniform() - 1))
      if time <= seen then
        return { t = seen, e = true }
      end
    end
    return { t = seen, e = false }
  end
end

-- How a patient is recorded, given the time of the event and the end of follow-up, and what stset must be told.
local RECORDS = {
  { "visits", visits(0) },
  { "irregular visits", visits(0.08) },
  { "rounded up", rounded(math.ceil) },
  { "rounded down", rounded(math.floor) },
  {
    "rounded to nearest",
    rounded(function(steps)
      return math.floor(steps + 0.5)
    end),
  },
  {
    "late entry",
    function(time, last, step, trial)
      local entry = math.max(0, step * (3 * trial.uniform() - 1))
      return entry < math.min(time, last) and options.merge(exact(time, last), { entry = entry }) or nil
    end,
    { entry = "entry" },
  },
  {
    "sampling weights",
    function(time, last, _, trial)
      local weight = time <= last and 1 or 3
      return trial.uniform() < 1 / weight and options.merge(exact(time, last), { w = weight }) or nil
    end,
    { weight = "w" },
  },
  {
    "background mortality",
    function(time, last, step, trial)
      local rate = 0.06 * trial.uniform() / step
      return options.merge(exact(math.min(time, -math.log(trial.uniform()) / rate), last), { rate = rate })
    end,
    { background = "rate" },
  },
}

-- Censoring is uniform, and ends when the share `left` of the susceptible has yet to fail. A step is an eighth of that.
local function cell(law, cured, left, record)
  local longest = LAWS[law](left)
  local function run(trial)
    local rows = {}
    while #rows < PATIENTS do
      local time = trial.uniform() < cured and math.huge or LAWS[law](trial.uniform())
      rows[#rows + 1] = (record and record[2] or exact)(time, longest * trial.uniform(), longest / 8, trial)
    end
    local declared = options.merge({ time = "t", event = "e" }, record and record[3] or {})
    local d = frame.from_records(list.keys(rows[1]), rows):stset(declared)
    local test = plateau.curetest(d, { replicates = cured > 0 and 19 or 199, seed = trial.seed, threads = 1 })
    if cured > 0 then
      trial.covers("cure fraction", cured, test.cure_fraction.lower, test.cure_fraction.upper)
      trial.finds("verdict", test.supported)
    else
      trial.rejects("verdict", test.supported and 0 or 1)
      trial.rejects("best against best", test.best.p)
      trial.rejects("plateau", test.simulated.best)
      trial.rejects("late events", test.follow_up.p)
    end
  end
  local name = ("%s, %s, %g%% left"):format(cured > 0 and "Cure" or "No cure", law, 100 * left)
  return { record and name .. ", " .. record[1] or name, run = run, share = record and 0.5 }
end

local cells = {}
for _, law in ipairs(list.keys(LAWS)) do
  list.append(cells, { cell(law, CURED, 0.005), cell(law, CURED, 0.1), cell(law, 0, 0.05) })
end
for _, record in ipairs(RECORDS) do
  for _, law in ipairs { "exponential", "log-normal" } do
    list.append(cells, { cell(law, CURED, 0.02, record), cell(law, 0, 0.05, record) })
  end
end
return cells
