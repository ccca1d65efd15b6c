local core = require "plateau.core"
local knockoffs = require "plateau.model.knockoffs"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local near, raises = support.near, support.raises

local function cohort(settings)
  local d, truth = plateau.simulate(options.merge({ signals = 0, correlation = 0.6, block_size = 10 }, settings))
  return d:vectors(truth.candidates), d:vectors(truth.forced), truth.candidates, d
end

local function draw(columns, forced, settings)
  local sampler = knockoffs.sampler(columns, forced, #columns[1], options.merge({ seed = 1 }, settings or {}))
  return sampler:draw(2), sampler
end

local function mix(columns, weights, intercept)
  return core.combine(columns, #columns[1], core.vector(weights), nil, intercept)
end

local function sd(column)
  return select(2, core.moments({ column }, #column))[1]
end

local function correlation(a, b)
  return (sd(mix({ a, b }, { 1, 1 })) ^ 2 - sd(mix({ a, b }, { 1, -1 })) ^ 2) / (4 * sd(a) * sd(b))
end

local function sorted(vector)
  local values = core.array(vector)
  table.sort(values)
  return values
end

local function reversed(items)
  return list.map(items, function(_, i)
    return items[#items + 1 - i]
  end)
end

local VARIANTS = {
  gaussian = { copies = 2 },
  shrinkage = { knockoffs = "shrinkage" },
  copula = { knockoffs = "copula", copies = 2 },
  groups = { groups = 0.6 },
  deep = { knockoffs = "deep" },
}

describe("knockoffs", function()
  for _, name in ipairs(list.keys(VARIANTS)) do
    it(name .. ": do not move with threads, row order, column order or units", function()
      local n, p = 44, name == "gaussian" and 2500 or 70
      local columns, forced, names = cohort { n = n, p = p, factors = 2, margin = "counts" }
      local expected = draw(columns, forced, options.merge(VARIANTS[name], { names = names, threads = 1 }))
      local rows = core.permutation(n, 5)
      local moved = core.gather(reversed(columns), n, rows)
      moved[p] = mix({ moved[p] }, { 10 }, 3)
      local settings = options.merge(VARIANTS[name], { names = reversed(names), threads = 2 })
      for c, copy in ipairs((draw(moved, core.gather(reversed(forced), n, rows), settings))) do
        copy[p] = mix({ copy[p] }, { 0.1 }, -0.3)
        for j, column in ipairs(core.gather(expected[c], n, rows)) do
          assert(sd(mix({ column, copy[p + 1 - j] }, { 1, -1 })) <= 1e-5 * sd(column), names[j] .. " moved")
        end
      end
    end)

    it(name .. ": are finite, and name constant and duplicated columns, with p > n", function()
      local columns, forced = cohort { n = 40, p = 60 }
      columns[3], columns[7] = mix({ columns[1] }, { 0 }, 0.1), mix(forced, { 2, -1 }, 5)
      columns[20], columns[41] = columns[10], mix({ columns[10] }, { -3 }, 1)
      local copies, sampler = draw(columns, forced, VARIANTS[name])
      assert.same({ { 3, 7 }, { 10, 20, 41 } }, { sampler.constant, sampler.duplicates })
      near({ columns[3], columns[7] }, { copies[1][3], copies[1][7] }, 0)
      for j, column in ipairs(columns) do
        near(sd(column), sd(copies[1][j]), sd(column) / 2)
      end
    end)
  end

  it("are the same to the last bit on 1 and 2 threads, and differ by seed", function()
    local columns, forced = cohort { n = 70, p = 2500, factors = 3 }
    local copies, sampler = draw(columns, forced, { threads = 1 })
    local other = draw(columns, forced, { threads = 2 })
    for j = 1, #columns, 50 do
      near(copies[1][j], other[1][j], 0)
    end
    assert.are_not.equal(copies[1][1][1], sampler:draw(3)[1][1][1])
  end)

  it("keep each column's mean and its covariance with the forced-in columns", function()
    local columns, forced = cohort { n = 100, p = 40 }
    columns[1] = mix({ columns[1], forced[1] }, { 0.6 / sd(columns[1]), 0.8 / sd(forced[1]) })
    forced[3] = mix(forced, { 1, 1 })
    for _, name in ipairs { "gaussian", "shrinkage", "groups" } do
      for _, copy in ipairs((draw(columns, forced, VARIANTS[name]))) do
        near(core.moments(columns, 100), (core.moments(copy, 100)), 1e-12)
        near(0.8, correlation(copy[1], forced[1]), 0.1)
        for j = 1, #columns do
          near(0, correlation(mix({ columns[j], copy[j] }, { 1, -1 }), forced[j % 2 + 1]), 1e-10)
        end
      end
    end
  end)

  it("stay far from other columns beside a cluster of near copies, and from the cluster too as a group", function()
    local columns, forced = cohort { n = 300, p = 60, correlation = 0 }
    for j = 2, 20 do
      columns[j] = mix({ columns[1], columns[j] }, { 1, 0.1 })
    end
    local copy = draw(columns, forced)[1]
    local found = knockoffs.diagnose(columns, copy, forced, 300, { seed = 1 })
    near(correlation(columns[40], copy[40]), found.correlation[40], 1e-6)
    assert.is_true(found.correlation[2] > 0.95 and found.median_correlation < 0.25)

    local grouped, sampler = draw(columns, forced, { groups = 0.7 })
    for j, group in ipairs(sampler.groups) do
      assert.equal(math.max(1, j - 19), group)
    end
    assert.is_true(correlation(columns[2], grouped[1][2]) < 0.3)
    near(correlation(columns[2], columns[3]), correlation(grouped[1][2], grouped[1][3]), 0.005)
  end)

  it("by copula, have exactly the values of their columns", function()
    local columns, forced = cohort { n = 200, p = 20, margin = "counts" }
    for j, column in ipairs(draw(columns, forced, VARIANTS.copula)[2]) do
      assert.same(sorted(columns[j]), sorted(column))
      assert.is_true(correlation(columns[j], column) < 0.9)
    end
  end)

  it("by copula, keep the correlations of columns that are mostly zeros", function()
    local columns = list.map(cohort { n = 300, p = 100, correlation = 0.85, block_size = 100 }, function(column)
      return core.vector(list.map(column, function(value)
        return value > 0.5 and 1 or 0
      end))
    end)
    local copy, gap = draw(columns, {}, VARIANTS.copula)[1], 0
    for j = 2, 100 do
      gap = gap + (correlation(columns[j], columns[j - 1]) - correlation(copy[j], columns[j - 1])) / 99
    end
    near(0, gap, 0.05)
  end)

  it("by the deep machine, are extreme together when heavy-tailed columns are", function()
    local columns, forced = cohort { n = 300, p = 100, margin = "heavy" }
    local function spread_of_row_sizes(some)
      return sd(core.vector(list.map(list.range(300), function(i)
        local sum = 0
        for _, column in ipairs(some) do
          sum = sum + math.abs(column[i])
        end
        return sum
      end)))
    end
    local deep, sampler = draw(columns, forced, VARIANTS.deep)
    local real = spread_of_row_sizes(columns)
    assert.is_true(spread_of_row_sizes(draw(columns, forced)[1]) < 0.7 * real)
    near(real, spread_of_row_sizes(deep[1]), 0.15 * real)
    assert.is_true(sampler.machine.after.sizes < sampler.machine.before.sizes / 2)
  end)

  it("work for one column, for none that varies, and for ten rows", function()
    local columns = cohort { n = 10, p = 300 }
    for _, name in ipairs { "gaussian", "shrinkage", "copula", "groups" } do
      for _, some in ipairs { columns, { columns[1] }, { mix({ columns[1] }, { 0 }) } } do
        assert.is_true(math.abs(draw(some, {}, VARIANTS[name])[1][1][1]) < 10)
      end
    end
  end)

  it("refuse too few rows and values that are not finite", function()
    local columns, forced = cohort { n = 6, p = 3 }
    raises(function()
      draw(columns, forced)
    end, "at least 7 rows")
    raises(function()
      draw(columns, {}, VARIANTS.deep)
    end, "at least 40 rows")
    raises(function()
      draw({ columns[1], core.vector { 1, 2, 0 / 0, 4, 5, 6 } }, {})
    end, "column 2")
    raises(function()
      knockoffs.diagnose({ columns[1] }, { core.vector { 1, 2, 0 / 0, 4, 5, 6 } }, {}, 6, { seed = 1 })
    end, "column 1 or its knockoff")
  end)
end)

describe("the swap test", function()
  local function test(columns, copy)
    return knockoffs.diagnose(columns, copy, {}, #columns[1], { seed = 1 }).swap
  end

  it("accepts exact knockoffs, and rejects noise in place of correlated or heavy-tailed columns", function()
    local independent = cohort { n = 100, p = 400, correlation = 0 }
    local noise = table.move(independent, 201, 400, 1, {})
    for _, found in pairs(test(table.move(independent, 1, 200, 1, {}), noise)) do
      assert.is_true(found.compared == 200 and found.p > 0.001)
    end
    assert.is_true(test(cohort { n = 100, p = 200, seed = 2 }, noise).correlation.p < 1e-20)
    local heavy = test(cohort { n = 100, p = 200, seed = 2, correlation = 0, margin = "heavy" }, noise)
    assert.is_true(heavy.margin.p < 1e-10 and heavy.tails.p < 1e-10)
  end)

  it("says which flaw it found, if any", function()
    local independent = cohort { n = 100, p = 400, correlation = 0 }
    local noise = table.move(independent, 201, 400, 1, {})
    local function printed(columns)
      return (tostring(knockoffs.diagnose(columns, noise, {}, 100, { seed = 1 })):gsub("%s+", " "))
    end
    assert.matches("No share is clearly far", printed(table.move(independent, 1, 200, 1, {})))
    assert.matches("not exact.*lack part of the correlation", printed(cohort { n = 100, p = 200, seed = 2 }))
    local heavy = cohort { n = 100, p = 200, seed = 2, correlation = 0, margin = "heavy" }
    assert.matches("not exact.*copula.*bad ones", printed(heavy))
  end)

  it("turns each comparison around when all pairs are swapped", function()
    local columns = cohort { n = 60, p = 50 }
    local copy = draw(columns, {})[1]
    local swapped = test(copy, columns)
    for feature, found in pairs(test(columns, copy)) do
      assert.equal(found.compared, found.higher + swapped[feature].higher)
    end
  end)
end)

describe("plateau.knockoffs", function()
  local d = select(4, cohort { n = 50, p = 12 })

  it("gives frames with the data's rows, and leaves out the outcome and the forced-in variables", function()
    local request = { candidates = "*", forced = "z*", copies = 2, groups = 0.5 }
    local made =
      plateau.knockoffs(d:replace("z2", ".", { where = "_n == 4" }):replace("x7", ".", { where = "_n == 5" }), request)
    assert.same(select(3, cohort { n = 50, p = 12 }), made.frame:names())
    assert.same({ 2, 50, 49, 1 }, { #made.copies, made.frame:nrow(), made.n, made.dropped })
    for row, value in ipairs(made.copies[2]:column "x7") do
      assert.equal(row == 4, value ~= value)
    end
    assert.same({ "candidate", "correlation", "group" }, made.table:names())
    assert.matches("2 copies of 12 candidates on 49 rows.*Conditional%son%sz1,%sz2.*Swap test", tostring(made))
  end)

  it("takes the copula when a good part of the candidates are skewed", function()
    local skewed = d
    for _, name in ipairs { "x1", "x2", "x3", "x4" } do
      skewed = skewed:replace(name, ("exp(3 * %s)"):format(name))
    end
    assert.equal("gaussian", plateau.knockoffs(d, { candidates = "x*" }).construction)
    assert.equal("copula", plateau.knockoffs(skewed, { candidates = "x*" }).construction)
  end)

  it("prints the deep machine's loss on the held-out rows", function()
    local printed = tostring(plateau.knockoffs(d, { candidates = "x1 x2", knockoffs = "deep" }))
    assert.matches("Loss on 12 held%-out rows +Untrained.*absolute values +%-?%d", printed)
  end)

  it("names what is wrong with a request", function()
    raises(function()
      plateau.knockoffs(d, { candidates = "x*", knockoffs = "copola" })
    end, "did you mean 'copula'")
    raises(function()
      plateau.knockoffs(d, { candidates = "z1", forced = "z*" })
    end, "no candidate is left")
  end)
end)
