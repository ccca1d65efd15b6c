-- Prints the resident size in kilobytes after 200 small fits, and after a thousand more.
local options = require "plateau.base.options"
local plateau = require "plateau"

local d = plateau.simulate { n = 60, p = 40, block_size = 10, signals = 2, forced = 1 }

local SPECS = {
  { candidates = "x*", max_steps = 20, folds = 2 },
  { candidates = "x*", method = "em", lambda = 0.2 },
  { candidates = "x*", model = "cox", lambda = 0.2 },
  { model = "lognormal" },
}

for _, fits in ipairs { 200, 1000 } do
  for k = 1, fits do
    plateau.fit(d, options.merge({ latency = "z1", threads = 2 }, SPECS[k % #SPECS + 1]))
  end
  local status <close> = assert(io.open "/proc/self/status")
  print(status:read("a"):match "VmRSS:%s*(%d+)")
end
