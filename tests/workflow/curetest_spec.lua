local cohorts = require "support.cohorts"
local core = require "plateau.core"
local plateau = require "plateau"
local support = require "support"

local near, it_shared = support.near, support.needs_shared(it, pending)

local function figures(test)
  return { test.best.statistic, test.cure_fraction, test.follow_up.N, test.receus.uncured_share }
end

describe("curetest", function()
  it_shared("matches the references on the AML data", function()
    local reference, test = support.reference "describe", plateau.curetest(cohorts.aml())
    local expected = reference.boundary_lr
    near(
      { value = expected.cure_fraction, lower = expected.lower, upper = expected.upper },
      test.boundary.cure_fraction,
      1e-5
    )
    near(expected.loglik_cure, test.boundary.loglik_cure, 1e-6)
    near(expected.loglik_noncure, test.boundary.loglik_noncure, 1e-6)
    assert.equal(reference.sufficient_followup.N, test.follow_up.N)
    near(reference.sufficient_followup.alpha_n, test.follow_up.alpha_n, 1e-14)
    assert.matches("Verdict: The data support a cure model.", tostring(test), 1, true)
  end)

  it_shared("does not move with the time unit", function()
    local years, days = plateau.curetest(cohorts.colon()), plateau.curetest(cohorts.colon(1))
    near(figures(years), figures(days), 1e-6)
    near(years.simulated, days.simulated, 0)
  end)

  it("barely moves when two event times are made equal", function()
    local columns, events = cohorts.draw {}, {}
    local before = plateau.curetest(cohorts.of(columns))
    for i, event in ipairs(columns.d) do
      events[#events + 1] = event == 1 and i or nil
    end
    table.sort(events, function(a, b)
      return columns.t[a] < columns.t[b]
    end)
    columns.t[events[50]] = columns.t[events[51]]
    near(figures(before), figures(plateau.curetest(cohorts.of(columns))), 0.05)
  end)

  it("is not fooled by a falling hazard, as the exponential null is", function()
    local test = plateau.curetest(cohorts.of(cohorts.draw { intercept = 50, shape = 0.5, follow_up = 3, n = 600 }))
    assert.is_true(test.simulated.exponential < 0.05)
    assert.equal("no cure", test.verdict)
    assert.matches("do not support a cure model", tostring(test), 1, true)
  end)

  it("does not support a cure that follow-up cannot show", function()
    assert.is_false(plateau.curetest(cohorts.of(cohorts.draw { follow_up = 1.5, n = 3000 })).supported)
  end)

  it("does not depend on the scale of sampling weights", function()
    local function test(weight)
      local d = cohorts.of(cohorts.draw {}):generate("w", weight):stset { time = "t", event = "d", weight = "w" }
      local found = plateau.curetest(d)
      return { figures(found), found.follow_up.beyond }
    end
    near(test "1 + mod(_n, 3)", test "1000 * (1 + mod(_n, 3))", 1e-4)
  end)

  it("fits the gamma law of two parameters", function()
    -- Without censoring, the shape k solves log(k) - digamma(k) = log(mean) - mean(log), and is 3.401201 here.
    local gamma = plateau.curetest(cohorts.of { t = { 1, 2, 4 }, d = { 1, 1, 1 } }).families[3]
    near(-4.646253150, gamma.loglik_noncure, 1e-6)
    near(4, gamma.aic_noncure + 2 * gamma.loglik_noncure, 1e-12)
  end)

  it("loses nothing by condensing a large cohort", function()
    local d = cohorts.of(cohorts.draw { n = 5000 })
    near(plateau.fit(d).loglik, plateau.curetest(d, { replicates = 19 }).boundary.loglik_cure, 1e-5)
  end)

  it("has no curve to show if background mortality is a column", function()
    local d = cohorts.of(cohorts.draw {}):generate("rate", "0.01")
    local test = plateau.curetest(d:stset { time = "t", event = "d", background = "rate" })
    assert.is_nil(test.plateau)
    assert.matches("Verdict", tostring(test), 1, true)
  end)

  it("simulates the plateau's null law", function()
    -- Both fail at rate 1 and are followed to time 1, so the curve ends at 1/2 or above unless both fail.
    local null = { survival = core.vector { math.exp(-0.5), math.exp(-1) }, replicates = 20000, seed = 1 }
    near(
      1 - (1 - math.exp(-1)) ^ 2,
      core.plateau_tests({ time = core.vector { 0.5, 1 }, event = core.vector { 1, 0 } }, null),
      0.012
    )
  end)

  it("gives no plateau when the patient followed longest has an event", function()
    local d = plateau.frame({ "t", "e" }, { { 1, 2, 3, 4, 5, 6, 7, 8 }, { 1, 1, 0, 1, 0, 0, 0, 1 } })
    assert.matches("plateau: not seen", tostring(plateau.curetest(d:stset { time = "t", event = "e" })))
  end)

  it("names the cause without events or without censoring", function()
    assert.matches("Every%s+patient%s+had", tostring(plateau.curetest(cohorts.of { t = { 1, 2, 4 }, d = { 1, 1, 1 } })))
    support.raises(function()
      plateau.curetest(cohorts.of { t = { 1, 2 }, d = { 0, 0 } })
    end, "none of the 2 rows has an event")
  end)
end)
