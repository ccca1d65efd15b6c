local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local function cohort(settings)
  return (plateau.simulate(options.merge({ n = 300, p = 30, signals = 4, amplitude = 2.5, forced = 0 }, settings)))
end

local function select(d, spec)
  return plateau.select(d, options.merge({ candidates = "x*" }, spec or { rounds = 8 }))
end

local function finds_latency(d, spec)
  local found = select(d, spec)
  assert.is_true(d.truth:discoveries(found).latency_power >= 0.75)
  return found
end

describe("select", function()
  for name, settings in pairs {
    entry = { entry = 0.3, shape = 3 },
    background = { background = 0.02 },
    weight = { sampling = 0.6 },
    left = { visits = 0.2 },
  } do
    it("honours the outcome's " .. name, function()
      local d = cohort(settings)
      local found = finds_latency(d)
      local ignored = select(d:stset { time = "time", event = "event", coarse = "exact" })
      assert.are_not.same(ignored.table:column "w_latency", found.table:column "w_latency")
      finds_latency(d, { stable = true, draws = 1, rounds = 8 })
      finds_latency(d, { max_steps = 1500, folds = 2, fdr = 0.4 })
    end)
  end

  it("takes no notice of the weights' unit", function()
    local d = cohort { sampling = 0.5 }
    local scaled = d:replace("weight", "weight * 64")
    support.near(select(d).table:column "w_any", select(scaled).table:column "w_any", 1e-9)
  end)

  it("counts competing events as censoring, and says so", function()
    assert.matches("Competing events count as censoring", tostring(finds_latency(cohort { competing = 0.1 })))
  end)

  it("reads the times of visits as intervals", function()
    local found = select(cohort({ visits = 1, rate = 0.5 }):stset { time = "time", event = "event" })
    assert.equal("coarse.read", found.warning_records[1].code)
  end)

  it("refuses several rows a patient", function()
    assert.error_matches(function()
      select(cohort { treatment = 1 })
    end, "several rows a patient")
  end)

  for _, law in ipairs { "lognormal", "loglogistic", "gengamma", "gompertz" } do
    it("samples the posterior of the model " .. law, function()
      assert.equal("posterior", finds_latency(cohort { distribution = law }, { model = law, rounds = 4 }).statistic)
    end)
  end

  it("is stable without cure too", function()
    finds_latency(cohort { cure = 0 }, { cure = false, stable = true, draws = 1, rounds = 8 })
  end)
end)

describe("calibrate", function()
  it("imitates late entry and competing events, and refuses weights", function()
    local spec = { candidates = "x*", rounds = 2, replicates = 2, signals = 2 }
    local scenario = plateau.calibrate(cohort { entry = 1, competing = 0.2 }, spec).scenario
    support.near({ 1, 0.2 }, { scenario.entry, scenario.competing }, 0.15)
    assert.error_matches(function()
      plateau.calibrate(cohort { sampling = 0.5 }, spec)
    end, "sampling weights")
  end)
end)
