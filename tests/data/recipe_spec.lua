local core = require "plateau.core"
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local plateau = require "plateau"
local recipe = require "plateau.data.recipe"
local support = require "tests.support"

local NA = 0 / 0
local NAMES = { "five", "zeros", "gaps", "wide" }
local d = plateau.frame(NAMES, { { 4, 5, 5, 6 }, { 0, 0, 0, 31 }, { NA, 1, 3, 15 }, { 1, 3, 63, 255 } })

local function survivors(steps, rows)
  return (select(3, recipe.learn(steps, d, NAMES, rows)))
end

local function prepared(steps, name)
  return (select(2, recipe.learn(steps, d, NAMES))):column(name)
end

describe("recipes", function()
  it("filter by mean, zeros, gaps and variance", function()
    assert.same({ "zeros", "gaps", "wide" }, survivors { min_mean = 5 })
    assert.same({ "five", "wide" }, survivors { max_zeros = 0.5, max_missing = 0.2 })
    assert.same({ "zeros", "wide" }, survivors { top = 2 })
    assert.same({ "wide" }, survivors { min_variance = 240.25 })
    assert.same({ "five", "gaps", "wide" }, survivors({ min_variance = 0 }, { 1, 2, 3 }))
    assert.same({ "wide" }, survivors { "log2", { min_mean = 3 } })
  end)

  it("break ties in variance by name", function()
    local tied = plateau.frame({ "c", "a", "b" }, { { 1, 2 }, { 2, 3 }, { 0, 1 } })
    assert.same({ "a", "b" }, tied:filter("*", { top = 2 }):names())
  end)

  it("transform", function()
    support.near({ NA, 1, 2, 4 }, prepared({ log2 = true }, "gaps"), 0)
    support.near({ 3, 1, 3, 15 }, prepared({ impute = "median" }, "gaps"), 0)
    support.near(19 / 3, prepared({ impute = "mean" }, "gaps")[1], 1e-14)
    support.near(math.log(3.5 / 10 * 1e6, 2), prepared({ log_cpm = true }, "wide")[2], 1e-12)
    local z = core.normal_quantile
    support.near({ z(3 / 8), z(3 / 8), z(3 / 8), z(7 / 8) }, prepared({ rank_normal = true }, "zeros"), 1e-12)
    support.near({ z(1 / 8), z(3 / 8), z(5 / 8), z(7 / 8) }, prepared({ rank_normal = true }, "wide"), 1e-12)
  end)

  it("follow the ranks of a large sample closely", function()
    local n = 500
    local skewed = plateau.frame({ "x" }, { core.normal(n, 1) }):replace("x", "exp(2 * x)"):sort "x"
    for rank, score in ipairs(skewed:filter("x", { rank_normal = true }):column "x") do
      support.near(core.normal_quantile((rank - 0.5) / n), score, 0.15)
    end
  end)

  it("collapse probes to genes", function()
    local map = plateau.frame({ "ID", "title", "Gene symbol" }, { NAMES, NAMES, { "A", "A /// B", "", "B" } })
    local genes = d:filter("*", { collapse = map })
    assert.same({ "A", "B" }, genes:names())
    assert.same({ d:column "zeros", d:column "wide" }, { genes:column "A", genes:column "B" })
    assert.same({ 2, 2.5, 2.5, 18.5 }, prepared({ collapse = map, collapse_by = "mean" }, "A"))
  end)

  it("replay what they learned, on one row and with unused variables absent", function()
    local steps =
      { log2 = true, impute = "mean", collapse = { gaps = "A", five = "A", wide = "B" }, collapse_by = "mean" }
    local learned, all = recipe.learn({ steps, "rank_normal" }, d, NAMES, { 2, 3, 4 })
    learned = json.decode(json.encode(learned), "recipe")
    for row = 1, 4 do
      local alone = recipe.apply(learned, d:keep("gaps five"):take { row }, { "A" })
      assert.same({ all:column("A")[row] }, alone:column "A")
    end
  end)

  it("are stored in a model, which prepares raw data by itself", function()
    local cohort = plateau.simulate { n = 120, p = 20, signals = 2 }
    local raw = cohort:with(
      cohort.truth.candidates,
      list.map(cohort.truth.candidates, function(name)
        return cohort:replace(name, ("exp(%s)"):format(name)):find(name)
      end)
    )
    local steps = { log2 = 0, top = 10 }
    local with_recipe = plateau.fit(raw, { candidates = "x*", recipe = steps, steps = 200 })
    local filtered = raw:filter("x*", steps)
    local by_hand = plateau.fit(filtered, { candidates = "x*", steps = 200 })
    support.near(by_hand:predict(filtered):column "risk", with_recipe:predict(raw):column "risk", 1e-12)
  end)

  it("say what is wrong", function()
    for message, steps in pairs {
      ["min_mean = 500 leaves none of 4 variables"] = { min_mean = 500 },
      ["row 1 of 'zeros' is 0, so log2(x + 0) does not exist"] = { log2 = 0 },
      ["did you mean 'top'"] = { tops = 1 },
      ["put 'top' in braces"] = { "log2", top = 1 },
      ["log_cpm needs counts"] = { "rank_normal", "log_cpm" },
    } do
      support.raises(function()
        survivors(steps)
      end, message)
    end
  end)
end)
