-- Sampling weights and sandwich errors: nothing may hang on the weights' scale, or on the unit of time.
local covariance = require "plateau.model.covariance"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local plain = plateau
  .simulate({ n = 240, p = 4, block_size = 2, signals = 1, amplitude = 1.2, seed = 5 })
  :generate("arm", "mod(_n, 2)")
  :generate("site", "mod(_n, 15)")
  :generate("mutation", "event == 1 & mod(_n, 9) == 0")

local function weighted(scale)
  return plain:generate("w", scale .. " * (1 + mod(_n, 3))"):stset { time = "time", event = "event", weight = "w" }
end

local d = weighted "1"

describe("the scale of sampling weights", function()
  for _, scale in ipairs { "0.00001", "1000" } do
    it("does not move a penalized or a Cox cure fit: " .. scale, function()
      for _, spec in ipairs {
        { candidates = "x*", lambda = 0.02 },
        { candidates = "x*", steps = 300 },
        { incidence = "arm", latency = "arm", model = "cox", bootstrap = 10 },
      } do
        support.near(plateau.fit(d, spec):coef "latency", plateau.fit(weighted(scale), spec):coef "latency", 1e-6)
      end
    end)

    it("does not move Firth's estimates: " .. scale, function()
      local spec = { incidence = "mutation arm", firth = true }
      local usual, scaled = plateau.fit(d, spec), plateau.fit(weighted(scale), spec)
      support.near(usual:coef "incidence", scaled:coef "incidence", 1e-6)
      support.near(usual.loglik, scaled.loglik / tonumber(scale), 1e-6)
    end)

    it("raises no doubt of a sound term: " .. scale, function()
      assert.same({}, plateau.fit(weighted(scale), { incidence = "arm" }).warnings)
    end)

    it("does not move the families: " .. scale, function()
      local given = { incidence = "arm", models = "weibull lognormal" }
      local usual, scaled = plateau.families(d, given).table, plateau.families(weighted(scale), given).table
      support.near(usual:column "aic", scaled:column "aic", 1e-4)
    end)
  end
end)

describe("design effects", function()
  it("are the eigenvalues of one covariance over the other, without the flat directions", function()
    -- The third parameter repeats the first. Of the others, the ratio is { { 3, -1 }, { -1, 4 } }.
    local sum, squares = covariance.design_effects({ { 2, 1, 2 }, { 1, 1, 1 }, { 2, 1, 2 } }, {
      { 5, 2, 5 },
      { 2, 3, 2 },
      { 5, 2, 5 },
    })
    support.near({ 3 + 4, 3 ^ 2 + 4 ^ 2 + 2 }, { sum, squares }, 1e-12)
  end)
end)

describe("the families with weights", function()
  local given = { incidence = "x1", latency = "arm", models = "weibull", cures = "mixture" }

  it("average over the population that the sample stands for", function()
    local cured = plateau.families(d, given).rows[1].cured.value
    support.near(
      plateau.fit(plain:expand "1 + mod(_n, 3)", { incidence = "x1", latency = "arm" }).cure_fraction,
      cured,
      1e-6
    )
  end)

  it("charge each parameter its design effect", function()
    -- Weights of 1, 2 and 3 that tell nothing of the outcome have a mean square of 7 / 3 times their mean.
    local row = plateau.families(d, given).rows[1]
    support.near(7 / 3, row.design_effect, 0.35)
    support.near(2 * (row.fit.parameters - row.fit.loglik / row.design_effect), row.aic, 1e-8)
  end)
end)

describe("a screening with weights", function()
  local given = { terms = "x1", latency = "x1", enter = 1 }

  it("divides the likelihood ratio by the term's design effect, at any scale of the weights", function()
    local large = plateau.fit(d, { incidence = "x1", latency = "x1" })
    local counted = plateau.fit(d, { incidence = "x1", latency = "x1", robust = false })
    local effect = (large:se("incidence").x1 / counted:se("incidence").x1) ^ 2
    local ratio = 2 * (large.loglik - plateau.fit(d, { latency = "x1" }).loglik)
    local step = plateau.stepwise(d, given).steps[1]
    support.near({ ratio / effect, large.loglik }, { step.chi2, step.loglik }, 1e-5)
    support.near(step.p, plateau.stepwise(weighted "1000", given).steps[1].p, 1e-7)
  end)

  it("admits a term that separates the outcomes", function()
    assert.same({ "mutation" }, plateau.stepwise(d, { terms = "mutation" }).incidence)
  end)
end)

describe("a sandwich's intervals", function()
  it("are the same in days as in years, with a spline baseline", function()
    local spec = { incidence = "i.arm", latency = "i.arm", model = "spline", cluster = "site" }
    local days = plain:stset { time = "time", event = "event", scale = 1 / 365 }
    local asked = { by = "arm", quantity = "survival", time = 1 }
    local a = plateau.fit(plain, spec):margins(plain, asked).table
    local b = plateau.fit(days, spec):margins(days, options.merge(asked, { time = 365 })).table
    support.near(a:column "lower", b:column "lower", 1e-6)
  end)
end)

describe("a Cox cure model with weights", function()
  local spec = { incidence = "i.arm", model = "cox", bootstrap = 10 }

  it("has margins of survival", function()
    local fit = plateau.fit(d, spec)
    local found = fit:margins(d, { by = "arm", quantity = "survival", time = 1, bootstrap = 50 }).table
    support.near(fit:predict(d, { times = { 1 } }):column("survival_1")[2], found:column("estimate")[1], 1e-9)
    assert.is_true(found:column("se")[1] > 0.01)
  end)

  it("has no errors without its bootstrap", function()
    local fit = plateau.fit(d, options.merge(spec, { bootstrap = 0 }))
    support.raises(function()
      fit:se "incidence"
    end, "without standard errors")
  end)

  it("may be told what it does anyway, but not to take Efron's ties", function()
    local told = plateau.fit(d, options.merge(spec, { ties = "breslow", robust = true }))
    assert.same(plateau.fit(d, spec):se "incidence", told:se "incidence")
    support.raises(function()
      plateau.fit(d, options.merge(spec, { ties = "efron" }))
    end, "Breslow's ties only")
  end)
end)

describe("a factor's base", function()
  it("may be its last level", function()
    assert.is_number(plateau.fit(plain, { incidence = "ib(last).arm" }):coef("incidence")["arm=0"])
  end)
end)

describe("strata in a parametric model", function()
  it("are refused, with the way to write them", function()
    support.raises(function()
      plateau.fit(plain, { strata = "arm" })
    end, "give i.arm to latency and to shape")
  end)
end)
