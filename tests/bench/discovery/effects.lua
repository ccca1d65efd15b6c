-- How often the findings' intervals cover, and how often false findings replicate.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"

local GENES, LARGE = 200, 200000

-- One gene, x1, acts in both parts. Others follow it more or less closely, and the rest are noise.
local function cohort(n, seed, count, distribution)
  local settings =
    { n = n, p = 1, signals = 1, same_signs = true, amplitude = 1.2, forced = 0, cure = 0.4, seed = seed }
  settings.distribution, settings.q = distribution, distribution == "gengamma" and 0.001 or nil
  local d, truth = plateau.simulate(settings)
  local sign, names = truth.coefficients.incidence.x1 > 0 and 1 or -1, {}
  local columns = list.map(list.range(count), function(j)
    names[j] = "g" .. j
    local parts = { d.columns.x1.values, core.normal(n, core.derive_seed(seed, j)) }
    return core.combine(parts, n, core.vector { j <= 20 and sign * j / 5 or 0, 1 })
  end)
  return common.with(d, names, columns)
end

common.header("Latency", "Findings", "Cox hazard ratio", "Incidence odds ratio", "Latency hazard ratio")
for _, distribution in ipairs { "weibull", "gengamma" } do
  -- The targets are what the same models give in a very large cohort.
  local large = plateau.scan(cohort(LARGE, 0, 20, distribution), { candidates = "g*" }).table
  local target = list.positions(large:column "name")
  local mean = common.repeated(300, function(seed)
    local found = plateau.scan(cohort(400, seed, GENES, distribution), { candidates = "g*", threads = 1 })
    local names, covered = found.table:column "name", { findings = #found.any }
    for _, ratio in ipairs { "hr", "or_incidence", "hr_latency" } do
      local lower, upper, given, missed =
        found.table:column(ratio .. "_lower"), found.table:column(ratio .. "_upper"), 0, 0
      for row, name in ipairs(names) do
        local truth = target[name] and large.columns[ratio].values[target[name]] or 1
        given = given + (lower[row] == lower[row] and 1 or 0)
        missed = missed + ((truth < lower[row] or truth > upper[row]) and 1 or 0)
      end
      covered[ratio] = given > 0 and 1 - missed / given or nil
    end
    return covered
  end)
  local law = distribution == "weibull" and "Weibull" or "log-normal"
  common.row(law, mean "findings", mean("hr", true), mean("or_incidence", true), mean("hr_latency", true))
end

common.header("Checked in a permuted cohort", "Same sign", "Confirmed", "p, as one, below 0.05")
local first, genes = common.cohort "aml"
local found = plateau.discover(first:take(list.range(150)), { candidates = genes, select = false })
local second = first:take(table.move(list.range(first.size), 151, first.size, 1, {}))
local mean = common.repeated(400, function(seed)
  local count = found:replicate(common.permuted(second, seed)).counts[1]
  return { sign = count.same_sign / count.measured, confirmed = count.confirmed / count.measured, p = count.p < 0.05 }
end)
common.row("half of aml", mean("sign", true), mean("confirmed", true), mean("p", true))
