local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "tests.support"

local d = plateau.simulate { n = 200, p = 20, signals = 2, amplitude = 2, block_size = 10 }
local SHORT = { name = "Genes", candidates = "x*", steps = 1500 }

local function names(found)
  return list.map(found.models, function(model)
    return model.name
  end)
end

describe("compare", function()
  local settings = { models = { SHORT }, incidence = "z*", latency = "z*", splits = 4 }
  local found = plateau.compare(d, settings)

  it("measures each model against the clinical one on the same splits", function()
    assert.same({ "Clinical only", "Genes" }, names(found))
    local gain = found.summary:keep_if "model == 'Genes' & metric == 'ipcw_auc'"
    assert.same({ 4 }, gain:column "wins")
    local means = found.summary:keep_if("metric == 'ipcw_auc'"):column "mean"
    support.near({ means[2] - means[1] }, gain:column "difference", 1e-12)
    assert.matches("Difference from Clinical only", tostring(found))
  end)

  it("does not move with row order, time unit or threads", function()
    local other = d:sort("x3"):stset { time = "time", event = "event", scale = 12 }
    local again = plateau.compare(other, require("plateau.base.options").merge(settings, { threads = 1 }))
    support.near(found.models[2].scores, again.models[2].scores, 1e-6)
  end)

  it("hands a model only its stratified training part", function()
    local parts = {}
    local function spy(training)
      parts[#parts + 1] = training
      return plateau.fit(training)
    end
    local spied = plateau.compare(d, { models = { Spy = spy }, clinical = false, splits = 2, test = 0.3 })
    assert.equal(200 - spied.test_size, parts[1]:nrow())
    support.near(0.7 * spied.events, parts[2]:keep_if("event"):nrow(), 0.5)
    assert.are_not.same(parts[1]:column "time", parts[2]:column "time")
  end)

  it("gains nothing from screening noise", function()
    local noise = plateau.simulate { n = 120, p = 60, signals = 0, block_size = 10, forced = 0 }
    local screened = plateau.compare(noise, { models = "clinical", screen = "x1-x30", splits = 8 })
    support.near(0.5, screened.summary:keep_if("metric == 'harrell_c'"):column("mean")[1], 0.1)
  end)

  it("adapts the shared variables to the paper's rivals", function()
    local rivals = { models = "cmix noncure_cox", incidence = "z1", latency = "z2", candidates = "x*", splits = 1 }
    local compared = plateau.compare(d, rivals)
    assert.same({ "Clinical only", "C-Mix", "Non-cure Cox" }, names(compared))
    assert.same({ {}, {} }, { compared.models[2].scores.cure_c, compared.models[3].scores.auc })
    local function by_hand(training)
      return plateau.fit(training, { model = "cox", cure = false, latency = "z1 z2", candidates = "x*", lambda = 0.05 })
    end
    rivals.models = { { model = "cox", cure = false, lambda = 0.05 }, by_hand }
    compared = plateau.compare(d, rivals)
    assert.same(compared.models[3].scores, compared.models[2].scores)
  end)

  it("says which patients and splits it lost", function()
    local rare = d:generate("site", "cond(_n == 1, 'c', cond(mod(_n, 2), 'a', 'b'))")
      :replace("x1", ".", { where = "_n == 2" })
    local calls = 0
    local function flaky(training)
      calls = calls + 1
      return calls > 1 and plateau.fit(training, { latency = "site" }) or error("no luck", 0)
    end
    local printed =
      tostring(plateau.compare(rare, { models = { { latency = "x1" }, Flaky = flaky }, test = 0.5 })):gsub("\n", " ")
    local parts = { "1 row left out of every model", "Flaky failed in 1 split: no luck", "a level that training" }
    for _, part in ipairs(parts) do
      assert.matches(part, printed, 1, true)
    end
  end)

  it("names what stops it", function()
    for message, given in pairs {
      ["there is no model 'lasso'"] = { models = "lasso" },
      ["GMIFS needs the option candidates"] = {},
      ["a different name to each"] = { models = { SHORT, SHORT } },
      ["each part needs at least 2"] = { models = "clinical", test = 0.001 },
      ["not a fit"] = { models = { plateau.fit(d) } },
      ["Odd failed in every split"] = { models = { Odd = type } },
    } do
      support.raises(function()
        plateau.compare(d, given)
      end, message)
    end
  end)
end)
