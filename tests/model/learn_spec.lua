local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "support"

local function halves(d, n)
  return d:take(list.range(n)), d:take(list.without(list.range(d.size), list.range(n)))
end

local function auc(model, d)
  return plateau.validate(model, d, { bootstrap = 0, horizon = 1 }).metrics.ipcw_auc.value
end

describe("the dense model", function()
  local forced = { incidence = "z1 z2", latency = "z1 z2" }
  local function with(changes)
    return require("plateau.base.options").merge(forced, { candidates = "x*", method = "ridge" }, changes or {})
  end

  it("nears maximum likelihood when patients far outnumber genes", function()
    local d = plateau.simulate { n = 4000, p = 4, signals = 4, amplitude = 1, block_size = 2 }
    local exact, ridge = plateau.fit(d, { incidence = "z* x*", latency = "z* x*" }), plateau.fit(d, with())
    support.near(exact:coef "incidence", ridge:coef "incidence", 0.04)
    support.near(exact:coef "latency", ridge:coef "latency", 0.04)
    support.near(exact.shape, ridge.shape, 0.02)
  end)

  it("leaves forced-in variables unpenalized", function()
    local d = plateau.simulate({ n = 300, p = 2, signals = 0 }):replace("x1", "1"):replace("x2", "2")
    for _, model in ipairs { "weibull", "exponential", "cox" } do
      local exact = plateau.fit(d, { incidence = "z1 z2", latency = "z1 z2", model = model })
      local ridge = plateau.fit(d, with { model = model })
      support.near(exact:coef "incidence", ridge:coef "incidence", 2e-3)
      support.near(exact:coef "latency", ridge:coef "latency", 2e-3)
    end
  end)

  it("gives held-out scores close to those of leaving each patient out", function()
    local d = plateau.simulate { n = 120, p = 200, factors = 3, signals = 100, amplitude = 0.3, same_signs = true }
    local genes, outcome = d:keep "x*", require "plateau.data.outcome"
    local function ridge(rows)
      local columns = genes:take(rows):vectors(genes:names())
      local part = { candidates = columns }
      local job = { outcome = outcome.in_rows(outcome.of(d, "test"), rows), incidence = part, latency = part }
      job.model = { law = "extreme", baseline = "loglinear", cure = "mixture" }
      return core.ridge(job, { { latency_share = 0.3, correlation = 0.9 } }), core.moments(columns, #rows)
    end
    local function score(row, found, means, sds)
      local slopes = list.map(found.effect.incidence, function(effect, j)
        return effect / sds[j]
      end)
      return core.combine(genes:vectors(genes:names()), d.size, core.vector(slopes), means)[row]
    end
    local whole, missed, flattered = { ridge(list.range(120)) }, 0, 0
    for row = 1, 20 do
      local exact = score(row, ridge(list.without(list.range(120), { row })))
      missed = missed + (whole[1].held_out.incidence[row] - exact) ^ 2
      flattered = flattered + (score(row, table.unpack(whole)) - exact) ^ 2
    end
    assert.is_true(missed < 0.1 * flattered, missed / flattered)
  end)

  it("is the same through the patients' kernel as through the genes'", function()
    local d = plateau.simulate { n = 60, p = 40, signals = 20, same_signs = true }
    local names = d:keep("x*"):names()
    local twice = plateau
      .frame(
        list.concat(
          d:names(),
          list.map(names, function(name)
            return name .. "_again"
          end)
        ),
        d:vectors(list.concat(d:names(), names))
      )
      :stset(d.outcome)
    local tall, wide = plateau.fit(d, with()), plateau.fit(twice, with())
    support.near(tall:predict(d):column "cured", wide:predict(twice):column "cured", 1e-4)
  end)

  it("ranks as well as a model without cure when nobody is cured", function()
    local training, test = halves(plateau.simulate { n = 2300, p = 60, signals = 30, cure = 0, follow_up = 2 }, 300)
    local cure = plateau.fit(training, with())
    local plain = plateau.fit(training, { latency = "z1 z2", candidates = "x*", method = "ridge", cure = false })
    assert.is_true(auc(cure, test) > auc(plain, test) - 0.01)
  end)

  it("keeps each part to its own candidates", function()
    local d = plateau.simulate { n = 150, p = 4, signals = 2 }
    local model = plateau.fit(d, { candidates = { incidence = "x1 x2", latency = "x2 x3" }, max_genes = 3 })
    assert.same({ "_cons", "x1", "x2" }, list.keys(model:coef "incidence"))
    assert.same({ "x2", "x3" }, list.keys(model:coef "latency"))
  end)
end)

describe("the default with candidates", function()
  local cohort, truth = plateau.simulate { n = 1200, p = 120, signals = 3, amplitude = 2, same_signs = true }
  local training, test = halves(cohort, 400)
  local model = plateau.fit(training, { candidates = "x*" })

  it("leans on the sparse model where a few genes act, and on the dense one where all do", function()
    assert.equal("blend", model.method)
    assert.matches("lies in a few genes", tostring(model))
    assert.is_true(auc(model, test) > auc(plateau.fit(training, { candidates = "x*", method = "ridge" }), test))
    local d = plateau.simulate { n = 300, p = 200, signals = 200, amplitude = 0.3, same_signs = true }
    assert.matches("spread over many genes", tostring(plateau.fit(d, { candidates = "x*" })))
  end)

  it("gives way to GMIFS at any of its options", function()
    assert.equal("gmifs", plateau.fit(training, { candidates = "x*", steps = 5 }).method)
    assert.equal("gmifs", plateau.fit(training, { candidates = "x*", max_steps = 5, folds = 3 }).method)
  end)

  it("depends on neither the threads nor the order of rows and columns", function()
    local reversed = training:take(core.permutation(400, 1))
    local names = list.map(core.permutation(#training.order, 2), function(j)
      return training.order[j]
    end)
    reversed = plateau.frame(names, reversed:vectors(names)):stset(training.outcome)
    local again = plateau.fit(reversed, { candidates = "x*", threads = 1 })
    support.near(model:coef "latency", again:coef "latency", 1e-4)
  end)

  it("is saved and loaded whole", function()
    local path = support.folder() .. "/model.json"
    model:save(path)
    local loaded = plateau.load(path)
    assert.equal(tostring(model), tostring(loaded))
    assert.same(model:predict(test):column "cured", loaded:predict(test):column "cured")
  end)

  it("shortens to the true genes, with a formula that gives its predictions", function()
    local short = plateau.fit(training, { candidates = "x*", max_genes = 3 })
    assert.same(list.keys(list.positions(truth.signals.incidence)), list.keys(list.positions(short:variables())))
    assert.is_true(short.details.price.short.auc > short.details.price.full.auc - 0.02)
  end)

  it("prints a signature's formula, which gives its predictions", function()
    local kinds = { {}, { model = "lognormal", cure = "promotion" }, { model = "loglogistic", cure = false } }
    for _, kind in ipairs(list.concat(kinds, { { model = "exponential", cure = "nonmixture" } })) do
      kind.candidates, kind.max_genes, kind.method = "x1-x20", 3, "ridge"
      local short, worked = plateau.fit(training, kind), test:take({ 1 }):generate("t", "0.7")
      local formula = tostring(short):match("Formula(\n.-\n)\n"):gsub("\n      ", " ")
      for name, expression in formula:gmatch "(%a+)[%a ]* = ([^\n]+)" do
        worked = worked:generate(name, expression)
      end
      support.near(short:predict(worked, { times = 0.7 }):column "survival_0.7", worked:column "survival", 1e-4)
    end
  end)
end)
