-- How often null genes' p-values fall far into the tail, over what is nominal.
local cohorts = require "plateau.workflow.scan.cohort"
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local designs = require "tests.bench.discovery.designs"
local evidence = require "plateau.workflow.scan.evidence"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local scan = require "plateau.workflow.scan"
local vector = require "plateau.data.vector"

local GENES, DRAWS, OUTCOMES, LEVELS = 10000, 10, 50, { 1e-2, 1e-4, 1e-5, 1e-6 }

-- Drawing genes takes longer than testing them, so one draw meets many outcomes. These are shuffled among the ten
-- patients nearest in the forced-in variable, which keeps their dependence on it.
local function shuffled(d, seed)
  if not d.columns.z1 then
    return common.permuted(d, seed)
  end
  local by_covariate, rows = core.sort_rows(d:vectors { "z1" }, d.size, list.range(d.size)), {}
  for first = 0, d.size - 1, 10 do
    for k, other in ipairs(core.permutation(10, core.derive_seed(seed, first))) do
      rows[by_covariate[first + k]] = by_covariate[first + other]
    end
  end
  return common.with(d, { "time", "event" }, core.gather(d:vectors { "time", "event" }, d.size, rows))
end

-- A shuffle changes neither the genes' scores nor the plateau, so only the scan's later steps are repeated.
local function test_again(cohort, d)
  local found = outcome.of(d, "scan")
  cohort.outcome = outcome.in_rows(found, found.rows)
  cohort.residuals = cohort:residuals_of { outcome = cohort.outcome, forced = cohort.forced }
  return evidence.of_genes(cohort, cohort.genes).p
end

common.header("Genes without effect", "Tests", "Below 0.01", "1e-4", "1e-5", "1e-6 (count)")
for _, design in ipairs(designs) do
  local counts, tests = {}, {}
  for draw = 1, common.wanted(design.name) and common.replicates(DRAWS) or 0 do
    local d, settings = design.draw(GENES, draw)
    local cohort <close> = cohorts.open(d, options.check(scan.options, settings, "scan"), "scan")
    local slim = d:keep(d.columns.z1 and "time event z1" or "time event")
    for seed = 1, OUTCOMES do
      for name, p in pairs(test_again(cohort, shuffled(slim, core.derive_seed(draw, seed)))) do
        tests[name], counts[name] = (tests[name] or 0) + vector.present(p), counts[name] or { 0, 0, 0, 0 }
        for k, level in ipairs(LEVELS) do
          counts[name][k] = counts[name][k] + #vector.where({ "below", p, level }, #p)
        end
      end
    end
  end
  local cells = list.map(tests.any and LEVELS or {}, function(level, k)
    local ratios = list.map(list.keys(tests), function(name)
      return k == #LEVELS and tostring(counts[name][k]) or ("%.2f"):format(counts[name][k] / tests[name] / level)
    end)
    return table.concat(ratios, " / ")
  end)
  if tests.any then
    common.row(design.name, ("%.1e"):format(tests.any), table.unpack(cells))
  end
end
