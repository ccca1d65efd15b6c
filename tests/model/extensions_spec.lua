-- Covariates on the shape, Firth's penalty, the time to cure, and the families side by side.
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"

local d = plateau
  .simulate({ n = 400, p = 4, block_size = 2, signals = 1, amplitude = 1.2, seed = 5 })
  :generate("arm", "mod(_n, 2)")
  :replace("time", "time ^ 0.6", { where = "arm == 1" })

local function reloaded(fit, name)
  fit:save(tables.path(name))
  return plateau.load(tables.path(name))
end

describe("a covariate on the shape", function()
  for _, model in ipairs { "weibull", "lognormal", "loglogistic" } do
    it("gives each arm the model that it would have alone: " .. model, function()
      local fit = plateau.fit(d, { model = model, incidence = "arm", latency = "arm", shape = "i.arm" })
      local alone = list.map({ 0, 1 }, function(arm)
        return plateau.fit(d:keep_if("arm == " .. arm), { model = model })
      end)
      support.near(alone[1].loglik + alone[2].loglik, fit.loglik, 1e-7)
      support.near(math.log(alone[2].shape / alone[1].shape), fit:coef("shape")["arm=1"], 1e-6)
      support.near(
        math.sqrt(alone[1]:se("baseline").log_shape ^ 2 + alone[2]:se("baseline").log_shape ^ 2),
        fit:se("shape")["arm=1"],
        1e-6
      )
      local expected, found =
        alone[2]:predict(d, { times = 1 }), reloaded(fit, model .. "-shape.json"):predict(d, { times = 1 })
      for _, name in ipairs { "survival_1", "survival_1_lower", "cured_1_upper" } do
        support.near(expected:column(name)[1], found:column(name)[1], 1e-6)
      end
    end)
  end

  it("is tested by lrtest, and needed to predict", function()
    local fit = plateau.fit(d, { shape = "arm" })
    assert.same({ "arm in shape" }, plateau.lrtest(plateau.fit(d), fit).tested)
    local survival = fit:predict(d:replace("arm", ".", { where = "_n == 1" }), { times = 1 }):column "survival_1"
    assert.is_true(survival[1] ~= survival[1] and survival[2] > 0)
  end)

  it("is refused where it has no meaning", function()
    for message, spec in pairs {
      ["no one shape"] = { model = "gompertz", shape = "arm" },
      ["collinear"] = { shape = "arm c.arm#c.arm" },
      ["option 'shape'"] = { shape = "arm", candidates = "x*" },
    } do
      support.raises(function()
        plateau.fit(d, spec)
      end, message)
    end
  end)
end)

describe("Firth's penalty", function()
  local trial = d:keep_if("_n <= 80"):generate("mutation", "event == 1 & mod(_n, 4) == 0")

  it("gives a separated term an estimate and an interval", function()
    assert.matches("firth = true", plateau.fit(trial, { incidence = "mutation" }).warnings[1])
    local fit = plateau.fit(trial, { incidence = "mutation", firth = true })
    local line = inference.lines(reloaded(fit, "firth.json"))[1]
    assert.same({}, fit.warnings)
    assert.is_true(0 < line.lower and line.lower < line.coefficient and line.upper < 20 and line.p < 0.05)
    assert.is_true(line.upper - line.coefficient > 2 * (line.coefficient - line.lower))
  end)

  it("does not pass its intervals off as another level's", function()
    support.raises(function()
      plateau.fit(trial, { incidence = "mutation", firth = true }):estimates { level = 90 }
    end, "95% only")
  end)
end)

describe("a spline latency", function()
  it("finds its knots among tied times", function()
    local fit = plateau.fit(d:replace("time", "ceil(time)"), { model = "spline" })
    assert.same(list.unique(fit.spec.knots), fit.spec.knots)
    support.near(plateau.fit(d).cure_fraction, fit.cure_fraction, 0.03)
  end)
end)

describe("the time to cure", function()
  it("is the Weibull's closed form, or 0 for those already likely to be cured", function()
    local fit = plateau.fit(d, { incidence = "x3", latency = "x4" })
    local predicted = fit:predict(d, { time_to_cure = 0.5 })
    local expected = list.map(predicted:column "cured", function(cured, row)
      local hazard = math.max(0, math.log((1 - cured) / cured)) / math.exp(predicted:column("risk")[row])
      return hazard ^ (1 / fit.shape) / fit.baseline.rate
    end)
    assert.is_true(list.positions(expected)[0.0] ~= nil)
    support.near(expected, predicted:column "time_to_cure", 1e-9)
  end)

  it("is an event time under Cox latency", function()
    local fit = plateau.fit(d, { model = "cox", bootstrap = 0 })
    local time = fit:predict(d, { time_to_cure = true }):column("time_to_cure")[1]
    support.near(fit.baseline.times[list.count_up_to(fit.baseline.times, time)], time, 1e-9)
  end)
end)

describe("a baseline at its limits", function()
  it("has its shape count as known in a time ratio", function()
    local fit = plateau.fit(d, { model = "lognormal", cure = false, latency = "x1" })
    assert.equal("log_shape", table.remove(fit.inference.parameters).name)
    local line = inference.lines(fit)[1]
    support.near(-line.lower / fit.shape, math.log(line.ratio_upper), 1e-9)
  end)

  it("never has a rate that has run off to zero", function()
    local few = plateau.frame({ "t", "e", "g" }, {
      { 0, 3.5, 5, 5, 2.5, 6, 3.5, 1.5, 2, 0, 4, 4 },
      { 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0 },
      { 1, 1, 2, 3, 3, 1, 2, 3, 1, 1, 1, 1 },
    })
    local spec = { model = "gengamma", cure = false, latency = "i.g" }
    local fitted, found = pcall(plateau.fit, few:stset { time = "t", event = "e" }, spec)
    assert.is_truthy(fitted and found.baseline.rate > 0 or tostring(found):find "reached no maximum")
  end)
end)

describe("the families side by side", function()
  local found =
    plateau.families(d, { incidence = "x3", latency = "x4", models = "weibull lognormal", times = { 2, 50 } })

  it("are the fits themselves, by AIC", function()
    assert.equal(6, found.table.size)
    for k, row in ipairs(found.rows) do
      local spec = { model = row.model, cure = row.cure, incidence = "x3", latency = "x4" }
      local fit = plateau.fit(d, row.cured and spec or { model = row.model, cure = false, latency = "x3 x4" })
      support.near(inference.information(fit), found.table:column("aic")[k], 1e-8)
      support.near(fit.cure_fraction or 0, row.cured and row.cured.value or 0, 1e-12)
      assert.is_true(row.aic >= found.rows[math.max(k - 1, 1)].aic)
      assert.is_true(row.survival[2].lower < row.survival[2].value and row.survival[2].value < row.survival[1].value)
    end
  end)

  it("have the fit's own interval without covariates", function()
    local cured = plateau.families(d, { models = "weibull", cures = "mixture" }).rows[1].cured
    support.near(inference.cure_fractions(plateau.fit(d))[1], cured, 1e-9)
  end)

  it("refuse an unknown law", function()
    support.raises(function()
      plateau.families(d, { models = "cox" })
    end, "takes some of weibull")
  end)
end)
