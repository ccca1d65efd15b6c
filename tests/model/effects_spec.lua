-- Interactions and splines of covariates.
local effects = require "plateau.data.terms.effects"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"
local terms = require "plateau.data.terms"

local d = plateau
  .simulate({ n = 600, p = 4, block_size = 2, signals = 1, amplitude = 1.2, seed = 5 })
  :generate("arm", "mod(_n, 3)")
  :generate("sex", "mod(_n, 2)")
  :generate("age", "60 + 20 * z1")

local function names(source)
  return table.concat(list.pluck(terms.learn(d, effects.expand(d, source)), "name"), " ")
end

describe("a list of effects", function()
  for source, expected in pairs {
    ["i.arm##c.age"] = "arm=1 arm=2 age arm=1#age arm=2#age",
    ["arm##sex"] = "arm=1 arm=2 sex=1 arm=1#sex=1 arm=2#sex=1",
    ["i.arm#c.age"] = "arm=0#age arm=1#age arm=2#age",
    ["i.arm#i.sex"] = "arm=0#sex=1 arm=1#sex=0 arm=1#sex=1 arm=2#sex=0 arm=2#sex=1",
    ["i.arm arm#sex"] = "arm=1 arm=2 arm=0#sex=1 arm=1#sex=1 arm=2#sex=1",
    ["ib2.arm age c.age#i.arm i.arm#c.age"] = "arm=0 arm=1 age age#arm=0 age#arm=1",
    ["i.(sex arm) age"] = "sex=1 arm=1 arm=2 age",
    ["c.age##c.age"] = "age age#age",
    ["sex##c.(x1 x2)"] = "sex=1 x1 x2 sex=1#x1 sex=1#x2",
    ["sex##c.x1##c.x2"] = "sex=1 x1 sex=1#x1 x2 sex=1#x2 x1#x2 sex=1#x1#x2",
    ["rcs(age) x1"] = "age age_s1 age_s2 x1",
    ["age rcs(age, 50 60 70)"] = "age age_s1",
    ["sex##rcs(age,3)"] = "sex=1 age age_s1 sex=1#age sex=1#age_s1",
  } do
    it("reads " .. source .. ", also as it spells it", function()
      assert.equal(expected, names(source))
      assert.equal(expected, names(list.map(effects.expand(d, source), effects.spell)))
    end)
  end

  it("names what it cannot read", function()
    for source, message in pairs {
      ["arm#age"] = "write c.age for a slope",
      ["arm#"] = "cannot read",
      ["arm###sex"] = "cannot read",
      ["arm#c.time"] = "part of the outcome",
      ["rcs(age, 2)"] = "3 to 12 knots",
      ["rcs(age, many)"] = "not a number",
      ["rcs(sex)"] = "only 2 of the 4 knots",
      ["rcs(i.arm)"] = "is a factor",
      ["rcs(age, 3) sex#rcs(age, 4)"] = "two sets of knots",
    } do
      support.raises(function()
        names(source)
      end, message)
    end
  end)

  it("places a spline's knots at Harrell's quantiles", function()
    local ranks = d:generate("rank", "_n")
    assert.same({ 30.5, 210.5, 390.5, 570.5 }, terms.learn(ranks, effects.expand(ranks, "rcs(rank)"))[1].knots)
  end)
end)

describe("a model with interactions and splines", function()
  local spec = { incidence = "i.arm##i.sex", latency = "i.sex##rcs(age, 3)" }
  local fit = plateau.fit(d, spec)

  it("is the model of the same columns made by hand", function()
    local by_hand = plateau.fit(d:generate("both", "sex * age"), { latency = "sex age both" })
    support.near(
      by_hand:coef("latency").both,
      plateau.fit(d, { latency = "sex##c.age" }):coef("latency")["sex=1#age"],
      1e-9
    )
    support.near(fit.loglik, plateau.fit(d, { incidence = "arm#sex", latency = spec.latency }).loglik, 1e-8)
  end)

  it("predicts one patient as in the batch, also when saved and loaded", function()
    fit:save(tables.path "effects.json")
    local loaded = plateau.load(tables.path "effects.json")
    local batch = fit:predict(d, { times = 1 })
    tables.same(batch, loaded:predict(d, { times = 1 }))
    assert.equal(batch:column("survival_1")[7], loaded:predict(d:take { 7 }, { times = 1 }):column("survival_1")[1])
    assert.same({ "arm", "sex", "age" }, loaded:variables())
  end)

  it("keeps their variables out of a wildcard's candidates", function()
    assert.equal(2, plateau.fit(d, { latency = "c.x1#c.x2", candidates = "x*", steps = 5 }).offered.latency)
  end)

  it("names an empty cell, and predicts nothing for it", function()
    local gapped = plateau.fit(d:replace("sex", "0", { where = "arm == 0" }), { incidence = "arm##sex" })
    assert.matches("No patient has arm=0#sex=1", table.concat(gapped.warnings))
    assert.same(
      { "base", "estimated", "estimated", "base", "not identified", "not identified", "omitted", "estimated" },
      list.first(gapped:estimates():column "status", 8)
    )
    local cured = gapped:predict(d:take { 1, 3, 6 }):column "cured"
    assert.same(
      { true, false, true },
      list.map(cured, function(value)
        return value == value
      end)
    )
  end)

  it("is tested against the models within it", function()
    local test = plateau.lrtest(plateau.fit(d, { incidence = "i.arm i.sex", latency = "i.sex##c.age" }), fit)
    assert.equal(4, test.df)
    assert.same({ "arm#sex in incidence", "rcs(age) in latency", "sex#rcs(age) in latency" }, test.tested)
    support.raises(function()
      plateau.lrtest(plateau.fit(d, { latency = "rcs(age, 50 55 60)" }), fit)
    end, "not nested")
  end)
end)

describe("stepwise", function()
  -- Only the product matters: time is stretched where x1 and x2 have the same sign.
  local crossed = d:replace("time", "time * exp(2 * x1 * x2)")

  it("offers an interaction only to a model that has its margins", function()
    assert.same({}, plateau.stepwise(crossed, { terms = "c.x1##c.x2", enter = 1e-6 }).latency)
    assert.same({ "c.x1#c.x2" }, plateau.stepwise(crossed, { terms = "c.x1#c.x2", enter = 1e-6 }).latency)
    local screened = plateau.stepwise(crossed, { terms = "c.x1##c.x2", latency = "x1 x2", enter = 1e-6 })
    assert.same({ "x1", "x2", "c.x1#c.x2" }, screened.latency)
    assert.same({ "x1", "x2" }, screened.condition_on)
  end)

  it("keeps the margins of an interaction that stays", function()
    local screened = plateau.stepwise(crossed, { terms = "x1 x2", latency = "c.x1#c.x2", enter = 1e-6 })
    assert.same({ "c.x1#c.x2", "x1", "x2" }, screened.latency)
  end)

  it("tests a spline's curvature apart, if its line is offered too", function()
    local bent = d:replace("time", "time * exp(4 * z1 ^ 2 + 2 * z1)")
    local screened = plateau.stepwise(bent, { terms = "age rcs(age, 4)", cure = false })
    assert.same(
      { { "age", 1 }, { "rcs(age)", 2 } },
      list.map(screened.steps, function(step)
        return { step.term, step.df }
      end)
    )
    support.near(screened.steps[2].loglik, screened.model.loglik, 1e-8)
  end)
end)
