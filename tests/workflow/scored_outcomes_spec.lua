-- score, validate and compare under each kind of outcome.
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local DESIGN = { n = 300, p = 2, block_size = 2, signals = 2, amplitude = 2, same_signs = true, forced = 0 }
local TERMS, PLAIN = { incidence = "x1 x2", latency = "x1 x2" }, { time = "time", event = "event" }

local function simulate(changes)
  return (plateau.simulate(options.merge(DESIGN, changes)))
end

local function values(model, d, horizon)
  local found = plateau.validate(model, d, { horizon = horizon or 1, bootstrap = 0 })
  local all = { observed = found.overall.observed, predicted = found.overall.predicted }
  for name, metric in pairs(found.metrics) do
    all[name] = metric.value
  end
  return options.merge(all, { benefit = found.decision.model[30] }), found
end

local both = simulate { n = 600 }
local model, d = plateau.fit(both:keep_if "_n <= 300", TERMS), both:keep_if("_n > 300"):generate("id", "_n")

describe("sampling weights", function()
  it("count as that many copies of a patient", function()
    local weighted = d:generate("w", "1 + 2 * (x1 > 0)"):stset(options.merge(PLAIN, { weight = "w" }))
    local rows = {}
    for row, weight in ipairs(weighted:column "w") do
      list.append(rows, list.first({ row, row, row }, math.floor(weight)))
    end
    local copied = d:drop("id"):take(rows)
    support.near(values(model, copied), values(model, weighted), 1e-12)
    support.near(model:score(copied).cure_c, model:score(weighted).cure_c, 1e-12)
  end)

  it("give a dense model the same evidence in any unit", function()
    local function fit(unit)
      local weighted = d:generate("w", unit .. " * (1 + event)"):stset(options.merge(PLAIN, { weight = "w" }))
      return plateau.fit(weighted, { candidates = "x*" }):coef "incidence"
    end
    support.near(fit(1), fit(1024), 1e-9)
  end)
end)

describe("several rows a patient", function()
  local first = d:replace("event", "0", { where = "time > 0.3" }):replace("time", "min(time, 0.3)")
  local later = d:keep_if "time > 0.3"
  local function split(second)
    return first:append(second):stset(options.merge(PLAIN, { id = "id" }))
  end

  it("score as the patient does, from what was known at the start", function()
    local found, whole = values(model, split(later:replace("x1", "5 * event")))
    support.near(values(model, d), found, 1e-12)
    assert.equal(300, whole.n)
    assert.equal(300, model:score(split(later)).n)
  end)

  it("end at a gap in follow-up", function()
    local resumed = later:keep_if("time > 0.4"):generate("start", "0.4")
    local gaps =
      first:generate("start", "0"):append(resumed):stset(options.merge(PLAIN, { id = "id", entry = "start" }))
    support.near(model:score(first).harrell_c, model:score(gaps).harrell_c, 1e-12)
  end)

  it("stay together in a split", function()
    local rows = split(later)
    local function spy(training)
      local chosen = list.positions(training:column "id")
      assert.equal(training.size, #list.filter(rows:column "id", function(id)
        return chosen[id]
      end))
      assert.equal(225, #list.keys(chosen))
      return plateau.fit(training, TERMS)
    end
    local found = plateau.compare(rows, { models = { spy }, splits = 2 })
    assert.same({ 300, {} }, { found.n, found.models[2].failures })
  end)

  it("leave a dense model together", function()
    local genes =
      plateau.simulate({ n = 150, p = 100, signals = 50, amplitude = 0.6, same_signs = true }):generate("id", "_n")
    local early = genes:replace("event", "0"):replace("time", "time / 2")
    local rows = early:append(genes):stset(options.merge(PLAIN, { id = "id" }))
    local spec = { candidates = "x*", method = "ridge" }
    support.near(plateau.fit(genes, spec).details.gain, plateau.fit(rows, spec).details.gain, 0.2)
  end)
end)

describe("late entry", function()
  it("gives the scores of the population that the entrants came from", function()
    local population = simulate { n = 12000 }
    local entry = core.combine({ core.uniform(population.size, 1) }, population.size, core.vector { 1 }, nil, -0.3)
    local entrants = population:with({ "start" }, { { type = "number", values = entry } })
    entrants = entrants:replace("start", "max(0, start)"):keep_if "start < time"
    local whole, ignored = values(model, population), values(model, entrants)
    local honoured = values(model, entrants:stset(options.merge(PLAIN, { entry = "start" })))
    for _, name in ipairs { "ipcw_auc", "brier", "observed", "predicted", "benefit" } do
      support.near(whole[name], honoured[name], 0.01)
    end
    assert.is_true(ignored.observed < whole.observed - 0.1)
  end)

  it("starts once a tenth have entered, and the chances hold from then on", function()
    local late = simulate({ n = 4000, entry = 0.2 }):replace("entry", "entry + 0.2"):keep_if "entry < time"
    local found, whole = values(plateau.fit(late:keep_if "_n > 2000", TERMS), late:keep_if "_n <= 2000")
    support.near(0.22, whole.start, 0.01)
    support.near(found.observed, found.predicted, 0.03)
    assert.same({}, whole.notes)
  end)
end)

describe("competing risks", function()
  local all = simulate { n = 4000, competing = 1 }
  local training, test = all:keep_if "_n <= 2000", all:keep_if "_n > 2000"

  it("set the cumulative incidence beside Aalen and Johansen's curve", function()
    for _, spec in ipairs { TERMS, { model = "finegray", latency = "x1 x2" } } do
      local found, whole = values(plateau.fit(training, spec), test)
      support.near(plateau.km(test, { times = 1 }).incidence:column("incidence")[1], found.observed, 1e-12)
      support.near(found.observed, found.predicted, 0.03)
      assert.matches("Gray's p", tostring(whole))
    end
  end)

  it("refuse a model that knows nothing of them", function()
    support.raises(function()
      plateau.validate(model, test)
    end, "cannot take competing risks into account")
  end)
end)

describe("intervals", function()
  local visits = d:generate("left", "floor(time * 2) / 2"):generate("right", "cond(event, left + 0.5, .)")
  visits = visits:stset { left = "left", right = "right" }

  it("are scored at a visit, where every status is known", function()
    local seen = visits:replace("time", "cond(event, right, left)"):keep_if("time > 0"):stset(PLAIN)
    support.near(values(model, seen).ipcw_auc, values(model, visits).ipcw_auc, 1e-12)
    assert.equal(0, plateau.validate(model, visits, { bootstrap = 0 }).horizon % 0.5)
    support.raises(function()
      values(model, visits, 1.2)
    end, "1 does not")
  end)

  it("give only the C statistics if they overlap at every time", function()
    local wide = d:generate("left", "time / 2"):generate("right", "cond(event, time * 100, .)")
    wide = wide:stset { left = "left", right = "right" }
    assert.is_true(model:score(wide).harrell_c > 0.6)
    support.raises(function()
      plateau.validate(model, wide)
    end, "cannot take interval-censored times into account")
  end)
end)

describe("each kind of outcome", function()
  it("goes through compare and a refit", function()
    for _, kind in ipairs { { entry = 0.3 }, { competing = 0.3 }, { visits = 0.25 } } do
      local cohort = simulate(kind)
      local compared = plateau.compare(cohort, { candidates = "x*", models = "ridge", splits = 2 })
      assert.is_true(compared.models[2].scores.ipcw_auc[1] > 0.7)
      assert.is_true(plateau.validate("x1 x2", cohort, { random = 0, bootstrap = 40 }).metrics.ipcw_auc.lower > 0.6)
    end
  end)

  it("is refused by name if it is relative survival", function()
    local relative = simulate { background = 0.1 }
    for _, call in ipairs { model.score, plateau.validate } do
      support.raises(function()
        call(model, relative)
      end, "cannot take background mortality into account")
    end
  end)
end)
