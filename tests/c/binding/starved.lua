-- Fails each allocation in turn, Lua's and the library's, through a read, a fit and a selection.
-- luacheck: read globals starve
local plateau = require "plateau"

local d = plateau.simulate { n = 24, p = 3, block_size = 3, signals = 1, forced = 1 }
local path = os.tmpname()
plateau.write(d, path, { format = "csv", replace = true })

-- Each gives a number, which a run that survives its failure must give too.
local actions = {
  read = function()
    return plateau.read(path):column("x3")[24]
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
  local expected, allowed = action(), 0
  repeat
    local reached, survived, outcome = starve(allowed, action)
    local right = survived and outcome == expected or not survived and tostring(outcome):find "not enough memory"
    assert(right, ("%s with allocation %d failing: %s"):format(name, allowed + 1, outcome))
    allowed = allowed + 1
  until not reached
  assert(allowed > 10)
end
os.remove(path)
