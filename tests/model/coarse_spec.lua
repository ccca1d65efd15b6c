local coarse = require "plateau.model.coarse"
local cohorts = require "support.cohorts"
local core = require "plateau.core"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local plateau = require "plateau"
local support = require "support"

local near = support.near

-- No one is cured. The rate is 0.4, and follow-up ends by 8.
local function cohort(n, seed, record)
  local uniform, time, event = core.uniform(2 * n, seed), {}, {}
  for i = 1, n do
    time[i], event[i] = record(-math.log(uniform[i]) / 0.4, 1 + 7 * uniform[n + i])
  end
  return cohorts.of { t = time, d = event }
end

local function rounded(how)
  return function(time, last)
    return how(math.min(time, last)), time <= last and 1 or 0
  end
end

local RECORDS = {
  visits = function(time, last)
    return math.min(math.ceil(time), math.floor(last)), time <= math.floor(last) and 1 or 0
  end,
  up = rounded(math.ceil),
  down = rounded(math.floor),
  nearest = rounded(function(time)
    return math.floor(time + 0.5)
  end),
}

describe("coarse times", function()
  for name, record in pairs(RECORDS) do
    it("make no cure where there is none: " .. name, function()
      local supported = 0
      for seed = 1, 10 do
        supported = supported + (plateau.curetest(cohort(400, seed, record), { threads = 1 }).supported and 1 or 0)
      end
      assert.is_true(supported <= 1)
    end)

    it("give the true law once the reading is named: " .. name, function()
      local d = cohort(20000, 1, record)
      local fit = plateau.fit(d:stset(options.merge(d.outcome, { coarse = name })), { cure = false })
      near({ 0.4, 1 }, { fit.rate, fit.shape }, 0.025)
    end)
  end

  it("are read as the visits that they are, and say so", function()
    local d = cohort(400, 1, RECORDS.visits)
    local declared =
      d:generate("left", "t - d"):generate("right", "t", { where = "d" }):stset { left = "left", right = "right" }
    local fit = plateau.fit(d, { cure = false })
    near(plateau.fit(declared, { cure = false }).loglik, fit.loglik, 1e-8)
    assert.matches("read as visits", fit.warnings[1], 1, true)
  end)

  it("leave a Cox cure model its cure fraction", function()
    local d = cohorts.of(cohorts.draw { n = 4000, follow_up = 40 })
    local yearly = d:generate("seen", "cond(d, ceil(t), floor(t))"):stset { time = "seen", event = "d" }
    local spec = { incidence = "x", latency = "z", model = "cox", bootstrap = 0 }
    local exact, fit = plateau.fit(d, spec), plateau.fit(yearly, spec)
    near(exact.cure_fraction, fit.cure_fraction, 0.02)
    near(exact:coef "incidence", fit:coef "incidence", 0.08)
    near(fit:coef "latency", plateau.fit(yearly:sort "z", spec):coef "latency", 1e-8)
  end)

  it("are not seen in exact times, or in days", function()
    for _, n in ipairs { 100, 20000 } do
      local columns = cohorts.draw { n = n }
      for _, times in ipairs { columns.t, cohorts.of(columns):generate("days", "ceil(365 * t)"):column "days" } do
        local seen = outcome_value.new { time = core.vector(times), event = core.vector(columns.d) }
        assert.equal(seen, (coarse.read(seen)))
      end
    end
  end)
end)
