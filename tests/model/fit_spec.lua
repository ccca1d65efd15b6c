local core = require "plateau.core"
local designs = require "plateau.model.design"
local folds = require "plateau.model.tuning.folds"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local specs = require "plateau.model.spec"
local support = require "support"

local OUTCOME = { time = "time", event = "event" }
local SPEC = { incidence = "z1", latency = "z2", candidates = "x*", max_steps = 1500 }

local d = plateau.simulate { n = 150, p = 20, signals = 2, block_size = 10, amplitude = 1.6, seed = 5 }

local function with(spec)
  return options.merge(SPEC, spec)
end

-- The cohort with some columns changed cell by cell, and its columns in the given order.
local function changed(changes, names)
  names = names or d:names()
  local columns = list.map(names, function(name)
    return changes[name] and list.map(d:column(name), changes[name]) or d:column(name)
  end)
  return plateau.frame(names, columns):stset(OUTCOME)
end

local function times(factor)
  return function(value)
    return value * factor
  end
end

local function blank(row)
  return function(value, i)
    return i == row and 0 / 0 or value
  end
end

local function refuses(data, spec, ...)
  support.raises(function()
    plateau.fit(data, spec)
  end, ...)
end

for _, method in ipairs { "gmifs", "em" } do
  describe("a fit tuned by " .. method, function()
    local spec = with { method = method }
    spec.max_steps = method == "gmifs" and spec.max_steps or nil
    local fit = plateau.fit(d, spec)

    local function agrees(other, tolerance)
      support.near(fit.chosen, other.chosen, 1e-9)
      for _, part in ipairs(specs.PARTS) do
        support.near(fit:coef(part, { standardized = true }), other:coef(part, { standardized = true }), tolerance)
      end
      support.near(fit.shape, other.shape, tolerance)
    end

    it("is identical on one thread and on three", function()
      for _, threads in ipairs { 1, 3 } do
        local other = plateau.fit(d, options.merge(spec, { threads = threads }))
        agrees(other, 0)
        assert.same(fit.tuning:column "score", other.tuning:column "score")
      end
    end)

    it("does not depend on the time unit", function()
      local days = changed { time = times(365.25) }
      local other = plateau.fit(days, spec)
      agrees(other, 1e-6)
      support.near(fit.rate, other.rate * 365.25, 1e-6)
      support.near(fit.cutoff, other.cutoff / 365.25, 1e-5)
      support.near(fit:score(d).cure_c, other:score(days).cure_c, 1e-6)
    end)

    it("divides a coefficient by the factor that multiplies its covariate", function()
      local signal = d.truth.signals.latency[1]
      local other = plateau.fit(changed { [signal] = times(10), z1 = times(1e-6) }, spec)
      agrees(other, 1e-6)
      support.near(fit:coef("latency")[signal] / 10, other:coef("latency")[signal], 1e-6)
    end)

    it("does not depend on the order of rows or columns", function()
      local names = d:names()
      local shuffled = list.map(core.permutation(#names, 1), function(j)
        return names[j]
      end)
      agrees(plateau.fit(changed({}, shuffled):take(core.permutation(d:nrow(), 2)), spec), 1e-5)
    end)

    it("finds signals that are in incidence only", function()
      local cohort, truth =
        plateau.simulate { p = 30, signals = { incidence = 3, latency = 0 }, amplitude = 1.8, block_size = 10 }
      local found = plateau.fit(cohort, { candidates = { incidence = "x*" }, method = method })
      for _, name in ipairs(truth.signals.incidence) do
        assert.is_true(found:coef("incidence")[name] * truth.coefficients.incidence[name] > 0)
      end
      assert.same({}, found:coef "latency")
    end)
  end)
end

describe("tuning", function()
  local function best_of(values, sign)
    local best = 1
    for k, value in ipairs(values) do
      best = sign * value > sign * values[best] + 1e-12 and k or best
    end
    return best
  end

  it("scores a fold as a model fitted without it would", function()
    local spec = specs.check(SPEC, "fit")
    local fold_of = folds.assign(designs.build(d, spec), 5, spec.seed)
    local function rows(inside)
      return d:take(list.filter(list.range(d:nrow()), function(row)
        return (fold_of[row] == 2) == inside
      end))
    end
    local held_out = rows(true)
    local alone = plateau.fit(rows(false), { incidence = "z1", latency = "z2", candidates = "x*", steps = 400 })
    for _, criterion in ipairs { "cure_c", "harrell_c" } do
      local curve = plateau.fit(d, with { criterion = criterion, cutoff = 4 }).tuning
      support.near(alone:score(held_out, { cutoff = 4 })[criterion], curve:column("fold2")[401], 1e-6)
    end

    local predicted, sum = alone:predict(held_out), 0
    for i, time in ipairs(held_out:column "time") do
      local pi = predicted:column("susceptible")[i]
      local hazard = (alone.baseline.rate * time) ^ alone.shape * math.exp(predicted:column("risk")[i])
      local survival, event = math.exp(-hazard), held_out:column("event")[i] == 1
      sum = sum + math.log(event and pi * alone.shape / time * hazard * survival or 1 - pi + pi * survival)
    end
    support.near(sum / held_out:nrow(), plateau.fit(d, SPEC).tuning:column("fold2")[401], 1e-5)
  end)

  it("takes the best mean score, or the sparsest within a standard error", function()
    local fit = plateau.fit(d, SPEC)
    local score, se = fit.tuning:column "score", fit.tuning:column "se"
    local best = best_of(score, 1)
    assert.equal(best - 1, fit.chosen.step)
    local sparse = plateau.fit(d, with { rule = "1se" }).chosen.step + 1
    assert.is_true(
      sparse < best and score[sparse] >= score[best] - se[best] and score[sparse - 1] < score[best] - se[best]
    )
  end)

  it("minimizes each information criterion", function()
    local formulas = {
      aic = function(k)
        return 2 * k
      end,
      aicc = function(k)
        return 2 * k + 2 * k * (k + 1) / (150 - k - 1)
      end,
      bic = function(k)
        return k * math.log(150)
      end,
      ebic = function(k)
        local ways = 1
        for i = 1, k - 5 do
          ways = ways * (41 - i) / i
        end
        return k * math.log(150) + 2 * math.log(ways)
      end,
    }
    for criterion, penalty in pairs(formulas) do
      local fit = plateau.fit(d, with { criterion = criterion })
      local values = fit.tuning:column(criterion)
      assert.equal(best_of(values, -1) - 1, fit.chosen.step)
      assert.equal(3 + #fit.terms.incidence + #fit.terms.latency, fit.parameters)
      support.near(penalty(fit.parameters) - 2 * fit.loglik, values[fit.chosen.step + 1], 1e-9)
    end
  end)

  it("says so when the path was too short", function()
    assert.matches("raise max_steps", tostring(plateau.fit(d, with { max_steps = 20 })))
  end)
end)

describe("a design", function()
  it("keeps the outcome, text and forced-in variables out of a wildcard", function()
    local ids = list.map(list.range(d:nrow()), function(row)
      return "patient " .. row
    end)
    local names = { "time", "event", "z1", "x1", "x2" }
    local columns = list.map(names, function(name)
      return d:column(name)
    end)
    local data = plateau.frame(list.concat(names, { "id" }), list.concat(columns, { ids })):stset(OUTCOME)
    assert.same(
      { incidence = 2, latency = 2 },
      plateau.fit(data, { incidence = "z1", candidates = "*", steps = 5 }).offered
    )
    refuses(data, { candidates = "x1 time" }, "time")
  end)

  it("drops rows that lack a forced-in variable, and fills scattered gaps in candidates", function()
    local fit = plateau.fit(changed { x3 = blank(4), z1 = blank(9), time = blank(11) }, SPEC)
    assert.same({ 148, 1, 1, 1 }, { fit.n, fit.dropped, fit.excluded, fit.imputed.cells })
    assert.matches("1 row dropped for missing values, 1 missing candidate value", tostring(fit))
    refuses(changed { z1 = times(0 / 0) }, SPEC, "'z1' is missing in 150 of 150")
  end)

  it("leaves a constant candidate at zero", function()
    local fit = plateau.fit(changed { x3 = times(0) }, { candidates = "x*", steps = 4000 })
    assert.is_nil(fit:coef("latency").x3)
  end)

  it("omits and names a forced-in term that repeats another", function()
    local z1 = d:column "z1"
    local twins = changed {
      z2 = function(_, row)
        return 2 * z1[row] + 1
      end,
    }
    local fit = plateau.fit(twins, { incidence = "z1 z2", candidates = "x*", steps = 200 })
    local alone = plateau.fit(twins, { incidence = "z1", candidates = "x*", steps = 200 })
    support.near(alone:coef "incidence", fit:coef "incidence", 1e-6)
    assert.matches("Omitted z2 from incidence", tostring(fit))
  end)

  it("names a forced-in mutation that only patients with events carry", function()
    local event = d:column "event"
    local carriers = changed {
      z1 = function(_, row)
        return row % 4 == 0 and event[row] or 0
      end,
    }
    assert.matches("do not identify z1 in incidence", tostring(plateau.fit(carriers, SPEC)))
  end)

  it("warns when the data have no plateau", function()
    local uncured = plateau.simulate { n = 200, p = 10, block_size = 10, signals = 1, intercept = 30, follow_up = 1 }
    local fit = plateau.fit(uncured, { candidates = "x*", steps = 300 })
    assert.matches("boundary", tostring(fit))
  end)

  it("names an outcome that cannot be fitted", function()
    local function events(count)
      return changed {
        event = function(_, row)
          return row <= count and 1 or 0
        end,
      }
    end
    support.raises(function()
      plateau.fit(events(0), SPEC)
    end, "event")
    local wide = plateau.simulate { n = 60, p = 100 }
    refuses(wide, { incidence = "x*" }, "100 forced-in terms are too many", "give them as candidates")
    refuses(events(150), SPEC, "every row has an event")
    refuses(events(4), { candidates = "x*", folds = 10 }, "10 folds need an event each, and there are 4")
  end)
end)

describe("a recipe in a fit", function()
  it("is learned again without each held-out fold", function()
    local spec = with { recipe = { rank_normal = true, top = 8 }, criterion = "harrell_c" }
    local fit = plateau.fit(d, spec)
    assert.same({ incidence = 8, latency = 8 }, fit.offered)
    local fold_of = folds.assign(designs.build(d, specs.check(spec, "fit")), 5, 1)
    local rows = { [true] = {}, [false] = {} }
    for row, fold in ipairs(fold_of) do
      table.insert(rows[fold == 3], row)
    end
    spec.criterion, spec.max_steps, spec.steps = nil, nil, 300
    local alone = plateau.fit(d:take(rows[false]), spec)
    support.near(alone:score(d:take(rows[true])).harrell_c, fit.tuning:column("fold3")[301], 1e-9)
  end)
end)

describe("predictions", function()
  local fit = plateau.fit(d, SPEC)
  local function first_row(frame)
    return list.map(frame:names(), function(name)
      return frame:column(name)[1]
    end)
  end

  it("are the same alone, beside an outlier, and without unused columns", function()
    local alone = first_row(fit:predict(d:take { 1 }, { times = 2 }))
    local outlier = changed {
      z2 = function(value, row)
        return row == 2 and 1e9 or value
      end,
    }
    assert.same(alone, first_row(fit:predict(outlier, { times = 2 })))
    assert.same(
      alone,
      first_row(fit:predict(changed({}, list.concat(fit:variables(), { "event", "time" })), { times = 2 }))
    )
  end)

  it("keep a row that lacks a value, as missing", function()
    local cured = fit:predict(changed({ z2 = blank(2) }):take { 1, 2, 3 }):column "cured"
    assert.is_true(#cured == 3 and cured[1] > 0 and cured[2] ~= cured[2] and cured[3] > 0)
  end)

  it("follow from the coefficients on the original scale", function()
    local function linear(part)
      local sum = 0
      for name, value in pairs(fit:coef(part)) do
        sum = sum + value * (name == "_cons" and 1 or d:column(name)[1])
      end
      return sum
    end
    local pi = 1 / (1 + math.exp(-linear "incidence"))
    local survival = 1 - pi + pi * math.exp(-(fit.rate * 0.5) ^ fit.shape * math.exp(linear "latency"))
    local predicted = fit:predict(d, { times = 0.5 })
    support.near(pi, predicted:column("susceptible")[1], 1e-12)
    support.near(survival, predicted:column("survival_0.5")[1], 1e-12)
    support.near(0, core.moments({ core.vector(predicted:column "risk") }, d:nrow())[1], 1e-12)
  end)

  it("score one half without covariates, in any row order", function()
    local score = plateau.fit(d, {}):score(d:take(core.permutation(d:nrow(), 3)))
    support.near({ 0.5, 0.5, 0.5 }, { score.cure_c, score.harrell_c, score.auc }, 1e-12)
  end)
end)

describe("a model's names and units", function()
  local small = plateau.simulate { n = 120, p = 4, signals = 2 }

  it("refuses two coefficients of one name", function()
    support.raises(function()
      plateau.fit(small:rename("z1", "_cons"), { incidence = "_cons" })
    end, "'_cons' also names the intercept")
    support.raises(function()
      plateau.fit(small:generate("high", "z1 > 0"):rename("z2", "high=1"), { latency = "i.high high=1" })
    end, "'high=1' also names a factor's level")
  end)

  it("warns when its cutoff may be in another unit than the scored cohort's time", function()
    local model, months =
      plateau.fit(small, { latency = "z1" }), small:stset { time = "time", event = "event", scale = 1 / 12 }
    assert.same({}, model:score(small).warnings)
    assert.matches("Warning: Times average", tostring(model:score(months)), 1, true)
    assert.same({}, model:score(months, { cutoff = 60 }).warnings)
  end)

  it("warns of variables on other scales than in training, but not of a subgroup or one patient", function()
    local model, scaled = plateau.fit(small, { latency = "z1 z2" }), small:replace("z2", "z2 + 8")
    assert.matches("The mean of z2 is", model:predict(scaled).notes[1], 1, true)
    assert.matches("The mean of z2 is", model:score(scaled).warnings[1], 1, true)
    assert.matches("The mean of z2 is", plateau.validate(model, scaled, { bootstrap = 0 }).warnings[2], 1, true)
    for _, other_unit in ipairs { "z2 * 4", "z2 / 100" } do
      assert.matches("^Warning: The spread of z2 is", model:predict(small:replace("z2", other_unit)).notes[1])
    end
    assert.same({}, model:predict(small:replace("z2", "0.1")).notes)
    assert.same({}, model:predict(small:keep_if "z2 > 0.5").notes)
    assert.same({}, model:predict(small:sort("z2"):keep_if "_n == 1").notes)
  end)

  it("says when it is validated on its own patients", function()
    local model = plateau.fit(small, { latency = "z1" })
    assert.matches("was fitted to", plateau.validate(model, small:sort "z2", { bootstrap = 0 }).warnings[1], 1, true)
    assert.matches("was fitted to", plateau.validate(model, small:keep_if "_n > 1", { bootstrap = 0 }).warnings[1])
  end)

  it("names what a wildcard withholds from the other part", function()
    local model = plateau.fit(small, { incidence = "x1 x2", latency = "x2", candidates = "x*", steps = 5 })
    assert.same({ { "x1" }, 2 }, { model.withheld, model.offered.latency })
    assert.equal(
      3,
      plateau.fit(small, { incidence = "x1 x2", latency = "x2", candidates = "x* x1", steps = 5 }).offered.latency
    )
  end)

  it("names every variable that its recipe lacks in a cohort", function()
    local recipe = { collapse = { x1 = "A", x2 = "A", x3 = "B" }, collapse_by = "mean", impute = "mean" }
    local model = plateau.fit(small, { candidates = "x1-x3", recipe = recipe, lambda = 0 })
    support.raises(function()
      plateau.validate(model, small:drop "x1 x3")
    end, "lacks x1, x3;")
  end)

  it("makes each part's genes of its own probes", function()
    local model = plateau.fit(small, {
      candidates = { incidence = "x1 x2", latency = "x3 x4" },
      recipe = { collapse = { x1 = "A", x2 = "A", x3 = "B", x4 = "C" } },
      lambda = 0.001,
    })
    assert.same({ incidence = 1, latency = 2 }, model.offered)
    assert.same({ "A", "B", "C" }, model:variables())
  end)

  it("lets no recipe change a forced-in variable", function()
    support.raises(function()
      plateau.fit(small, { incidence = "x1", candidates = "x1 x2", recipe = { rank_normal = true } })
    end, "'x1', which is also forced in")
  end)

  it("prints the rule, the split and the seed that tuned it", function()
    local function heading(given)
      given.candidates, given.lambdas = "x*", 5
      return (tostring(plateau.fit(small, given)):gsub("%s+", " "))
    end
    assert.matches("(5 folds, one-standard-deviation rule, seed 1)", heading { model = "cmix" }, 1, true)
    assert.matches("(25% held out, seed 7)", heading { holdout = 0.25, seed = 7 }, 1, true)
  end)

  it("keeps lrtest from comparing Cox models of different patients", function()
    local function cox(data, latency)
      return plateau.fit(data, { model = "cox", cure = false, latency = latency })
    end
    local events = small:sort("event time", { descending = true })
    support.raises(function()
      plateau.lrtest(cox(events:drop_if "_n == 1", "z1"), cox(events:drop_if "_n == 2", "z1 z2"))
    end, "different patients")
  end)

  it("is of the latency model that stepwise screened with", function()
    local screened = plateau.stepwise(small, { terms = "z1 z2", model = "lognormal" })
    assert.equal(screened.loglik, screened:fit(small).loglik)
    assert.equal("weibull", screened:fit(small, { candidates = "x*", steps = 5 }).model)
  end)
end)
