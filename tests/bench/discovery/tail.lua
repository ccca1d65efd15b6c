-- How often null genes' p-values fall far into the tail, over what is nominal.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local designs = require "tests.bench.discovery.designs"
local list = require "plateau.base.list"
local plateau = require "plateau"

local GENES, OUTCOMES, LEVELS = 10000, 500, { 1e-2, 1e-4, 1e-5, 1e-6 }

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
  return common.with(d, { "time", "event" }, core.take(d:vectors { "time", "event" }, d.size, rows))
end

common.header("Genes without effect", "Tests", "Below 0.01", "1e-4", "1e-5", "1e-6 (count)")
for _, design in ipairs(designs) do
  local counts, tests, d, settings = {}, {}, nil, nil
  for seed = 1, common.wanted(design.name) and common.replicates(OUTCOMES) or 0 do
    if seed % 50 == 1 then
      d, settings = design.draw(GENES, seed)
    end
    local found = plateau.scan(shuffled(d, seed), settings)
    for _, name in ipairs(found.parts.supported and { "any", "incidence", "latency" } or { "any" }) do
      tests[name], counts[name] = (tests[name] or 0) + found.tested, counts[name] or { 0, 0, 0, 0 }
      for _, p in ipairs(found.table:column("p_" .. name)) do
        for k = 1, p < LEVELS[1] and #LEVELS or 0 do
          counts[name][k] = counts[name][k] + (p < LEVELS[k] and 1 or 0)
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
