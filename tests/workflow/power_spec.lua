local core = require "plateau.core"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "support"

local near = support.near

local TRIAL = { cured = { 0.3, 0.45 }, median = 1, aperiod = 3, fperiod = 4 }

local function plan(given)
  return plateau.power(options.merge(TRIAL, given))
end

describe("power", function()
  it("needs Schoenfeld's count of events for a small effect without cure", function()
    local events = 4 * (core.normal_quantile(0.975) + core.normal_quantile(0.8)) ^ 2 / math.log(0.95) ^ 2
    near(1, plan({ cured = 0, hratio = 0.95 }).events / events, 0.002)
  end)

  it("compares two proportions once every event has been seen", function()
    local se = math.sqrt(1 / (200 * 0.3 * 0.7) + 1 / (200 * 0.45 * 0.55))
    local expected = core.normal_cdf(math.log(0.45 / 0.55 * 0.7 / 0.3) / se - core.normal_quantile(0.975))
    near(expected, plan({ test = "cure", fperiod = 30, n = 400 }).power, 1e-3)
  end)

  it("expects the events that accrual and loss leave", function()
    -- The rate is log 2, and so is that of loss. Everyone is followed to 1.
    near(
      100 * 0.5 * (1 - 0.25),
      plan({ cured = 0, hratio = 1.000001, aperiod = 0, fperiod = 1, loss = 0.5, n = 100 }).events,
      1e-3
    )
  end)

  it("finds the smallest size that has the power", function()
    local found = plan { power = 0.9, nratio = 2 }
    assert.equal(2 * found.n1, found.n2)
    assert.is_true(found.power >= 0.9 and plan({ n = found.n - 3, nratio = 2 }).power < 0.9)
  end)

  it("does not depend on the unit of time", function()
    near(plan({ n = 300 }).power, plan({ n = 300, median = 365, aperiod = 1095, fperiod = 1460 }).power, 1e-9)
  end)

  it("refuses arms that do not differ", function()
    support.raises(function()
      plan { cured = 0.3 }
    end, "the arms are the same")
  end)
end)
