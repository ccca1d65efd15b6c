local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local d, truth = plateau.simulate { n = 250, p = 40, signals = 6, amplitude = 2, block_size = 10, seed = 3 }
local SPEC = { incidence = "z*", latency = "z*", candidates = "x*" }
local STATISTICS = { posterior = { rounds = 10 }, coefficient = { max_steps = 3000 } }

local function select(data, ...)
  return plateau.select(data, options.merge(SPEC, ...))
end

-- The data with some columns replaced or added, and the outcome declared again.
local function with(changes, names)
  names = names or list.unique(list.concat(d:names(), list.keys(changes)))
  local columns = list.map(names, function(name)
    return changes[name] or d:column(name)
  end)
  return plateau.frame(names, columns):stset { time = "time", event = "event" }
end

local function times(name, factor)
  return list.map(d:column(name), function(value)
    return value * factor
  end)
end

local function by_name(found, column)
  local values, map = found.table:column(column), {}
  for row, name in ipairs(found.table:column "name") do
    map[name] = values[row]
  end
  return map
end

local function assert_same_selection(expected, actual, tolerance)
  for _, name in ipairs { "incidence", "latency", "any" } do
    assert.same(expected[name], actual[name])
    support.near(by_name(expected, "w_" .. name), by_name(actual, "w_" .. name), tolerance)
  end
end

for statistic, quick in pairs(STATISTICS) do
  describe("select by " .. statistic, function()
    local found = select(d, quick)

    it("finds the signals, with their signs", function()
      assert.equal(statistic, found.statistic)
      assert.equal(1, truth:discoveries(found).latency_power)
      local signs = by_name(found, "sign_latency")
      for _, name in ipairs(truth.signals.latency) do
        assert.equal(truth.coefficients.latency[name] > 0 and 1 or -1, signs[name])
      end
    end)

    it("lists exactly the genes that its table admits at that FDR", function()
      assert.same(truth.candidates, found.table:column "name")
      for _, name in ipairs { "incidence", "latency", "any" } do
        local listed = list.positions(found[name])
        for gene, fdr in pairs(by_name(found, "fdr_" .. name)) do
          assert.equal(fdr <= 0.2, listed[gene] ~= nil)
        end
      end
    end)

    it("flips W, and changes nothing else, when a gene and its knockoff are swapped", function()
      local own = plateau.knockoffs(d, { candidates = "x*", forced = "z*" }).frame
      local swapped, genes, copies =
        list.positions { truth.signals.latency[1], truth.signals.incidence[1], "x7" }, {}, {}
      for j, name in ipairs(truth.candidates) do
        genes[name], copies[j] = (swapped[name] and own or d):column(name), (swapped[name] and d or own):column(name)
      end
      local before = select(d, quick, { knockoffs = own })
      local after = select(with(genes), quick, { knockoffs = plateau.frame(truth.candidates, copies) })
      assert.is_true(by_name(before, "w_latency")[truth.signals.latency[1]] > 0.1)
      for _, column in ipairs { "w_incidence", "w_latency", "w_any" } do
        local w = by_name(after, column)
        for name, value in pairs(by_name(before, column)) do
          assert.equal(swapped[name] and -value or value, w[name])
        end
      end
    end)

    it("does not depend on threads, but does on the seed", function()
      assert_same_selection(select(d, quick, { threads = 1 }), select(d, quick, { threads = 2 }), 0)
      assert.are_not.same(found.table:column "w_any", select(d, quick, { seed = 2 }).table:column "w_any")
    end)

    it("does not depend on units, or on the order of rows and columns", function()
      local signal = truth.signals.latency[1]
      local rescaled = with { time = times("time", 365.25), [signal] = times(signal, 10), z1 = times("z1", 1000) }
      assert_same_selection(found, select(rescaled, quick), 1e-9)
      local names = d:names()
      local reordered = with(
        {},
        list.map(core.permutation(#names, 1), function(j)
          return names[j]
        end)
      )
      assert_same_selection(found, select(reordered:take(core.permutation(d:nrow(), 2)), quick), 1e-9)
    end)

    it("names constant and duplicated genes, and stays finite with more genes than patients", function()
      local odd = with({ xflat = times("x1", 0), xtwin = d:column "x2" }):take(list.range(35))
      local result = select(odd, quick)
      assert.same({ "xflat" }, result.untestable.constant)
      assert.equal(0, by_name(result, "w_any").xflat)
      assert.matches("Duplicated[^\n]*xtwin", tostring(result))
      for _, w in ipairs(result.table:column "w_any") do
        assert.is_true(math.abs(w) < math.huge)
      end
    end)

    it("takes candidates in one part, or different ones in each", function()
      local one = select(d, quick, { candidates = { incidence = "x*" } })
      assert.same({}, one.latency)
      assert.same(one.incidence, one.any)
      assert.equal(statistic == "coefficient" and "loglik" or nil, one.criterion)
      assert.not_matches("Latency", tostring(one))
      local two = select(d, quick, { candidates = { incidence = "x1-x20", latency = "x11-x40" } })
      local incidence, latency = by_name(two, "w_incidence"), by_name(two, "w_latency")
      assert.is_true(incidence.x30 ~= incidence.x30 and latency.x3 ~= latency.x3 and latency.x15 == latency.x15)
    end)
  end)
end

describe("select", function()
  local quick = STATISTICS.posterior

  it("tunes the paper's statistic by cure_c, and keeps the curve", function()
    local found = select(d, { statistic = "coefficient", knockoffs = "shrinkage", max_steps = 500 })
    assert.same({ "cure_c", 1, 501 }, { found.criterion, found.copies.any, found.tuning:nrow() })
  end)

  it("uses the coefficient for whatever the posterior does not cover", function()
    for _, given in ipairs { { steps = 2000 }, { method = "em", lambdas = 8 }, { model = "cox", lambda = 0.05 } } do
      local found = select(d, given)
      assert.equal("coefficient", found.statistic)
      assert.is_true(truth:discoveries(found).latency_power >= 0.5)
      assert.matches("coefficient of the", tostring(found))
    end
    local plain = plateau.select(d, { candidates = "x*", cure = false, max_steps = 200 })
    assert.same({ "coefficient", {} }, { plain.statistic, plain.incidence })
    assert.equal("posterior", select(d, quick, { model = "exponential" }).statistic)
  end)

  it("finds latency's signals however narrow or wide the spread of times", function()
    for _, power in ipairs { 0.005, 8 } do
      local time = list.map(d:column "time", function(value)
        return value ^ power
      end)
      local metrics = truth:discoveries(select(with { time = time }, quick))
      assert.same({ 1, true }, { metrics.latency_power, metrics.incidence_power > 0.5 })
    end
  end)

  it("judges incidence by more knockoffs than latency, unless told how many", function()
    assert.same({ incidence = 5, latency = 2, any = 2 }, select(d, quick).copies)
    assert.same({ incidence = 3, latency = 3, any = 3 }, select(d, quick, { copies = 3 }).copies)
  end)

  it("selects the same groups and genes when the parts have different candidates in another order", function()
    local first = select(d, quick, { candidates = { incidence = "x1-x20", latency = "x11-x40" }, groups = 0.2 })
    local parts = { incidence = "x11-x20 x1-x10", latency = "x31-x40 x11-x30" }
    local second = select(d, quick, { candidates = parts, groups = 0.2 })
    assert.is_true(#first.any > 0)
    assert.same({ first.incidence, first.latency, first.any }, { second.incidence, second.latency, second.any })
    assert.same(by_name(first, "w_any"), by_name(second, "w_any"))
  end)

  it("takes the copula for skewed candidates, unless told otherwise", function()
    local counts = plateau.simulate { n = 200, p = 40, margin = "counts" }
    assert.equal("copula", select(counts, { rounds = 1 }).construction)
    assert.equal("gaussian", select(counts, { rounds = 1, knockoffs = "gaussian" }).construction)
    assert.equal("gaussian", select(d, { rounds = 1 }).construction)
  end)

  it("says why a list is empty, and at what FDR its leaders would enter", function()
    local found = select(d, quick, { fdr = 0.01, copies = 1 })
    local shown = tostring(found):gsub("%s+", " ")
    assert.same({}, found.any)
    assert.matches("needs at least 100 genes", shown, 1, true)
    assert.matches(found.findings.latency[1].name .. " [+-] [%d.]+ [%d.]+ 0%.%d+", shown)
    assert.matches("Guaranteed, .* Not guaranteed:", shown)
  end)

  it("conditions on further variables, and keeps the rows that lack them", function()
    local signal = truth.signals.latency[1]
    local near = list.map(core.normal(d:nrow(), 5), function(noise, row)
      return row == 1 and 0 / 0 or d:column(signal)[row] + 0.1 * noise
    end)
    local found = select(with { near = near }, quick, { condition_on = "near x7" })
    assert.same({ 250, 0, { "near", "x7", "z1", "z2" } }, { found.n, found.dropped, found.conditioned_on })
    assert.same({ "x7" }, found.untestable.conditioned)
    assert.is_true(found.diagnostics.correlation[list.positions(found.table:column "name")[signal]] > 0.9)
  end)

  it("reports a cluster of near-identical genes as one finding", function()
    local signal = truth.signals.latency[1]
    local twin = core.combine({ core.vector(d:column(signal)), core.normal(250, 6) }, 250, core.vector { 1, 0.01 })
    local found = select(with { xtwin = twin }, quick, { groups = 0.7 })
    assert.equal(40, found.groups)
    local clusters = list.filter(found.findings.latency, function(finding)
      return finding.selected and #finding.genes > 1
    end)
    assert.equal(1, #clusters)
    assert.same({ signal, "xtwin" }, list.keys(list.positions(clusters[1].genes)))
    assert.truthy(list.positions(found.latency).xtwin)
  end)

  it("combines repeated draws, and counts how often each gene is selected", function()
    local found = select(d, quick, { draws = 4 })
    local frequency, between = by_name(found, "frequency_latency"), 0
    assert.equal(1, truth:discoveries(found).latency_power)
    for _, name in ipairs(truth.signals.latency) do
      assert.equal(1, frequency[name])
    end
    for _, name in ipairs { "incidence", "latency", "any" } do
      for _, share in pairs(by_name(found, "frequency_" .. name)) do
        between = between + (share > 0 and share < 1 and 1 or 0)
      end
    end
    assert.is_true(between > 0)
    assert.matches("Frequency", tostring(found))
  end)

  it("applies a recipe once, before the knockoffs", function()
    local found = select(d, STATISTICS.coefficient, { recipe = { top = 15 } })
    assert.equal(15, found.table:nrow())
  end)

  it("accepts the result of knockoffs, with its copies and groups", function()
    local made = plateau.knockoffs(d, { candidates = "x*", forced = "z*", copies = 2, groups = 0.25 })
    local found = select(d, quick, { knockoffs = made })
    assert.same({ 2, "supplied" }, { found.copies.incidence, found.construction })
    assert.equal(#list.unique(made.table:column "group"), found.groups)
  end)

  it("refuses what makes no sense, and says what to do", function()
    local own = plateau.knockoffs(d, { candidates = "x1-x39" }).frame
    for _, case in ipairs {
      { { candidates = {} }, "'candidates' is required" },
      { { fdr = 20 }, "'fdr' must be below 1" },
      { { frd = 0.1 }, "did you mean 'fdr'" },
      { { statistic = "posterior", steps = 10 }, "cannot go with option 'steps'" },
      { { statistic = "posterior", model = "cox" }, 'cannot go with model = "cox"' },
      { { steps = 10, rounds = 5 }, "'rounds' belongs to the posterior" },
      { { knockoffs = { "gaussian" } }, "must name a construction" },
      { { knockoffs = own }, "no column 'x40'" },
      { { knockoffs = own:take { 1, 2 } }, "have 2 rows, but the data have 250" },
      { { knockoffs = own, draws = 2 }, "'draws' acts before" },
      { { candidates = "x1", condition_on = "x1" }, "none can be tested" },
    } do
      support.raises(function()
        select(d, case[1])
      end, "select: ", case[2])
    end
  end)

  it("holds the FDR at correlation 0.8, where pure noise as knockoffs does not", function()
    local REPLICATES = 40
    local fdp, power = { real = {}, noise = {} }, 0
    for seed = 1, REPLICATES do
      local cohort, known = plateau.simulate { n = 200, p = 100, correlation = 0.8, amplitude = 2, seed = seed }
      local noise = list.map(list.range(3), function(copy)
        return (plateau.simulate { n = 200, p = 100, correlation = 0, seed = 1000 * copy + seed })
      end)
      for kind, knockoffs in pairs { real = "gaussian", noise = noise } do
        local metrics = known:discoveries(select(cohort, quick, { knockoffs = knockoffs, seed = seed, threads = 1 }))
        fdp[kind][seed] = (metrics.incidence_fdp + metrics.latency_fdp) / 2
        power = power + (kind == "real" and metrics.latency_power / REPLICATES or 0)
      end
    end
    local means, sds = core.moments({ core.vector(fdp.real), core.vector(fdp.noise) }, REPLICATES)
    assert.is_true(means[1] <= 0.2 + 2 * sds[1] / math.sqrt(REPLICATES), means[1])
    assert.is_true(means[2] > 0.2 + 2 * sds[2] / math.sqrt(REPLICATES), means[2])
    assert.is_true(power > 0.4, power)
  end)
end)

describe("calibrate", function()
  local given = options.merge(SPEC, { signals = 6, amplitude = { 0.1, 2.5 }, replicates = 6, rounds = 10 })

  it("shows power that grows with the signals, on outcomes like the real ones", function()
    local found = plateau.calibrate(d, given)
    assert.same({ "incidence", "latency", "any", "incidence", "latency", "any" }, found.table:column "list")
    local power = found.table:column "power"
    assert.is_true(power[2] < 0.3 and power[5] > 0.9)
    support.near(plateau.fit(d, {}).cure_fraction, found.scenario.cure, 1e-9)
    support.near(20, found.scenario.follow_up, 2)
    assert.matches("6 simulated outcomes", tostring(found))
  end)

  it("refuses more signals than candidates, and parts with different candidates", function()
    support.raises(function()
      plateau.calibrate(d, options.merge(given, { signals = 41 }))
    end, "calibrate: 41 signals")
    support.raises(function()
      plateau.calibrate(d, options.merge(given, { candidates = { incidence = "x1-x9", latency = "x*" } }))
    end, "different candidates")
  end)
end)
