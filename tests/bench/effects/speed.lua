-- The CPU time of margins on 100,000 rows with ten covariates in each part, over that of the fit.
local common = require "tests.bench.discovery.common"
local plateau = require "plateau"

local d = plateau.simulate { n = 100000, p = 0, signals = 0, forced = 9, threads = 1 }
d = d:generate("arm", "mod(_n, 3)")

local function fastest(action)
  local least, value = math.huge, nil
  for _ = 1, 3 do
    collectgarbage()
    local started = os.clock()
    value = action()
    least = math.min(least, os.clock() - started)
  end
  return least, value
end

local fitting, fit = fastest(function()
  return plateau.fit(d, { incidence = "i.arm z*", latency = "i.arm z*", threads = 1 })
end)
common.header("Three arms", "CPU seconds", "Over the fit")
common.row("fit", ("%.3f"):format(fitting), "")
for _, job in ipairs {
  { "cure fraction", {} },
  { "survival at a time", { time = 2 } },
  { "restricted mean", { quantity = "rmst", time = 5 } },
  { "survival curve", { quantity = "survival" } },
} do
  job[2].by = "arm"
  local seconds = fastest(function()
    return fit:margins(d, job[2])
  end)
  common.row(job[1], ("%.3f"):format(seconds), ("%.1f"):format(seconds / fitting))
end
