local list = require "plateau.base.list"
local optimality = require "tests.support.optimality"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local it_shared = support.needs_shared(it, pending)

local PARTS = { "incidence", "latency" }
local STANDARDIZED = { standardized = true }

-- Rounded times give ties of every kind.
local wide = plateau
  .simulate({ n = 120, p = 150, signals = 3, amplitude = 1.8, correlation = 0.6, seed = 3 })
  :replace("time", "ceil(time * 20) / 20")
local narrow = plateau.simulate { n = 300, p = 4, block_size = 2, signals = 2, amplitude = 1.5, seed = 4 }

local function fit_wide(spec)
  return plateau.fit(
    wide,
    options.merge({ incidence = spec.cure ~= false and "z1" or nil, latency = "z2", candidates = "x*" }, spec)
  )
end

local function wide_weights(fit, special)
  return function(part, name)
    local forced = name == (part == "incidence" and "z1" or "z2")
    if part == "latency" or fit.cure then
      return forced and 0 or name:find "^x" and (special and special(part, name) or 1) or nil
    end
  end
end

local function candidates_in(fit)
  return #list.filter(list.concat(fit.terms.incidence, fit.terms.latency), function(term)
    return not term.forced
  end)
end

local function same_fit(expected, actual, tolerance)
  support.near(expected.loglik, actual.loglik, 100 * tolerance)
  for _, part in ipairs(PARTS) do
    support.near(expected:coef(part), actual:coef(part), tolerance, part)
  end
end

local function aml()
  return plateau.read(support.shared "data/aml/train.csv"):stset { time = "cryr", event = "relapse.death" }
end

describe("EM with the lasso", function()
  it_shared("reaches the reference fits", function()
    local reference, d = support.reference "em_lasso", aml()
    for _, expected in ipairs(reference.fits) do
      local fit, objective = plateau.fit(d, { candidates = "ENSG*", lambda = expected.lambda }), 0
      for _, part in ipairs(PARTS) do
        local found = fit:coef(part, STANDARDIZED)
        found._cons = nil
        support.near(expected[part], found, 1e-4)
        for _, value in pairs(found) do
          objective = objective + expected.lambda * math.abs(value)
        end
      end
      assert.is_true(objective - fit.loglik / fit.n <= expected.objective + 1e-6)
      support.near(
        { expected.intercept, expected.shape, expected.rate },
        { fit.intercept, fit.shape, fit.baseline.rate },
        1e-4
      )
    end
  end)
end)

for _, family in ipairs {
  { model = "weibull", cure = true },
  { model = "exponential", cure = true },
  { model = "cox", cure = true },
  { model = "weibull", cure = false },
  { model = "cox", cure = false },
} do
  describe(("penalized %s latency %s cure"):format(family.model, family.cure and "with" or "without"), function()
    local function fitted(spec)
      return fit_wide(options.merge(family, spec))
    end
    local lasso = fitted { lambda = 0.06 }

    for _, spec in ipairs {
      { penalty = "lasso", lambda = 0.03 },
      { penalty = "enet", lambda = 0.1, alpha = 0.3 },
      { penalty = "mcp", lambda = 0.14 },
      { penalty = "mcp", lambda = 0.2, alpha = 0.5, gamma = 20 },
      { penalty = "scad", lambda = 0.13 },
      { penalty = "lasso", lambda = { incidence = 0.04, latency = 0.11 } },
    } do
      it("meets the optimality conditions of " .. spec.penalty, function()
        local fit = fitted(spec)
        assert.is_true(candidates_in(fit) >= 2)
        support.near(optimality.loglik(fit, wide), fit.loglik, 1e-7)
        support.near(0, optimality.gap(fit, wide, wide_weights(fit)), 1e-7)
      end)
    end

    it("weights each candidate's penalty", function()
      local given = { x1 = 0, x2 = 0.2, [lasso.terms.latency[2].name] = 5 }
      local fit = fitted { lambda = 0.06, weights = { latency = given } }
      local weight_of = wide_weights(fit, function(part, name)
        return part == "latency" and given[name]
      end)
      support.near(0, optimality.gap(fit, wide, weight_of), 1e-7)
      assert.is_true(optimality.gap(lasso, wide, weight_of) > 1e-3)
    end)

    it("adapts the lasso's weights to a tuned lasso", function()
      local d = plateau.simulate { n = 300, p = 40, block_size = 10, signals = 3, same_signs = true, amplitude = 1.5 }
      local spec = options.merge(family, { incidence = family.cure and "z1" or nil, latency = "z2", candidates = "x*" })
      local first = plateau.fit(d, options.merge(spec, { penalty = "lasso" }))
      local fit = plateau.fit(d, options.merge(spec, { penalty = "adaptive", lambda = 0.004 }))
      local weight_of = wide_weights(fit, function(part, name)
        return 1 / math.max(math.abs(first:coef(part, STANDARDIZED)[name] or 0), 1e-100)
      end)
      assert.is_true(candidates_in(fit) >= 1)
      support.near(0, optimality.gap(fit, d, weight_of), 1e-6)
    end)

    it("is the lasso in the limit of each penalty", function()
      same_fit(lasso, fitted { lambda = 0.06, penalty = "enet", alpha = 1 }, 1e-9)
      same_fit(lasso, fitted { lambda = 0.06, penalty = "mcp", gamma = 1e10 }, 1e-5)
      same_fit(lasso, fitted { lambda = 0.06, penalty = "scad", gamma = 1e10 }, 1e-5)
    end)

    it("is the unpenalized fit when the penalty vanishes", function()
      local whole = plateau.fit(
        narrow,
        options.merge(
          family,
          { incidence = family.cure and "x*" or nil, latency = "x*", bootstrap = family.model == "cox" and 0 or nil }
        )
      )
      for penalty, lambda in pairs { lasso = 0, enet = 1e-10, adaptive = 1e-12, mcp = 1e-4, scad = 1e-4 } do
        same_fit(
          whole,
          plateau.fit(narrow, options.merge(family, { candidates = "x*", penalty = penalty, lambda = lambda })),
          1e-5
        )
      end
    end)

    it("gives the tuned fit again from the chosen lambda", function()
      for _, penalty in ipairs { "lasso", "scad" } do
        local tuned = fitted { penalty = penalty }
        local chosen = tuned.chosen
        local lambda = chosen.lambda or { incidence = chosen.lambda_incidence, latency = chosen.lambda_latency }
        same_fit(tuned, fitted { penalty = penalty, lambda = lambda }, 1e-6)
      end
    end)
  end)
end

describe("the grid of lambdas", function()
  it("has as much room under a concave penalty as the best model needs", function()
    local genes, known = plateau.simulate { n = 1200, p = 400, block_size = 1, forced = 0 }
    local function tuned(signals)
      local risk = table.concat(list.first(known.candidates, signals), " + ")
      local d = genes
        :generate("t", ("-log(runiform(1)) / exp(0.3 * (%s))"):format(risk))
        :stset { time = "t", uncensored = true }
      local fit = plateau.fit(d, { candidates = "x*", penalty = "mcp", cure = false, folds = 3, lambda_ratio = 0.02 })
      return candidates_in(fit), math.max(table.unpack(fit.tuning:column "parameters"))
    end
    assert.is_true(select(2, tuned(3)) <= 130)
    local chosen, largest = tuned(100)
    assert.is_true(chosen > 64 and largest > 2 * chosen)
  end)

  it("starts where the first candidate is about to enter, and ends at a tenth of that", function()
    local tried = fit_wide({ method = "em" }).tuning
    local lambda, parameters = tried:column "lambda", tried:column "parameters"
    assert.equal(50, #lambda)
    support.near(lambda[1] / 10, lambda[50], 1e-12)
    assert.equal(5, parameters[1])
    assert.equal(1, candidates_in(fit_wide { lambda = lambda[1] * 0.9999 }))
  end)

  it("goes on when its last value is the best", function()
    local fit = plateau.fit(narrow, { candidates = "x*", lambdas = 5, lambda_ratio = 0.6 })
    assert.is_true(fit.chosen.lambda < 0.5 * fit.tuning:column("lambda")[1])
  end)

  it("may be given", function()
    assert.same({ 0.2, 0.1, 0.05 }, fit_wide({ grid = { 0.1, 0.05, 0.2 } }).tuning:column "lambda")
  end)

  it("may have an axis for each part", function()
    local fit = fit_wide { separate_lambdas = true, lambdas = 6, lambda_ratio = 0.3, rule = "1se" }
    assert.equal(36, fit.tuning:nrow())
    assert.equal(6, #list.unique(fit.tuning:column "lambda_incidence"))
    support.near(0, optimality.gap(fit, wide, wide_weights(fit)), 1e-7)
  end)

  it("ends where a concave penalty saturates", function()
    assert.is_true(fit_wide({ penalty = "mcp" }).tuning:nrow() < 50)
    support.raises(function()
      fit_wide { penalty = "mcp", lambda = 0.005 }
    end, "saturates below lambda = ")
  end)
end)

describe("tuning by folds", function()
  local designs, folds, specs =
    require "plateau.model.design", require "plateau.model.tuning.folds", require "plateau.model.spec"
  local fold_of =
    folds.assign(designs.build(wide, specs.check({ incidence = "z1", latency = "z2", candidates = "x*" }, "fit")), 5, 1)
  local function rows(held)
    return wide:take(list.filter(list.range(wide:nrow()), function(row)
      return (fold_of[row] == 2) == held
    end))
  end
  local alone = plateau.fit(rows(false), { incidence = "z1", latency = "z2", candidates = "x*", lambda = 0.1 })

  it("scores a fold as a model fitted without it would", function()
    local expected = alone:score(rows(true), { cutoff = 4 })
    for criterion, value in pairs {
      loglik = optimality.loglik(alone, rows(true)) / rows(true):nrow(),
      cure_c = expected.cure_c,
      harrell_c = expected.harrell_c,
    } do
      support.near(
        value,
        fit_wide({ grid = { 0.2, 0.1 }, criterion = criterion, cutoff = 4 }).tuning:column("fold2")[2],
        1e-4
      )
    end
  end)

  it("scores a Cox fold by what its rows add to the profile likelihood", function()
    local spec = { model = "cox", cure = false, latency = "z2", candidates = "x*" }
    local cox = plateau.fit(rows(false), options.merge(spec, { lambda = 0.1 }))
    local risk, time, event = cox:predict(wide):column "risk", wide:column "time", wide:column "event"
    local everyone = 0
    for i in ipairs(time) do
      local at_risk, tied = 0, 0
      for j in ipairs(time) do
        at_risk = at_risk + (time[j] >= time[i] and math.exp(risk[j]) or 0)
        tied = tied + (time[j] == time[i] and event[j] or 0)
      end
      everyone = everyone + (event[i] == 1 and risk[i] + math.log(tied / at_risk) - 1 or 0)
    end
    local curve = plateau.fit(wide, options.merge(spec, { grid = { 0.2, 0.1 } })).tuning
    support.near((everyone - cox.loglik) / rows(true):nrow(), curve:column("fold2")[2], 1e-4)
  end)

  it("does not let the adaptive lasso's first fit see the held-out rows", function()
    -- With weights from all rows, the held-out score of pure noise would rise far above the null fit's.
    local noise = plateau.simulate { n = 100, p = 200, signals = 0, seed = 8 }
    local score = plateau.fit(noise, { candidates = "x*", penalty = "adaptive" }).tuning:column "score"
    local null = plateau.fit(noise, { candidates = "x*", grid = 10 }).tuning:column("score")[1]
    assert.is_true(math.max(table.unpack(score)) < null + 0.05)
  end)
end)

describe("a penalized fit", function()
  it("says so when the cure fraction drifts to its boundary", function()
    local uncured = plateau.simulate { n = 150, p = 50, signals = 1, intercept = 12, follow_up = 3, seed = 2 }
    local fit = plateau.fit(uncured, { candidates = "x*", lambda = 0.3 })
    assert.is_true(fit.cure_fraction < 0.01)
    assert.matches("boundary of zero", table.concat(fit.warnings))
  end)

  it("names a candidate that a flat penalty lets separate the outcomes", function()
    local carriers = narrow:generate("x9", "event == 1 & x1 > 0")
    local fit = plateau.fit(carriers, { candidates = { incidence = "x*" }, weights = { x9 = 0 }, lambda = 0.5 })
    assert.matches("do not identify x9 in incidence", table.concat(fit.warnings))
  end)

  it("says so when an information criterion runs to the saturated end", function()
    assert.matches("AIC chose more candidates", table.concat(fit_wide({ method = "em", criterion = "aic" }).warnings))
  end)

  it("shares an effect between identical candidates, and leaves a constant one out", function()
    local signal = narrow.truth.signals.latency[1]
    local twins = narrow:generate("x8", signal):generate("x9", "1")
    local one = plateau.fit(narrow, { candidates = "x*", lambda = 0.02 }):coef "latency"
    local two = plateau.fit(twins, { candidates = "x*", lambda = 0.02 }):coef "latency"
    support.near(one[signal], (two[signal] or 0) + (two.x8 or 0), 1e-6)
    assert.is_nil(two.x9)
  end)

  it("refuses options that make no sense", function()
    for message, spec in pairs {
      ['belongs to penalty = "mcp"'] = { penalty = "lasso", gamma = 3 },
      ["must be above 2 for SCAD"] = { penalty = "scad", gamma = 1.5 },
      ["is 1 for the lasso"] = { penalty = "lasso", alpha = 0.5 },
      ['belongs to model = "scincrm"'] = { sign_penalty = 0.1 },
      ['belongs to method = "em"'] = { method = "gmifs", penalty = "mcp" },
      ["give them as 'grid'"] = { lambda = { 0.1, 0.2 } },
      ["'latency' is required"] = { lambda = { incidence = 0.1 } },
      ["names 'y1', which is not a candidate"] = { weights = { y1 = 2 } },
      ["finite weight of at least 0"] = { weights = { x1 = -1 } },
      ["not valid after selection"] = { model = "cox", bootstrap = 50 },
      ["two ways to tune"] = { holdout = 0.3, folds = 3 },
      ["needs the spread across folds"] = { holdout = 0.3, rule = "1se" },
      ["cmix has no latency covariates"] = { model = "cmix" },
      ["scincrm is a cure model"] = { model = "scincrm", cure = false },
      ["one list of candidates"] = { model = "scincrm", candidates = { latency = "x*" } },
      ['does not fit this Cox model; use method = "blend"'] = { model = "cox", method = "gmifs" },
    } do
      support.raises(function()
        fit_wide(spec)
      end, message)
    end
  end)
end)
