local cohorts = require "support.cohorts"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "support"

local near, it_shared = support.near, support.needs_shared(it, pending)

local function trace(screened)
  return list.map(screened.steps, function(step)
    return ("%s %s %s"):format(step.action, step.part, step.term)
  end)
end

describe("stepwise", function()
  it_shared("follows the reference trace on the colon trial", function()
    local expected = support.reference("weibull_mle").stepwise
    local screened = plateau.stepwise(cohorts.colon(), { terms = expected.terms })
    assert.same(trace(expected), trace(screened))
    for k, step in ipairs(expected.steps) do
      near(1, screened.steps[k].p / step.p, 1e-6)
    end
    near({ expected.n, expected.loglik }, { screened.n, screened.loglik }, 1e-6)
    assert.same({ "i.rx", "nodes", "extent", "surg" }, screened.incidence)
    assert.equal(10, #screened.condition_on)
  end)

  it("removes a stand-in once the terms behind it have entered", function()
    local columns, noise = cohorts.draw { n = 2000 }, core.normal(4000, 9)
    columns.a = core.array(core.gather({ noise }, 4000, list.range(2000))[1])
    columns.b = list.map(columns.x, function(x, i)
      return x - columns.a[i]
    end)
    columns.proxy = list.map(columns.x, function(x, i)
      return x + 0.6 * noise[2000 + i]
    end)
    local screened = plateau.stepwise(cohorts.of(columns), { terms = "a b proxy", enter = 0.001 })
    assert.equal("add incidence proxy", trace(screened)[1])
    assert.equal("remove incidence proxy", trace(screened)[4])
    assert.same({ "a", "b" }, screened.incidence)
  end)

  it("takes the strongest addition in a large cohort too, where it spares most fits", function()
    local d = plateau.simulate { n = 2500, p = 3, signals = 2, amplitude = 0.5, correlation = 0.8, forced = 0 }
    d = d:generate("rare", "runiform(1) < 0.004 + 0.01 * event"):generate("g", "floor(3 * runiform(2) + x1 / 4) + 1")
    local offered, kept = list.words "x1 x2 x3 rare i.g", { incidence = {}, latency = {} }
    local screened, current = plateau.stepwise(d, { terms = offered, remove = 1 }), plateau.fit(d)
    assert.is_true(current.events >= 1000 and #screened.steps >= 4)
    for k = 1, #screened.steps + 1 do
      local best = { p = 0.05 }
      for part, own in pairs(kept) do
        for _, term in ipairs(list.without(offered, own)) do
          local spec = { incidence = kept.incidence, latency = kept.latency }
          spec[part] = list.concat(own, { term })
          local fit = plateau.fit(d, spec)
          local p = plateau.lrtest(fit, current).p
          best = p < best.p and { p = p, kept = spec, fit = fit } or best
        end
      end
      near(screened.steps[k] and screened.steps[k].loglik or 0, best.fit and best.fit.loglik or 0, 1e-5)
      kept, current = best.kept, best.fit
    end
  end)

  it("keeps locked terms, and hands its result to fit", function()
    local d = cohorts.of(cohorts.draw {})
    local screened = plateau.stepwise(d, { terms = "x z", incidence = "z", enter = 0.001 })
    assert.same({ { "z", "x" }, { "z" } }, { screened.incidence, screened.latency })
    near(plateau.fit(d, { incidence = "z x", latency = "z" }).loglik, screened:fit(d).loglik, 1e-9)
    assert.same({}, plateau.stepwise(d, { terms = "x z", cure = false }).incidence)
  end)

  it("takes one of two identical variables, whatever their order", function()
    local columns = cohorts.draw {}
    columns["x (copy)"] = columns.x
    for _, terms in ipairs { { "x", "x (copy)" }, { "x (copy)", "x" } } do
      assert.same({ "x" }, plateau.stepwise(cohorts.of(columns), { terms = terms }).incidence)
    end
  end)

  it("refuses levels that could cycle", function()
    support.raises(function()
      plateau.stepwise(cohorts.of(cohorts.draw {}), { terms = "x", enter = 0.2, remove = 0.1 })
    end, "'remove' must be at least 'enter'")
  end)
end)

describe("lrtest", function()
  local d = cohorts.of(cohorts.draw {})

  it("tests nested models, in either order", function()
    local small, large = plateau.fit(d, { model = "exponential" }), plateau.fit(d, { incidence = "z" })
    local test = plateau.lrtest(large, small)
    near({ 2, math.exp(small.loglik - large.loglik) }, { test.df, test.p }, 1e-12)
    assert.matches("z in incidence, weibull against exponential", tostring(test), 1, true)
  end)

  it("uses the boundary law for a cure fraction", function()
    local test = plateau.lrtest(plateau.fit(d), plateau.fit(d, { cure = false }))
    near(1, test.p / core.normal_cdf(-math.sqrt(test.chi2)), 1e-9)
  end)

  it("refuses what a likelihood ratio cannot compare", function()
    local large = plateau.fit(d, { incidence = "x z" })
    for message, other in pairs {
      ["only the smaller has 'z' in latency"] = plateau.fit(d, { latency = "z" }),
      ["299 and 300 rows"] = plateau.fit(d:take(list.range(299))),
      ["time units"] = plateau.fit(d:stset { time = "t", event = "d", scale = 12 }),
      ["no special case"] = plateau.fit(d, { model = "lognormal" }),
      ["differ in nothing else"] = plateau.fit(d, { cure = false }),
      ["penalized"] = plateau.fit(d, { candidates = "x", steps = 5 }),
    } do
      support.raises(function()
        plateau.lrtest(large, other)
      end, message)
    end
  end)
end)
