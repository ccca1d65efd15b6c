-- Does each kind of threaded work with each number of threads among the arguments. The results must agree in every bit.
-- The data are just large enough to give the loops several tasks.
local core = require "plateau.core"
local json = require "plateau.io.json"
local options = require "plateau.base.options"
local plateau = require "plateau"

local function cohort(n, p, threads)
  return plateau.simulate { n = n, p = p, block_size = 10, signals = 2, forced = 1, factors = 2, threads = threads }
end

local narrow, wide = cohort(70, 140), cohort(40, 2100)

local function fitting(d, settings)
  return function(threads)
    local fit =
      plateau.fit(d, options.merge({ latency = "z1", candidates = "x*", folds = 3, threads = threads }, settings))
    return { fit.loglik, fit.tuning:column "score" }
  end
end

local function drawing(d, settings)
  return function(threads)
    local made = plateau.knockoffs(d, options.merge({ candidates = "x*", forced = "z1", threads = threads }, settings))
    return { made.frame:column "x1", made.frame:column "x9", made.diagnostics.correlation }
  end
end

local WORK = {
  {
    "simulation",
    function(threads)
      return cohort(40, 50, threads):column "x50"
    end,
  },
  { "GMIFS", fitting(wide, { max_steps = 150 }) },
  { "penalized Weibull", fitting(narrow, { method = "em", lambdas = 4 }) },
  { "penalized Cox", fitting(narrow, { model = "cox", lambdas = 4 }) },
  { "Gaussian knockoffs", drawing(cohort(40, 4200), { copies = 2 }) },
  { "shrinkage knockoffs", drawing(narrow, { knockoffs = "shrinkage" }) },
  { "grouped copula knockoffs", drawing(narrow, { knockoffs = "copula", groups = 0.5 }) },
  { "deep knockoffs", drawing(cohort(40, 70), { knockoffs = "deep" }) },
  {
    "posterior",
    function(threads)
      local found =
        plateau.select(wide, { latency = "z1", candidates = "x*", copies = 1, rounds = 1, threads = threads })
      return found.table:column "w_any"
    end,
  },
  {
    "maximum likelihood",
    function(threads)
      local jobs = {}
      for k, law in ipairs { "extreme", "normal", "logistic", "gengamma" } do
        local outcome = { time = core.vector(narrow:column "time"), event = core.vector(narrow:column "event") }
        local problem = { outcome = outcome }
        problem.latency = { forced = { core.vector(narrow:column "z1") } }
        jobs[k] = { model = { law = law, baseline = "loglinear", cure = "mixture" }, problem = problem }
      end
      return core.maximize(jobs, threads)
    end,
  },
}

for _, work in ipairs(WORK) do
  local name, run = table.unpack(work)
  local first
  for _, threads in ipairs(arg) do
    local result = json.encode(run(math.tointeger(threads)))
    first = first or result
    assert(result == first, name .. " depends on the number of threads")
  end
  assert(first, "give a number of threads")
  print("ok " .. name)
end
