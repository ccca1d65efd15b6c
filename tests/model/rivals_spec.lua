local core = require "plateau.core"
local list = require "plateau.base.list"
local optimality = require "tests.support.optimality"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local it_shared = support.needs_shared(it, pending)

local PARTS = { "incidence", "latency" }

local function aml()
  return plateau.read(support.shared "data/aml/train.csv"):stset { time = "cryr", event = "relapse.death" }
end

local function in_days(d)
  return d:stset { time = "time", event = "event", scale = 1 / 365.25 }
end

local function all_candidates(_, name)
  return name:find "^x" and 1 or nil
end

describe("the Cox cure model", function()
  local d = plateau.simulate { n = 400, p = 2, block_size = 1, signals = 2, forced = 0, seed = 5 }
  local spec = { model = "cox", incidence = "x*", latency = "x*" }
  local fit = plateau.fit(d, spec)

  it_shared("gives the published estimates on E1684", function()
    local trial = plateau.read(support.shared "data/trials/e1684.csv"):stset { time = "FAILTIME", event = "FAILCENS" }
    local found = plateau.fit(trial, { model = "cox", incidence = "TRT SEX AGE", latency = "TRT SEX AGE" })
    assert.equal(284, found.n)
    support.near(-1151.83301, found.loglik, 1e-4)
    support.near({ _cons = 1.36574, TRT = -0.58870, SEX = -0.08698, AGE = 0.02037 }, found:coef "incidence", 1e-4)
    support.near({ TRT = -0.15361, SEX = 0.09935, AGE = -0.00767 }, found:coef "latency", 1e-4)
  end)

  it("solves EM's equations", function()
    support.near(optimality.loglik(fit, d), fit.loglik, 1e-7)
    support.near(
      0,
      optimality.gap(fit, d, function(_, name)
        return name:find "^x" and 0 or nil
      end),
      1e-7
    )
  end)

  it("has no susceptible survivor beyond the last event", function()
    local first, last = fit.baseline.times[1], fit.baseline.times[#fit.baseline.times]
    local predicted = fit:predict(d, { times = { first / 2, last, last * 1.01 } })
    local survival = list.map(
      list.filter(predicted:names(), function(name)
        return name:find "^survival"
      end),
      function(name)
        return predicted:column(name)[1]
      end
    )
    assert.equal(1, survival[1])
    assert.is_true(survival[2] > survival[3])
    support.near(predicted:column("cured")[1], survival[3], 1e-15)
  end)

  it("has bootstrap errors near those of the profile likelihood", function()
    local many, exact =
      plateau.fit(d, options.merge(spec, { bootstrap = 400 })), plateau.fit(d, options.merge(spec, { bootstrap = 0 }))
    assert.same(
      { "bootstrap", 400, "likelihood" },
      { many.inference.method, many.inference.replicates, exact.inference.method }
    )
    for _, part in ipairs(PARTS) do
      for _, name in ipairs { "x1", "x2" } do
        support.near(1, many:se(part)[name] / exact:se(part)[name], 0.2)
      end
    end
  end)

  it("has the same errors on any threads, in any row order and in any unit", function()
    assert.same(
      plateau.fit(d, options.merge(spec, { threads = 1 })):se "latency",
      plateau.fit(d, options.merge(spec, { threads = 3 })):se "latency"
    )
    local other = plateau.fit(in_days(d:take(core.permutation(d:nrow(), 1)):replace("x1", "10 * x1")), spec)
    support.near(fit:se("incidence").x1 / 10, other:se("incidence").x1, 1e-6)
    support.near(fit:se("incidence")._cons, other:se("incidence")._cons, 1e-6)
  end)

  it("counts and replaces samples that cannot identify a term", function()
    local event, seen = d:column "event", { [0] = 0, 0 }
    local rare = list.map(event, function(value)
      seen[value] = seen[value] + 1
      return seen[value] <= 2 and 1 or 0
    end)
    local found = plateau.fit(d:generate("rare", rare), { model = "cox", incidence = "rare" })
    assert.equal(100, found.inference.replicates)
    assert.is_true(found.inference.failures > 10)
    assert.matches("could not identify every term", table.concat(found.warnings))
  end)
end)

describe("a Cox cure model whose last time is an event", function()
  it("may reach the boundary, and then says so and draws no bootstrap", function()
    local d =
      plateau.simulate({ n = 200, p = 1, block_size = 1, signals = 1 }):replace("event", "1", { where = "time > 15" })
    local fit = plateau.fit(d, { model = "cox", latency = "z1" })
    assert.matches("drifted to its boundary", table.concat(fit.warnings))
    assert.equal("likelihood", fit.inference.method)
  end)
end)

describe("Cox without cure", function()
  it("matches a case worked by hand, with tied events and a tied censoring", function()
    -- With r = exp(beta), the partial likelihood is r / (3r + 2) * r / (2r + 2)^2, which peaks where 3r^2 = 3r + 4.
    local d = plateau.frame({ "t", "e", "x" }, { { 1, 2, 2, 2, 3 }, { 1, 1, 1, 0, 0 }, { 1, 1, 0, 1, 0 } })
    local fit = plateau.fit(d:stset { time = "t", event = "e" }, { model = "cox", cure = false, latency = "x" })
    local r = (3 + math.sqrt(57)) / 6
    support.near(math.log(r), fit:coef("latency").x, 1e-7)
    support.near((6 * r / (3 * r + 2) ^ 2 + 2 * r / (r + 1) ^ 2) ^ -0.5, fit:se("latency").x, 1e-6)
  end)

  it("shows no estimate for a term that orders the events perfectly", function()
    local d = plateau.simulate({ n = 2000, p = 1, block_size = 1, signals = 1 }):generate("early", "time < 0.05")
    local fit = plateau.fit(d, { model = "cox", cure = false, latency = "early x1" })
    assert.matches("do not identify early in latency", table.concat(fit.warnings))
    assert.matches("early +%(not identified", tostring(fit))
    assert.is_true(fit:se("latency").x1 < 0.1)
  end)

  it_shared("matches glmnet's lasso", function()
    local reference = support.reference("noncure").lasso_cox
    local fit = plateau.fit(aml(), { model = "cox", cure = false, candidates = "ENSG*", lambda = reference.lambda })
    support.near(reference.coefficients, fit:coef("latency", { standardized = true }), 1e-4)
  end)
end)

describe("C-Mix", function()
  local d, truth = plateau.simulate {
    n = 3000,
    p = 20,
    block_size = 5,
    signals = { incidence = 3, latency = 0 },
    amplitude = 1.5,
    forced = 0,
    seed = 6,
  }
  local fit = plateau.fit(d, { model = "cmix", candidates = "x*", criterion = "loglik", rule = "best" })

  it("recovers a simulated truth in any time unit", function()
    local days = plateau.fit(in_days(d), { model = "cmix", candidates = "x*", criterion = "loglik", rule = "best" })
    support.near(fit:coef "incidence", days:coef "incidence", 1e-6)
    support.near(fit.rate / 365.25, days.rate, 1e-9)
    support.near(2, fit.rate, 0.15)
    for _, name in ipairs(truth.candidates) do
      support.near(truth.coefficients.incidence[name] or 0, fit:coef("incidence")[name] or 0, 0.35, name)
    end
  end)

  it("is where the geometric model's EM stops, as its step in time shrinks", function()
    local time, event, prior = d:column "time", d:column "event", fit:predict(d):column "susceptible"
    local steps_a_year, events, exposure = 1e6, 0, 0
    local rho = fit.rate / steps_a_year
    for i, t in ipairs(time) do
      local survival = prior[i] * (1 - rho) ^ (t * steps_a_year)
      events = events + event[i]
      exposure = exposure + t * steps_a_year * (event[i] == 1 and 1 or survival / (1 - prior[i] + survival))
    end
    support.near(1, events / exposure / rho, 1e-5)
    support.near(
      0,
      optimality.gap(fit, d, function(part, name)
        return part == "incidence" and all_candidates(part, name) or nil
      end),
      1e-7
    )
  end)

  it("takes the largest lambda within a standard deviation of the best Harrell's C", function()
    local tuned = plateau.fit(d:take(list.range(300)), { model = "cmix", candidates = "x*" })
    local lambda, score = tuned.tuning:column "lambda", tuned.tuning:column "score"
    support.near(1e-4, lambda[30] / lambda[1], 1e-12)
    local best, variance = list.positions(score)[math.max(table.unpack(score))], 0
    for fold = 1, 5 do
      variance = variance + (tuned.tuning:column("fold" .. fold)[best] - score[best]) ^ 2 / 5
    end
    local within = list.filter(lambda, function(_, k)
      return score[k] >= score[best] - math.sqrt(variance)
    end)
    assert.is_true(within[1] > lambda[best])
    assert.equal(within[1], tuned.chosen.lambda)
  end)
end)

describe("SCinCRM", function()
  local function cohort(seed)
    return plateau.simulate {
      n = 250,
      p = 50,
      block_size = 10,
      signals = 5,
      amplitude = 1,
      same_signs = true,
      forced = 0,
      seed = seed,
    }
  end
  local d = cohort(1)

  it("is the MCP Cox cure model when the sign penalty is zero", function()
    local fit = plateau.fit(d, { model = "scincrm", candidates = "x*", lambda = 0.06, sign_penalty = 0 })
    local cox = plateau.fit(d, { model = "cox", candidates = "x*", lambda = 0.06, penalty = "mcp", gamma = 8 })
    assert.is_true(fit.parameters > 5)
    for _, part in ipairs(PARTS) do
      support.near(cox:coef(part), fit:coef(part), 1e-9)
    end
  end)

  it("meets the optimality conditions of its sign penalty", function()
    for _, sign_penalty in ipairs { 0.001, 0.01, 0.1 } do
      local lambda = { incidence = 0.05, latency = 0.08 }
      local fit = plateau.fit(d, { model = "scincrm", candidates = "x*", lambda = lambda, sign_penalty = sign_penalty })
      support.near(0, optimality.gap(fit, d, all_candidates), 1e-7)
    end
  end)

  it("tunes three penalties on one split, and refits on all rows", function()
    local fit = plateau.fit(d, { model = "scincrm", candidates = "x*" })
    assert.same(
      { "lambda_incidence", "lambda_latency", "sign_penalty", "loglik", "parameters", "score" },
      fit.tuning:names()
    )
    assert.same({ 0, 0.001, 0.01, 0.05, 0.1 }, list.unique(fit.tuning:column "sign_penalty"))
    local axis = list.unique(fit.tuning:column "lambda_latency")
    support.near(math.exp(2 * axis[1]) - math.exp(2 * axis[2]), math.exp(2 * axis[2]) - math.exp(2 * axis[3]), 1e-12)
    assert.is_true(math.max(table.unpack(fit.tuning:column "parameters")) - 1 <= fit.events / 4)
    support.near(0, optimality.gap(fit, d, all_candidates), 1e-7)
  end)

  it("gains from the sign penalty when signs agree", function()
    local function squared_error(data, truth, sign_penalty)
      local fit, sum = plateau.fit(data, { model = "scincrm", candidates = "x*", sign_penalty = sign_penalty }), 0
      for _, part in ipairs(PARTS) do
        local found = fit:coef(part)
        for _, name in ipairs(truth.candidates) do
          sum = sum + ((found[name] or 0) - (truth.coefficients[part][name] or 0)) ^ 2
        end
      end
      return sum
    end
    local with, without = 0, 0
    for seed = 1, 6 do
      local data, truth = cohort(seed)
      with, without = with + squared_error(data, truth, nil), without + squared_error(data, truth, 0)
    end
    assert.is_true(with < 0.8 * without, ("%g against %g"):format(with, without))
  end)
end)

for _, model in ipairs {
  { model = "weibull", penalty = "mcp" },
  { model = "cox", method = "em" },
  { model = "cox", penalty = "adaptive" },
  { model = "cox", method = "em", cure = false },
  { model = "cmix" },
  { model = "scincrm", lambdas = 8 },
} do
  describe(
    ("tuned %s%s %s"):format(model.model, model.cure == false and " without cure" or "", model.penalty or ""),
    function()
      local d = plateau.simulate {
        n = 200,
        p = 30,
        block_size = 10,
        signals = 3,
        amplitude = 2,
        same_signs = true,
        forced = 0,
        seed = 7,
      }
      local spec = options.merge(model, { candidates = "x*" })
      local fit = plateau.fit(d, spec)

      it("does not depend on threads, row order or the time unit", function()
        assert.is_true(#fit.terms.incidence + #fit.terms.latency > 0)
        assert.same(fit.terms, plateau.fit(d, options.merge(spec, { threads = 1 })).terms)
        local other = plateau.fit(in_days(d:take(core.permutation(d:nrow(), 1))), spec)
        support.near(fit.chosen, other.chosen, 1e-8)
        for _, part in ipairs(PARTS) do
          support.near(fit:coef(part), other:coef(part), 1e-5)
        end
      end)

      it("predicts the same after saving, and prints", function()
        local path = support.folder() .. "/model.json"
        fit:save(path)
        local loaded = plateau.load(path)
        assert.same(
          fit:predict(d, { times = 1 }):column "survival_1",
          loaded:predict(d, { times = 1 }):column "survival_1"
        )
        assert.equal(tostring(fit), tostring(loaded))
        assert.equal(fit.tuning:nrow(), fit:path("incidence"):nrow())
      end)

      it("has just the metrics that it can give", function()
        local score = fit:score(d)
        assert.is_true(score.harrell_c > 0.6)
        assert.equal(fit.cure, score.auc ~= nil)
        assert.equal(fit.cure and fit.model ~= "cmix", score.cure_c ~= nil)
      end)

      it("serves as a knockoff statistic", function()
        local found =
          plateau.select(d, options.merge(spec, { statistic = "coefficient", knockoffs = "gaussian", fdr = 0.5 }))
        local selected = list.positions(found.any)
        for _, name in ipairs(d.truth.signals.latency) do
          assert.is_not_nil(selected[name], name)
        end
      end)
    end
  )
end

describe("on the AML cohort, the mean predicted cure", function()
  it_shared("is near the Kaplan-Meier plateau for every model's defaults", function()
    local d = aml()
    for _, spec in ipairs {
      { method = "em" },
      { model = "cox", method = "em" },
      { model = "cox", penalty = "mcp" },
      { model = "cmix" },
      { model = "scincrm" },
    } do
      local fit = plateau.fit(d, options.merge(spec, { candidates = "ENSG*" }))
      support.near(0.285, fit.cure_fraction, 0.05, spec.model)
      assert.same({}, fit.warnings)
    end
  end)
end)

describe("the Cox cure model's bootstrap", function()
  support.needs_shared(it, pending)(
    "lets the share of events vary, so the cure fraction's interval is whole",
    function()
      local colon =
        plateau.read(support.shared "reference/survival/colon.csv"):stset { time = "years", event = "recur" }
      local cured = plateau.fit(colon, { model = "cox", bootstrap = 400 }):predict(colon:take { 1 })
      support.near({ 0.442, 0.513 }, { cured:column("cured_lower")[1], cured:column("cured_upper")[1] }, 0.004)
    end
  )
end)
