-- Genes without effect that are hard to test. Each design gives a cohort and the options for it.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local FEW_EVENTS = { cure = 0.9 }
local STRONG_COVARIATE = { forced = 1, forced_effect = 2 }

-- `change` maps each gene's value, the row's uniform number and its forced-in variable to a new value.
local function design(name, simulation, change)
  local function draw(p, seed)
    local settings = options.merge({ n = 300, p = p, signals = 0, forced = 0, seed = seed, threads = 1 }, simulation)
    settings.confounded = simulation.confounding and p
    local d, truth = plateau.simulate(settings)
    local names, z = truth.candidates, d.columns.z1 and d:column "z1" or {}
    local columns = change
      and list.map(d:vectors(names), function(x, j)
        local values, uniform = core.array(x), core.array(core.uniform(d.size, core.derive_seed(seed, j)))
        for i = 1, #values do
          values[i] = change(values[i], uniform[i], z[i], j)
        end
        return core.vector(values)
      end)
    return change and common.with(d, names, columns) or d, { candidates = "x*", incidence = z[1] and "z1", threads = 1 }
  end
  return { name = name, draw = draw, forced = simulation.forced }
end

local function mutation(_, uniform, _, j)
  return uniform < 0.01 * (1 + j % 5) and 1 or 0
end

return {
  design("normal", { factors = 5 }),
  design("skewed counts", { margin = "counts" }),
  design("outliers", {}, function(x, uniform)
    return uniform < 0.01 and -999 or x
  end),
  design("mostly zeros, 30 events", FEW_EVENTS, function(x)
    return math.max(x - 0.5, 0)
  end),
  design("mutations in 1% to 5%", {}, mutation),
  design("the same, 30 events", FEW_EVENTS, mutation),
  design("normal, 30 events", FEW_EVENTS),
  design("60 patients", { n = 60 }),
  design("correlated with a covariate", options.merge(STRONG_COVARIATE, { confounding = 0.8 })),
  design("spread follows a covariate", options.merge(STRONG_COVARIATE, { cure = 0.7 }), function(x, _, z)
    return x * (z > 0.3 and 2 or 1)
  end),
  design("mutations follow a covariate", options.merge(STRONG_COVARIATE, { cure = 0.7 }), function(_, uniform, z)
    return uniform < 0.03 * math.exp(1.5 * z) and 1 or 0
  end),
}
