-- Each list's overlap between two seeds, as shared over union. Two empty lists overlap whole.
local common = require "tests.bench.discovery.common"
local list = require "plateau.base.list"
local plateau = require "plateau"

local function overlap(a, b)
  local union = #list.unique(list.concat(a, b))
  return ("%.2f of %d"):format(union == 0 and 1 or (#a + #b - union) / union, union)
end

local function compare(name, d, settings)
  local first = plateau.discover(d, settings)
  settings.seed = 2
  local second = plateau.discover(d, settings)
  local cells = list.map({ "scan", "modules", "sets", "genes" }, function(kind)
    return first[kind] and overlap(first[kind].any, second[kind].any) or "."
  end)
  common.row(name, table.unpack(cells))
end

common.header("Cohort", "Genes", "Modules", "Pathways", "Given the others")
for _, name in ipairs(common.COHORTS) do
  local d, genes = common.cohort(name)
  compare(name, d, { candidates = genes, sets = name ~= "aml" and common.REACTOME or nil })
end
for seed = 1, 3 do
  compare(
    "simulated " .. seed,
    plateau.simulate { factors = 5, seed = seed },
    { candidates = "x*", incidence = "z*", latency = "z*" }
  )
end
