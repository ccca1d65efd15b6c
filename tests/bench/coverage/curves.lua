-- The intervals and tests of `km`.

local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local PATIENTS, CURED, AT, HORIZON, OTHER_RATE = 300, 0.3, 1, 2, 0.3
local EXACT = { time = "t", event = "e" }

local function survival_at(time)
  return CURED + (1 - CURED) * math.exp(-time)
end

local function failure(trial)
  return trial.uniform() < CURED and math.huge or -math.log(trial.uniform())
end

-- The groups share one law, but not their follow-up.
local function patient(trial, time)
  local group = math.floor(3 * trial.uniform())
  local last = (5 + 2 * group) * trial.uniform()
  return { group = group, arm = group // 2, site = trial.uniform() < 0.5, t = math.min(time, last), e = time <= last }
end

local function cohort(trial, declared, seen)
  local rows = {}
  while #rows < PATIENTS do
    rows[#rows + 1] = seen(trial)
  end
  return frame.from_records(list.keys(rows[1]), rows):stset(options.merge(EXACT, declared))
end

local function covers(trial, what, truth, found, row)
  trial.covers(what, truth, found:column("lower")[row], found:column("upper")[row])
end

local function kaplan_meier(name, declared, seen)
  local function run(trial)
    local d = cohort(trial, declared, seen)
    local all, arms = plateau.km(d, { times = AT, rmst = HORIZON }), plateau.km(d, { by = "arm", rmst = HORIZON })
    local curve = all.groups[1].curve
    covers(trial, "survival", survival_at(AT), all.table, 1)
    trial.covers("median", -math.log((0.5 - CURED) / (1 - CURED)), curve.median_lower, curve.median_upper or math.huge)
    covers(trial, "restricted mean", CURED * HORIZON + (1 - CURED) * (1 - math.exp(-HORIZON)), all.rmst.table, 1)
    covers(trial, "its difference", 0, arms.rmst.table, 3)
    trial.covers("hazard ratio", 1, arms.hazard_ratio.lower, arms.hazard_ratio.upper)
    trial.rejects("log-rank", arms.logrank.p)
    local three = plateau.km(d, { by = "group", strata = "site", trend = true }).logrank
    trial.rejects("stratified log-rank", three.p)
    trial.rejects("trend", three.trend.p)
  end
  return { name, run = run }
end

return {
  kaplan_meier("Right censoring", {}, function(trial)
    return patient(trial, failure(trial))
  end),
  kaplan_meier("Late entry", { entry = "entry" }, function(trial)
    local row = options.merge(patient(trial, failure(trial)), { entry = math.max(0, 1.5 * trial.uniform() - 0.5) })
    return row.entry < row.t and row or nil
  end),
  kaplan_meier("Sampling weights", { weight = "w" }, function(trial)
    local row = patient(trial, failure(trial))
    row.w = row.e and 1 or 3
    return trial.uniform() < 1 / row.w and row or nil
  end),
  {
    "Competing risks",
    run = function(trial)
      local d = cohort(trial, { event_values = 1, competing_values = 2 }, function()
        local time, other = failure(trial), -math.log(trial.uniform()) / OTHER_RATE
        local row = patient(trial, math.min(time, other))
        row.e = not row.e and 0 or time < other and 1 or 2
        return row
      end)
      local truth = (1 - CURED) * (1 - math.exp(-(1 + OTHER_RATE) * AT)) / (1 + OTHER_RATE)
      covers(trial, "cumulative incidence", truth, plateau.km(d, { times = AT }).incidence, 1)
      trial.rejects("Gray", plateau.km(d, { by = "group" }).gray[1].p)
      trial.rejects("stratified Gray", plateau.km(d, { by = "group", strata = "site" }).gray[1].p)
    end,
  },
  {
    "Intervals",
    share = 0.5,
    run = function(trial)
      local left, right, arm = {}, {}, {}
      for i = 1, PATIENTS do
        local time, gap, visits = failure(trial), 0.25 * math.ceil(3 * trial.uniform()), math.ceil(8 * trial.uniform())
        local before = math.min(time < math.huge and time // gap or visits, visits)
        left[i], right[i], arm[i] = before * gap, before < visits and (before + 1) * gap or 0 / 0, i % 2
      end
      local d = plateau.frame({ "left", "right", "arm" }, { left, right, arm })
      trial.rejects("log-rank", plateau.km(d:stset { left = "left", right = "right" }, { by = "arm" }).logrank.p)
    end,
  },
}
