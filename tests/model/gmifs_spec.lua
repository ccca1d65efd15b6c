local plateau = require "plateau"
local support = require "support"

local it_shared = support.needs_shared(it, pending)

local function aml(name)
  return plateau.read(support.shared("data/aml/" .. name .. ".csv")):stset { time = "cryr", event = "relapse.death" }
end

-- A coefficient that one side lacks is zero there.
local function matches(reference, fit, tolerance)
  support.near(reference.loglik, fit.loglik, tolerance.loglik)
  support.near(reference.shape, fit.shape, tolerance.coefficient)
  support.near(reference.rate, fit.baseline.rate, tolerance.coefficient)
  reference.incidence._cons = reference.intercept
  for _, part in ipairs { "incidence", "latency" } do
    local found = fit:coef(part, { standardized = true })
    for _, side in ipairs { reference[part], found } do
      for name in pairs(side) do
        support.near(reference[part][name] or 0, found[name] or 0, tolerance.coefficient, part .. " " .. name)
      end
    end
  end
end

describe("GMIFS", function()
  it_shared("follows the reference path", function()
    local reference, train = support.reference "gmifs", aml "train"
    for _, point in ipairs(reference.plain) do
      matches(point, plateau.fit(train, { candidates = "ENSG*", steps = point.step }), reference.tolerance)
    end
  end)

  it_shared("follows the reference path with forced-in covariates", function()
    local reference = support.reference "gmifs"
    local forced = reference.forced
    local spec =
      { incidence = forced.incidence, latency = forced.latency, candidates = "ENSG*", steps = forced.at.step }
    matches(forced.at, plateau.fit(aml "train", spec), reference.tolerance)
  end)

  it_shared("gives the reference metrics", function()
    local core, reference = require "plateau.core", support.reference "metrics"
    local cohort = { cutoff = reference.cutoff }
    for name, values in pairs(reference.test_inputs) do
      cohort[name] = core.vector(values)
    end
    local found = core.metrics(cohort)
    support.near(reference.test, { auc = found.auc, cure_c = found.cure_c, harrell_c = found.harrell_c }, 1e-9)

    local fit = plateau.fit(aml "train", { candidates = "ENSG*", steps = 3000 })
    for _, name in ipairs { "train", "test" } do
      local score = fit:score(aml(name), { cutoff = reference.cutoff })
      support.near(reference[name], { harrell_c = score.harrell_c, cure_c = score.cure_c, auc = score.auc }, 0.005)
    end
  end)

  local d = plateau.simulate { n = 200, p = 4, signals = 2, forced = 1, block_size = 2, seed = 3 }

  for _, variant in ipairs {
    { "weibull", true },
    { "exponential", true },
    { "weibull", false },
    { "exponential", false },
  } do
    local model, cure = table.unpack(variant)
    it(("runs from the forced-in fit to the full one: %s, cure %s"):format(model, cure), function()
      local function fit(forced, more)
        more.incidence, more.latency, more.model, more.cure = cure and forced or nil, forced, model, cure
        return plateau.fit(d, more)
      end
      local start, first = fit("z1", {}), fit("z1", { candidates = "x*", steps = 0 })
      support.near(start.loglik, first.loglik, 1e-8)
      support.near(start:coef "latency", first:coef "latency", 1e-4)
      support.near(start.rate, first.rate, 1e-4)
      local full, last = fit("z1 x*", {}), fit("z1", { candidates = "x*", steps = 10000 })
      support.near(full.loglik, last.loglik, 0.02)
    end)
  end

  it("gives the whole path, which agrees with a fit stopped on it", function()
    local fit = plateau.fit(d, { candidates = "x*", steps = 300 })
    local path = fit:path "latency"
    assert.equal(301, path:nrow())
    assert.equal(300, path:column("step")[301])
    for name, value in
      pairs(plateau.fit(d, { candidates = "x*", steps = 120 }):coef("latency", { standardized = true }))
    do
      assert.equal(value, path:column(name)[121])
    end
    assert.same({ 0, 150, 300 }, fit:path("incidence", { points = 3 }):column "step")
  end)
end)
