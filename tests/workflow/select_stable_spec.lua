local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local stable = require "plateau.workflow.select.stable"
local support = require "tests.support"

local d, truth = plateau.simulate { n = 250, p = 40, signals = 6, amplitude = 2, block_size = 10, seed = 3 }
local SPEC = { incidence = "z*", latency = "z*", candidates = "x*", stable = true }
local QUICK = { draws = 1, rounds = 40 }

local function select(data, ...)
  return plateau.select(data, options.merge(SPEC, ...))
end

describe("stable selection", function()
  local found = select(d)

  it("finds the signals, and the same ones with another seed", function()
    assert.equal(1, truth:discoveries(found).latency_power)
    assert.is_true(truth:discoveries(found).incidence_power >= 0.5)
    local again = select(d, { seed = 2 })
    for _, name in ipairs { "incidence", "latency", "any" } do
      assert.is_true(stable.overlap(found[name], again[name]) >= 0.85)
    end
    assert.are_not.same(found.table:column "w_any", again.table:column "w_any")
  end)

  it("lists exactly the genes that its table admits, and says what it does not prove", function()
    local fdr = found.table:column "fdr_any"
    local admitted = list.filter(found.table:column "name", function(_, row)
      return fdr[row] <= 0.2
    end)
    assert.equal(1, stable.overlap(admitted, found.any))
    assert.matches("measured%s+and%s+not%s+proved", tostring(found))
  end)

  it("does not change with threads, or the order of rows and columns", function()
    local rows, names = {}, {}
    for row = d:nrow(), 1, -1 do
      rows[#rows + 1] = row
    end
    for j = 40, 1, -1 do
      names[#names + 1] = "x" .. j
    end
    local expected = select(d, QUICK, { threads = 1 })
    local turned = select(d:take(rows), QUICK, { candidates = names, threads = 2 })
    assert.same(expected.any, turned.any)
    support.near(list.pluck(expected.findings.any, "w"), list.pluck(turned.findings.any, "w"), 1e-4)
  end)

  it("reports a group for a gene with a twin, and single genes otherwise", function()
    local signal = truth.signals.latency[1]
    local twin = core.combine({ d:find(signal).values, core.normal(250, 9) }, 250, core.vector { 1, 0.005 })
    local grouped = select(d:with({ "x41" }, { column.numbers(twin) }), QUICK)
    local groups = list.filter(grouped.findings.latency, function(finding)
      return finding.selected and #finding.genes > 1
    end)
    assert.equal(1, #groups)
    assert.equal(1, stable.overlap({ signal, "x41" }, groups[1].genes))
    assert.matches("genes and 1 group", tostring(grouped))
  end)

  it("lists a gene only in a part that was offered it", function()
    local some = select(d, QUICK, { candidates = { incidence = "x1-x20", latency = "x11-x40" } })
    assert.same({}, list.without(some.incidence, table.move(truth.candidates, 1, 20, 1, {})))
    assert.same({}, list.without(some.latency, table.move(truth.candidates, 11, 40, 1, {})))
    assert.is_true(#some.latency >= 3)
  end)

  it("refuses the options of drawn knockoffs", function()
    for name, value in pairs { copies = 2, knockoffs = "deep", steps = 9 } do
      assert.error_matches(function()
        select(d, { [name] = value })
      end, "'stable'.*" .. name)
    end
  end)
end)

describe("a conditional score", function()
  it("is standard normal for genes that follow a signal's neighbour, where the plain score is not", function()
    local genes, known = plateau.simulate { n = 200, p = 600, correlation = 0.8, block_size = 2, seed = 5 }
    local columns = genes:vectors(known.candidates)
    local model = core.conditional_model(columns, {}, 200, { groups = 0.99 })
    local plain, conditional = {}, {}
    for j = 2, 600, 2 do
      local residual = core.combine({ columns[j - 1], core.normal(200, j) }, 200, core.vector { 1, 1 })
      local score = core.conditional_scores(model, { residual }, { j })[1]
      conditional[j // 2], plain[j // 2] = score.z[1], score.centre[1] + score.spread[1] * score.z[1]
    end
    local means, sds = core.moments({ core.vector(conditional), core.vector(plain) }, 300)
    support.near({ 0, 1 }, { means[1], sds[1] }, 0.17)
    assert.is_true(means[2] > 4)
  end)
end)

describe("the averaged filter", function()
  local function filter(centre, z, group_of)
    local spread = list.map(z, function()
      return 1
    end)
    local scores = { centre = core.vector(centre), spread = core.vector(spread), z = core.vector(z) }
    local w, fdr = core.averaged_filter({ scores }, { tests = #z, group_of = group_of })
    return core.array(w), core.array(fdr)
  end

  it("is Benjamini-Hochberg when no gene has a centre", function()
    local _, fdr = filter({ 0, 0, 0, 0 }, { 3, -2.5, 2, 1 }, { 1, 2, 3, 4 })
    support.near({ 4 * 0.0026998, 2 * 0.0124193, 4 / 3 * 0.0455003, 1 }, fdr, 1e-6)
  end)

  it("lets a centre carry no gene whose own part is not significant", function()
    local w, fdr = filter({ 9, 2 }, { 1, 2 }, { 1, 2 })
    assert.same({ 0, 4 }, w)
    support.near({ 1, 0.025 + 0.0227501 }, fdr, 1e-6)
  end)

  it("counts a group and its first member as one finding", function()
    local _, fdr = filter({ 0, 0, 0 }, { 2.5, 0, 3 }, { 3, 3 })
    support.near({ 3 * 0.0124193, 1, 3 * 0.0026998 }, fdr, 1e-6)
  end)
end)
