-- How far the lists of two seeds overlap, with a single draw of knockoffs and with `stable = true`.
--   build/plateau tests/bench/stability.lua

local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local rules = require "plateau.workflow.select.rules"
local stable = require "plateau.workflow.select.stable"

local SHARED = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/"
local SEED, REPLICATES = 20220901, 10
local COHORTS =
  list.words "aml_pediatric_flt3 aml_bullinger breast_hatzis breast_scanb colon_moffitt dlbcl_chop dlbcl_rchop"

local aml = plateau.read(SHARED .. "aml/train.csv"):stset { time = "cryr", event = "relapse.death" }

local function real(k)
  if k > #COHORTS then
    return aml, { candidates = "ENSG*" }
  end
  local d = plateau.read(SHARED .. "cohorts/" .. COHORTS[k] .. ".csv.gz")
  return d:stset { time = "time", event = "event" }, { candidates = "g_*" }
end

local function simulated(settings)
  return function(k)
    local d, truth = plateau.simulate(options.merge(settings, { seed = core.derive_seed(SEED, "stability", k) }))
    local forced = #truth.forced > 0 and truth.forced or nil
    return d, { incidence = forced, latency = forced, candidates = truth.candidates }
  end
end

local DESIGNS = {
  { "real outcomes", real, #COHORTS + 1 },
  { "paper-1.0", simulated { n = 300 }, REPLICATES },
  { "aml", simulated { data = aml, candidates = "ENSG*", amplitude = 1.4 }, REPLICATES },
}

-- A pair of empty lists does not count.
local function measure(cohort, count, method)
  local overlaps = {}
  for k = 1, count do
    local d, spec = cohort(k)
    local first, second = table.unpack(list.map({ 1, 2 }, function(seed)
      return plateau.select(d, options.merge(spec, method, { seed = seed, threads = 1 }))
    end))
    for _, name in ipairs(rules.LISTS) do
      overlaps[#overlaps + 1] = (first[name][1] or second[name][1]) and stable.overlap(first[name], second[name])
    end
  end
  local means = #overlaps > 0 and core.moments({ core.vector(overlaps) }, #overlaps)
  return ("%s | %d of %d"):format(means and ("%.2f"):format(means[1]) or "-", #overlaps, #rules.LISTS * count)
end

print "| Design | One draw: overlap | Pairs not empty | Stable: overlap | Pairs not empty |\n|---|---|---|---|---|"
for _, design in ipairs(DESIGNS) do
  local name, cohort, count = table.unpack(design)
  print(("| %s | %s | %s |"):format(name, measure(cohort, count, {}), measure(cohort, count, { stable = true })))
end
