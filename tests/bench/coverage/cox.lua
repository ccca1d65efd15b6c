-- The intervals of Cox's and Fine and Gray's models without cure, and of net survival.

local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local PATIENTS, EFFECT = 300, 0.5
local AT_ZERO = plateau.frame({ "x", "site" }, { { 0 }, { 0 } })

local function exponential(trial, rate)
  return -math.log(trial.uniform()) / rate
end

local function censored(trial, x, time)
  local last = 3 * trial.uniform()
  return { x = x, t = math.min(time, last), e = time <= last and 1 or 0 }
end

local function plain(trial, x, rate)
  return censored(trial, x, exponential(trial, (rate or 1) * math.exp(EFFECT * x)))
end

local function cohort(trial, cell)
  local rows = {}
  while #rows < (cell.patients or PATIENTS) do
    list.append(rows, cell.rows(trial, trial.normal(), #rows))
  end
  return frame
    .from_records(list.keys(rows[1]), rows)
    :stset(options.merge({ time = "t", event = "e" }, cell.stset or {}))
end

local function cox(cell)
  local function run(trial)
    local d = cohort(trial, cell)
    local fit = plateau.fit(d, options.merge({ model = "cox", cure = false, latency = "x" }, cell.spec or {}))
    local line = fit:estimates()
    trial.covers("coefficient", cell.effect or EFFECT, line:column("lower")[1], line:column("upper")[1])
    if cell.survival then
      local found = fit:predict(AT_ZERO, { times = 1 })
      trial.covers("survival", math.exp(-1), found:column("survival_1_lower")[1], found:column("survival_1_upper")[1])
    end
    trial.rejects("proportional hazards", not cell.patients and plateau.phtest(fit, d).global.p)
  end
  return { cell[1], run = run }
end

local LIFE = plateau.frame(
  { "age", "mx" },
  { list.range(110), list.map(list.range(110), function(age)
    return math.exp(0.095 * age - 10.3)
  end) }
)

local function net_survival(trial)
  local function rows()
    local age = math.floor(50 + 35 * trial.uniform())
    local resistance, reached = exponential(trial, 1), age
    while resistance > math.exp(0.095 * reached - 10.3) do
      resistance, reached = resistance - math.exp(0.095 * reached - 10.3), reached + 1
    end
    local other = reached - age + resistance / math.exp(0.095 * reached - 10.3)
    local time, last = math.min(other, exponential(trial, age < 70 and 0.05 or 0.2)), 5 + 10 * trial.uniform()
    return { { age = age, t = math.min(time, last), e = time <= last and 1 or 0 } }
  end
  local d = cohort(trial, { rows = rows, stset = { unit = "years" } })
  local found = plateau.km(plateau.lifetable(d, LIFE, { age = "age", extend = true }), { times = { 5, 10 } }).table
  for row, time in ipairs(found:column "time") do
    local truth = (20 * math.exp(-0.05 * time) + 15 * math.exp(-0.2 * time)) / 35
    trial.covers(("at %d years"):format(time), truth, found:column("lower")[row], found:column("upper")[row])
  end
end

return list.append(
  list.map({
    {
      "Right censoring",
      survival = true,
      rows = function(trial, x)
        return { plain(trial, x) }
      end,
    },
    {
      "Tied times",
      rows = function(trial, x)
        local row = plain(trial, x)
        return { options.merge(row, { t = math.ceil(10 * row.t) }) }
      end,
    },
    {
      "Late entry and strata",
      stset = { entry = "entry" },
      spec = { strata = "site" },
      survival = true,
      rows = function(trial, x)
        local site = math.floor(3 * trial.uniform())
        local row =
          options.merge(plain(trial, x, 1 + site), { site = site, entry = math.max(0, trial.uniform() - 0.5) })
        return { row.entry < row.t and row or nil }
      end,
    },
    {
      "Sampling weights",
      stset = { weight = "w" },
      survival = true,
      rows = function(trial, x)
        local row = plain(trial, x)
        row.w = row.e == 1 and 1 or 3
        return { trial.uniform() < 1 / row.w and row or nil }
      end,
    },
    {
      "Clusters of two",
      spec = { cluster = "pair" },
      survival = true,
      rows = function(trial, x, pair)
        local time = exponential(trial, math.exp(EFFECT * x))
        local other = trial.uniform() < 0.7 and censored(trial, x, time) or plain(trial, x)
        return { options.merge(censored(trial, x, time), { pair = pair }), options.merge(other, { pair = pair }) }
      end,
    },
    {
      "Recurrent events",
      stset = { id = "id" },
      rows = function(trial, x, id)
        local rate, last, time, rows = 2 * trial.uniform() * math.exp(EFFECT * x), 1 + trial.uniform(), 0, {}
        while time < last do
          time = time + exponential(trial, rate)
          rows[#rows + 1] = { id = id, x = x, t = math.min(time, last), e = time < last and 1 or 0 }
        end
        return rows
      end,
    },
    {
      "Fine-Gray",
      stset = { event_values = 1, competing_values = 2 },
      spec = { model = "finegray" },
      rows = function(trial, x)
        -- The incidence is 1 - (1 - 0.5 (1 - exp(-t))) ^ exp(EFFECT x).
        local left = 2 * (1 - trial.uniform()) ^ math.exp(-EFFECT * x) - 1
        local row = censored(trial, x, left > 0 and -math.log(left) or exponential(trial, 1))
        return { options.merge(row, { e = row.e * (left > 0 and 1 or 2) }) }
      end,
    },
    {
      "Firth, 30 patients, often separated",
      patients = 30,
      effect = -3,
      spec = { firth = true },
      rows = function(trial, _, before)
        return { censored(trial, before % 2, exponential(trial, math.exp(-3 * (before % 2)))) }
      end,
    },
  }, cox),
  { { "Net survival", run = net_survival } }
)
