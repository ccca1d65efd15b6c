-- Every latency law and kind of cure, with and without candidates.
local families = require "plateau.model.families"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"

local d = plateau.simulate { n = 300, p = 4, block_size = 2, signals = 1, amplitude = 1.2, seed = 5 }
local TIMES = { times = { 0.2, 1.5 }, intervals = false }

local PENALIZED = {
  gmifs = { max_steps = 150, folds = 2 },
  lasso = { lambdas = 5, folds = 2 },
  enet = { penalty = "enet", lambdas = 4, folds = 2 },
  mcp = { penalty = "mcp", lambdas = 4, criterion = "bic" },
  scad = { penalty = "scad", lambdas = 4, criterion = "cure_c", folds = 2 },
  adaptive = { penalty = "adaptive", lambdas = 4, holdout = 0.3 },
}

local function is_smooth(family)
  return not family.step_baseline and not family.preset
end

local function survives_saving(fit, name)
  local path = tables.path(name .. ".json")
  fit:save(path)
  tables.same(fit:predict(d, TIMES), plateau.load(path):predict(d, TIMES))
  assert.equal(tostring(fit), tostring(plateau.load(path)))
end

for _, model in ipairs(families.named(is_smooth)) do
  describe("the " .. model .. " model", function()
    for _, cure in ipairs { true, "promotion", "nonmixture", false } do
      it(("with cure = %s is at lambda 0 what maximum likelihood finds"):format(cure), function()
        local spec = { model = model, cure = cure }
        local whole = plateau.fit(d, options.merge(spec, { incidence = cure and "x1 x2" or nil, latency = "x1 x2" }))
        local unpenalized = plateau.fit(d, options.merge(spec, { candidates = "x1 x2", lambda = 0 }))
        support.near(whole.loglik, unpenalized.loglik, 1e-5)
        support.near(whole:coef "latency", unpenalized:coef "latency", 1e-3)
        support.near(
          whole:predict(d, TIMES):column "survival_1.5",
          unpenalized:predict(d, TIMES):column "survival_1.5",
          1e-3
        )
        survives_saving(whole, model .. tostring(cure))
      end)
    end

    it("is compared and validated", function()
      local spec = options.merge(PENALIZED.lasso, { model = model, candidates = "x*" })
      local compared =
        plateau.compare(d:take(list.range(200)), { models = { One = spec }, clinical = false, splits = 2 })
      assert.matches("\nOne +0%.%d+ %(", tostring(compared))
      local validated =
        plateau.validate(plateau.fit(d:take(list.range(200)), spec), d:keep_if "_n > 200", { bootstrap = 0 })
      assert.matches("AUC", tostring(validated))
    end)

    for _, name in ipairs(list.keys(PENALIZED)) do
      it("is tuned, saved and loaded: " .. name, function()
        local fit = plateau.fit(d, options.merge(PENALIZED[name], { model = model, candidates = "x*" }))
        local path = fit.tuning:column "loglik"
        assert.is_true(path[#path] > plateau.fit(d, { model = model }).loglik + 1)
        survives_saving(fit, model .. name)
      end)
    end
  end)
end
