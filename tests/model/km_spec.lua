local cohorts = require "support.cohorts"
local plateau = require "plateau"
local support = require "support"

local near, it_shared = support.near, support.needs_shared(it, pending)

describe("km", function()
  it_shared("matches R's survival package", function()
    local reference = support.reference "describe"
    local expected = reference.kaplan_meier
    local km = plateau.km(cohorts.aml(), { times = expected.time })
    for _, name in ipairs { "at_risk", "survival", "lower", "upper" } do
      near(expected[name], km.table:column(name), 1e-9)
    end
    near({ expected.plateau, expected.median }, { km.groups[1].curve.plateau, km.groups[1].curve.median }, 1e-9)
    local test = plateau.km(cohorts.colon(), { by = "rx" }).logrank
    near({ reference.logrank.chisq, 2, reference.logrank.p * 1e6 }, { test.chi2, test.df, test.p * 1e6 }, 1e-7)
  end)

  it("keeps someone censored at an event's time at risk, and knows nothing past follow-up", function()
    local km = plateau.km(cohorts.of { t = { 1, 2, 2, 2, 3 }, d = { 1, 1, 1, 0, 0 } }, { times = { 0.5, 2, 3, 4 } })
    near({ 1, 0.4, 0.4, 0 / 0 }, km.table:column "survival", 1e-15)
    near({ 5, 4, 1, 0 }, km.table:column "at_risk", 0)
    assert.same({ 2, 3 }, { km.groups[1].curve.median, km.groups[1].follow_up })
  end)

  it("takes the middle of a stretch at exactly one half", function()
    assert.equal(3, plateau.km(cohorts.of { t = { 1, 2, 4, 8 }, d = { 1, 1, 1, 1 } }).groups[1].curve.median)
  end)

  it("reports a group without events, and rows without a group", function()
    local d = cohorts.of { t = { 1, 2, 3, 4, 5 }, d = { 1, 1, 0, 0, 1 }, arm = { "a", "a", "b", "b", "" } }
    local km = plateau.km(d, { by = "arm" })
    assert.equal(1, km.groups[2].curve.plateau)
    -- Observed 2 against 1/2 + 1/3 expected, with variance 1/4 + 2/9.
    near((7 / 6) ^ 2 / (17 / 36), km.logrank.chi2, 1e-12)
    assert.matches("not reached", tostring(km), 1, true)
    assert.same({ "1 row left out for a missing arm." }, km.notes)
  end)

  it("gives no degree of freedom to a group that left before any event", function()
    local d = cohorts.of { t = { 0.1, 1, 2, 3, 4 }, d = { 0, 1, 1, 1, 0 }, arm = { 1, 2, 3, 2, 3 } }
    assert.equal(1, plateau.km(d, { by = "arm" }).logrank.df)
    assert.matches("no log-rank test", tostring(plateau.km(d:take { 1, 2 }, { by = "arm" })), 1, true)
  end)

  it("refuses a continuous variable as groups", function()
    support.raises(function()
      plateau.km(cohorts.of(cohorts.draw {}), { by = "x" })
    end, "'x' has 300 values")
  end)
end)
