-- Runs out of memory at every point of a read, a fit and a selection, so that no layer can hide the error.
local plateau = require "plateau"
local starving = require "c.binding.starving"

local d = plateau.simulate { n = 24, p = 3, block_size = 3, signals = 1, forced = 1 }
plateau.write(d, "cohort.csv")

local actions = {
  read = function()
    return plateau.read("cohort.csv"):column("x3")[24]
  end,
  fit = function()
    return plateau.fit(d, { latency = "z1", candidates = "x*", max_steps = 3, folds = 2, threads = 1 }).loglik
  end,
  select = function()
    local found = plateau.select(d, { candidates = "x*", steps = 3, threads = 1 })
    return found.table:nrow() + #found.any
  end,
}

for name, action in pairs(actions) do
  assert(starving(name, action) > 10)
end
