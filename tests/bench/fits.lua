-- Each parametric cure model beside flexsurvcure, and its growth with the rows, as Markdown tables:
--   plateau fits.lua [peers] [growth]
-- RSCRIPT names an R that has flexsurvcure.
local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local shell = require "tests.support.shell"

local function seconds(job, enough)
  local best, total = math.huge, 0
  local value
  repeat
    local started = os.clock()
    value = job()
    best, total = math.min(best, os.clock() - started), total + os.clock() - started
  until total >= enough
  return best, value
end

local function run(...)
  local output, status = shell.run(table.concat(list.map({ ... }, shell.quote), " "))
  return status == 0 and output or nil
end

local sections = {}

-- The law in plateau and in flexsurv, and the parameter that the latency's covariates act on there.
local LAWS = {
  { "exponential", "exp", "rate" },
  { "weibull", "weibullPH", "scale" },
  { "lognormal", "lnorm", "meanlog" },
  { "loglogistic", "llogis", "scale" },
  { "gompertz", "gompertz", "rate" },
  { "gengamma", "gengamma", "mu" },
  { "genf", "genf", "mu" },
}

function sections.peers()
  local path, rscript = shell.shared "data/trials/colon.csv", os.getenv "RSCRIPT" or "Rscript"
  local d = plateau.read(path):stset { time = "time", event = "status", scale = 365.25 }
  print "| Latency | Cure | plateau, ms | flexsurvcure, ms | Times faster | Gain in log-likelihood |"
  print "|---|---|---|---|---|---|"
  for _, law in ipairs(LAWS) do
    for _, cure in ipairs { "mixture", "nonmixture" } do
      local ours, fit = seconds(function()
        return plateau.fit(
          d,
          { model = law[1], cure = cure, incidence = "i.rx node4 age", latency = "node4 obstruct", threads = 1 }
        )
      end, 0.2)
      local output = run(
        "env",
        "OPENBLAS_NUM_THREADS=1",
        rscript,
        "tests/bench/fits.R",
        path,
        law[2],
        law[3],
        tostring(cure == "mixture")
      )
      local theirs, loglik = (output or ""):match "(%S+) (%S+) \n$"
      local beside = theirs and ("%.0f | %.0f | %.3f"):format(1000 * theirs, theirs / ours, fit.loglik - loglik)
      print(("| %s | %s | %.1f | %s |"):format(law[1], cure, 1000 * ours, beside or "no fit | |"))
    end
  end
end

local COVARIATES = 10

-- In a process of its own, for the peak of memory.
local function one_size(model, n)
  local names, columns = {}, {}
  for j = 1, COVARIATES do
    names[j], columns[j] = "x" .. j, column.numbers(core.normal(n, j))
  end
  for j, name in ipairs { "u", "v", "w" } do
    names[#names + 1], columns[#columns + 1] = name, column.numbers(core.uniform(n, 100 + j))
  end
  local d = plateau.frame({ "t" }, { core.uniform(n, 99) }):with(names, columns)
  d = d:generate("failure", "cond(u < 1 / (1 + exp(-x1)), (-log(v) / exp(0.5 * x2)) ^ 0.8, 100)")
  d = d:replace("t", "min(failure, 2 + 6 * w)"):generate("e", "failure == t"):drop "u v w failure"
  local data = 8e-6 * n * (COVARIATES + 2)
  local cpu = seconds(function()
    return plateau.fit(
      d:stset { time = "t", event = "e" },
      { model = model, incidence = "x*", latency = "x*", threads = 1 }
    )
  end, 0)
  print(("| %s | %d | %.2f | %.1f | %.1f |"):format(model, n, cpu, 1e6 * cpu / n, shell.peak_megabytes() / data))
end

function sections.growth()
  print "| Latency | Rows | CPU seconds | Microseconds a row | Peak memory over the data's |\n|---|---|---|---|---|"
  for _, model in ipairs { "weibull", "lognormal", "spline" } do
    for _, n in ipairs { "100000", "1000000" } do
      io.write(assert(run(arg[-1], arg[0], "size", model, n)))
    end
  end
end

if arg[1] == "size" then
  return one_size(arg[2], math.tointeger(arg[3]))
end
for _, name in ipairs(arg[1] and arg or { "peers", "growth" }) do
  sections[name]()
  print()
end
