-- The size of the test of proportional hazards in cure models.

local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local PATIENTS = 400

local function patient(trial)
  local x, arm = trial.normal(), trial.uniform() < 0.5 and 1 or 0
  local susceptible = trial.uniform() < 1 / (1 + math.exp(-0.8 - 0.7 * x + 0.8 * arm))
  local time = susceptible and (-math.log(trial.uniform()) / math.exp(0.5 * x - 0.4 * arm)) ^ (1 / 1.3) or math.huge
  local last = 2 + 6 * trial.uniform()
  return { x = x, arm = arm, t = math.min(time, last), e = time <= last and 1 or 0 }
end

local function cell(name, spec, declared, seen)
  local function run(trial)
    local rows = {}
    while #rows < PATIENTS do
      local row = patient(trial)
      rows[#rows + 1] = not seen and row or seen(row, trial)
    end
    local d =
      frame.from_records(list.keys(rows[1]), rows):stset(options.merge({ time = "t", event = "e" }, declared or {}))
    local fit = plateau.fit(d, options.merge({ incidence = "x arm", latency = "x arm", threads = 1 }, spec))
    local test = plateau.phtest(fit, d)
    trial.rejects("the arm", test.table:column("p")[2])
    trial.rejects("all together", test.global.p)
  end
  return { name, run = run }
end

return {
  cell("Weibull cure", {}),
  cell("Cox cure", { model = "cox", bootstrap = 0 }),
  cell("Late entry", {}, { entry = "entry" }, function(row, trial)
    row.entry = math.max(0, trial.uniform() - 0.5)
    return row.entry < row.t and row or nil
  end),
  cell("Sampling weights", {}, { weight = "w" }, function(row, trial)
    row.w = row.e == 1 and 1 or 3
    return trial.uniform() < 1 / row.w and row or nil
  end),
  cell("Background mortality", {}, { background = "rate" }, function(row, trial)
    row.rate = 0.1 * trial.uniform()
    local other = -math.log(trial.uniform()) / row.rate
    return other < row.t and options.merge(row, { t = other, e = 1 }) or row
  end),
  cell("Visits", {}, {}, function(row)
    return options.merge(row, { t = (row.e == 1 and math.ceil or math.floor)(2 * row.t) })
  end),
}
