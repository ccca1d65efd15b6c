local cohorts = require "support.cohorts"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "support"

local near, it_shared = support.near, support.needs_shared(it, pending)
local COLON = { incidence = "ib(Obs).rx node4 age", latency = "node4 obstruct" }

local function fit(columns, spec)
  return plateau.fit(cohorts.of(columns), spec or { incidence = "x", latency = "z" })
end

local function says(model, ...)
  for _, part in ipairs { ... } do
    assert.matches(part, tostring(model):gsub("%s+", " "), 1, true)
  end
end

describe("maximum likelihood", function()
  it_shared("matches the reference on the colon trial", function()
    local expected, model = support.reference("weibull_mle").fit, plateau.fit(cohorts.colon(), COLON)
    assert.same({ expected.n, expected.df }, { model.n, model.parameters })
    near({ expected.loglik, expected.shape, expected.rate }, { model.loglik, model.shape, model.rate }, 1e-5)
    for _, part in ipairs { "incidence", "latency" } do
      near(expected[part], model:coef(part), 1e-7)
      near(expected[part .. "_se"], model:se(part), 1e-7)
    end
    near({ log_shape = expected.log_shape_se, log_rate = expected.log_rate_se }, model:se "baseline", 1e-7)
    says(model, "rx=Obs (base)", "node4 1.1455 0.16601 6.90 5.2e-12 3.144 2.271 4.353", "AIC 2465.91, BIC 2509.42")
    says(model, "LR chi2(6) = 112.85", "A positive coefficient means fewer cures")
    assert.same({}, model.warnings)
  end)

  it_shared("matches survreg without cure", function()
    local expected = support.reference("noncure").noncure_weibull
    local model = plateau.fit(cohorts.colon(), { latency = "node4 obstruct", cure = false })
    near({ expected.loglik, expected.shape, expected.rate }, { model.loglik, model.shape, model.rate }, 1e-6)
    near(expected.latency, model:coef "latency", 1e-7)
  end)

  it_shared("labels the cure fraction, and finds the default cutoff", function()
    local model = plateau.fit(cohorts.aml())
    says(model, "Cure fraction (95% interval): 0.319 (0.268, 0.374)")
    near(5.6, model.cutoff, 0.05)
    near(
      0.95,
      model:predict(cohorts.aml(), { times = model.cutoff }):column(("cured_%.14g"):format(model.cutoff))[1],
      1e-9
    )
  end)

  it("gives the same answer in any time unit, covariate scale and row order", function()
    local columns = cohorts.draw {}
    local first = fit(columns)
    for _, unit in ipairs { 1e-6, 1e6 } do
      local changed = {}
      for name, factor in pairs { t = unit, d = 1, x = unit, z = 1 } do
        changed[name] = list.map(columns[name], function(_, i)
          return factor * columns[name][301 - i]
        end)
      end
      local second = fit(changed)
      near(first:coef("incidence").x, second:coef("incidence").x * unit, 1e-8)
      near(first:se("incidence").x, second:se("incidence").x * unit, 1e-8)
      near(first:se "latency", second:se "latency", 1e-8)
      near({ first.shape, first.rate, first.cutoff }, { second.shape, second.rate * unit, second.cutoff / unit }, 1e-7)
    end
  end)

  it("recovers extreme shapes", function()
    -- The shape is a power of time, so the draws are the same cohort and the fits must agree exactly.
    local plain = fit(cohorts.draw { shape = 1 })
    for _, shape in ipairs { 0.05, 200 } do
      local model = fit(cohorts.draw { shape = shape })
      near(plain.shape, model.shape / shape, 1e-7)
      near(plain:coef "latency", model:coef "latency", 1e-7)
      assert.same({}, model.warnings)
    end
  end)

  it("has log-likelihoods that equal a direct sum, in every family", function()
    local laws = {
      weibull = function(u)
        return math.exp(-math.exp(u))
      end,
      loglogistic = function(u)
        return 1 / (1 + math.exp(u))
      end,
      lognormal = function(u)
        return core.normal_cdf(-u)
      end,
      gengamma = function(u, q)
        local tail = core.chi2_tail(2 * math.exp(q * u) / q ^ 2, 2 / q ^ 2)
        return q > 0 and tail or 1 - tail
      end,
    }
    laws.exponential = laws.weibull
    local columns, logliks = cohorts.draw {}, {}
    for family, law in pairs(laws) do
      local model, sum = fit(columns, { incidence = "x", latency = "z", model = family }), 0
      local b, beta = model:coef "incidence", model:coef "latency"
      for i, t in ipairs(columns.t) do
        local function survival(time)
          local latency = law(model.shape * math.log(model.rate * time) + beta.z * columns.z[i], model.q)
          return 1 - (1 - latency) / (1 + math.exp(-b._cons - b.x * columns.x[i]))
        end
        sum = sum
          + math.log(columns.d[i] == 0 and survival(t) or (survival(t * 0.9999) - survival(t * 1.0001)) / (2e-4 * t))
      end
      near(sum, model.loglik, 1e-4, family)
      logliks[family] = model.loglik
    end
    assert.is_true(logliks.gengamma >= math.max(logliks.weibull, logliks.lognormal))
  end)

  it("names a mutation that only patients with events carry, and keeps the other terms right", function()
    local columns = cohorts.draw {}
    columns.mutation = list.map(columns.d, function(event, i)
      return i % 7 == 0 and event or 0
    end)
    columns.wbc = list.map(columns.x, function(x)
      return 3e4 * math.exp(x)
    end)
    local model = fit(columns, { incidence = "wbc mutation" })
    says(model, "mutation (not identified)", "do not identify mutation in incidence")
    local se = model:se "incidence"
    assert.equal(math.huge, se.mutation)
    assert.is_true(se._cons < 0.5 and model:coef("incidence").wbc > 3 * se.wbc)
  end)

  it("gives a group without events a cure fraction of 1", function()
    local columns = cohorts.draw {}
    columns.arm = list.map(columns.d, function(event, i)
      return event == 0 and i % 3 == 0 and "B" or "A"
    end)
    says(fit(columns, { incidence = "arm" }), "Cure fraction with arm=B: 1.000", "arm=B (not identified)")
    says(fit(columns, { latency = "arm", cure = false }), "do not identify arm=B in latency")
  end)

  it("omits constant and collinear terms by name", function()
    local columns = cohorts.draw {}
    columns.twice = list.map(columns.x, function(x, i)
      return 2 * x - columns.z[i] + 5
    end)
    columns.same = list.map(columns.x, function()
      return 0.1
    end)
    local model = fit(columns, { incidence = "x z twice", latency = "same z" })
    local plain = fit(columns, { incidence = "x z", latency = "z" })
    says(model, "Omitted twice from incidence", "Omitted same from latency", "twice (omitted)")
    near(plain:se "incidence", model:se "incidence", 1e-9)
    assert.equal(plain.parameters, model.parameters)
  end)

  it("never shows a cure as a finding where there is no plateau", function()
    local at_boundary = 0
    for seed = 1, 10 do
      local columns = cohorts.draw { intercept = 50, follow_up = 3, seed = seed }
      local model = fit(columns, { latency = "z" })
      says(model, "its boundary of zero")
      if model.inference.boundary then
        at_boundary = at_boundary + 1
        says(model, "_cons (not identified)", "Cure fraction: 0, at its boundary")
        near(fit(columns, { latency = "z", cure = false }):se "latency", model:se "latency", 1e-9)
        local predicted = model:predict(cohorts.of(columns):take { 1 }, { times = 1e4 })
        assert.same({ 0, 0 }, { predicted:column("cured")[1], predicted:column("cured_10000")[1] })
      end
    end
    assert.is_true(at_boundary > 0)
  end)

  it("says when the shape has no limit", function()
    local tied = { t = { 1, 1, 1, 2, 3 }, d = { 1, 1, 1, 0, 0 } }
    support.raises(function()
      fit(tied, {})
    end, "shape grows without limit", "3 events in 5 rows")
    assert.is_true(fit(tied, { model = "exponential" }).rate > 0)
  end)

  it("answers or names the cause with ten rows or nearly all censored", function()
    for seed = 1, 60 do
      local columns = cohorts.draw(seed % 2 == 0 and { n = 10, seed = seed } or { intercept = -4.5, seed = seed })
      local fitted, model = pcall(fit, columns)
      if fitted then
        assert.is_nil(tostring(model):find "%f[%w]nan%f[%W]")
        local size = math.abs(model:coef("incidence", { standardized = true }).x or 0)
        assert.is_true(size < 10 or #model.warnings > 0)
      else
        local times = list.filter(columns.t, function(_, row)
          return columns.d[row] == 1
        end)
        -- Three events can lie exactly on a plane through the latency's terms, and with no censoring none is cured.
        assert.is_true(#list.unique(times) <= 3 or #times == #columns.t)
        assert.matches("event", tostring(model))
      end
    end
  end)

  it("does not depend on the thread count", function()
    local d = cohorts.of(cohorts.draw {})
    assert.same(
      plateau.fit(d, { latency = "z", threads = 1 }).inference,
      plateau.fit(d, { latency = "z", threads = 3 }).inference
    )
  end)

  it("gives penalized fits no standard errors", function()
    local d = cohorts.of(cohorts.draw {})
    local model = plateau.fit(d, { candidates = "x z", steps = 50 })
    assert.is_nil(tostring(model):find("P>|z|", 1, true))
    support.raises(function()
      model:se "latency"
    end, "no standard errors or p-values")
    support.raises(function()
      model:predict(d, { intervals = true })
    end, "no standard errors or p-values")
  end)
end)
