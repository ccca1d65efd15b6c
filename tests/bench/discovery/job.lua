-- Times one call on a simulated cohort: plateau job.lua scan|sparse|associations|discover PATIENTS GENES [CSV].
-- Prints its CPU seconds, the process's peak megabytes and the genes found. With CSV, only writes the cohort there.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local gmt = require "plateau.io.formats.gmt"
local list = require "plateau.base.list"
local plateau = require "plateau"
local shell = require "tests.support.shell"

local job, n, p = arg[1], tonumber(arg[2]), tonumber(arg[3])
-- With shared factors most genes of a large cohort are associated, and each finding costs a fit. "sparse" has none.
local factors = job == "sparse" and 0 or 10
local d =
  plateau.simulate { n = n, p = p, factors = factors, correlation = 0.5, amplitude = 1.4, forced = 0, threads = 1 }
if arg[4] then
  return d:write(arg[4], { replace = true })
end

-- Reactome's sets, with each symbol standing for a simulated gene.
local sets = {}
for _, set in ipairs(gmt.read(common.REACTOME)) do
  sets[set.name] = list.map(set.genes, function(symbol)
    return "x" .. core.derive_seed(1, symbol) % p + 1
  end)
end
collectgarbage()

local started = os.clock()
local found = (job == "scan" or job == "sparse") and plateau.scan(d, { candidates = "x*", threads = 1 })
  or plateau.discover(d, { candidates = "x*", sets = sets, select = job == "discover", threads = 1 }).scan
print(os.clock() - started, shell.peak_megabytes(), #found.any)
