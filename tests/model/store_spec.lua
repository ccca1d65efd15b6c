local json = require "plateau.io.json"
local list = require "plateau.base.list"
local models = require "tests.support.models"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"

local FIXTURE = "tests/fixtures/model-1.json"
local TIMES = { times = { 0.1, 1, 50 } }

describe("a saved model", function()
  local cohort = models.cohort()

  for _, name in ipairs(list.keys(models.SPECS)) do
    it("prints and predicts identically: " .. name, function()
      local fit, path = plateau.fit(cohort, models.SPECS[name]), tables.path(name .. ".json")
      fit:save(path)
      local loaded = plateau.load(path)
      tables.same(fit:predict(cohort, TIMES), loaded:predict(cohort, TIMES))
      assert.equal(tostring(fit), tostring(loaded))
      assert.equal(fit:score(cohort).harrell_c, loaded:score(cohort).harrell_c)
      loaded:save(path .. "2")
      assert.equal(support.read_file(path), support.read_file(path .. "2"))
    end)
  end

  it("holds no patient's values", function()
    local path = tables.path "private.json"
    plateau.fit(cohort, models.SPECS.weibull):save(path)
    local text, event = support.read_file(path), cohort:column "event"
    for _, name in ipairs { "time", "z1", "z2" } do
      for row, value in ipairs(cohort:column(name)) do
        -- The default cutoff is the time of one event.
        local is_cutoff = name == "time" and event[row] == 1 and value == json.decode(text).model.cutoff
        assert.is_true(is_cutoff or value % 1 == 0 or not text:find(json.encode(value), 1, true))
      end
    end
  end)

  it("of version 1 predicts what its numbers say", function()
    local saved = json.read(FIXTURE).model
    local patient = { arm = "B", z1 = 0.5, z2 = -1 }
    local function predictor(part)
      local sum = 0
      for _, term in ipairs(saved.terms[part]) do
        local value = term.level and (patient[term.variable] == term.level and 1 or 0) or patient[term.variable]
        sum = sum + term.coefficient * (value - term.mean) / term.sd
      end
      return sum
    end
    local cured = 1 / (1 + math.exp(saved.intercept + predictor "incidence"))
    local hazard = (saved.baseline.rate * 0.5) ^ saved.baseline.shape * math.exp(predictor "latency")
    local d = plateau.frame({ "arm", "z1", "z2" }, { { patient.arm }, { patient.z1 }, { patient.z2 } })
    local predicted = plateau.load(FIXTURE):predict(d, { times = 0.5 })
    support.near({ cured }, predicted:column "cured", 1e-14)
    support.near({ cured + (1 - cured) * math.exp(-hazard) }, predicted:column "survival_0.5", 1e-14)
  end)

  it("is refused when newer, damaged or no model", function()
    local function refuses(from, to, ...)
      local text, changes = support.read_file(FIXTURE):gsub(from, to)
      assert.is_true(changes > 0)
      support.raises(function()
        plateau.load(support.write_file(tables.path "bad.json", text))
      end, "bad.json", ...)
    end
    refuses('"version": 1', '"version": 3', "version 3", "newer plateau")
    refuses("plateau model", "other", "not a model")
    refuses('"terms".*', "", "cut short", "line")
    refuses('"model": "weibull"', '"model": "../../../os"', "model.model")
    refuses('"shape": ', '"shape": -', "model.baseline")
    refuses('"mean"', '"average"', "model.terms.incidence[1].mean")
    refuses('"sd": ', '"sd": -', "model.terms.incidence[1].sd")
    refuses('"level": "B"', '"level": "D"', "model.terms.incidence[1]")
    refuses('"intercept"', '"constant"', "damaged")
    refuses('"warnings"', '"predict": 1, "warnings"', "damaged")
  end)
end)
