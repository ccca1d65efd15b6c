-- luacheck: read globals starve

-- Fails each allocation of the action in turn, Lua's and the library's, and returns how many there were.
-- A run that survives its failure must give the action's usual result.
return function(name, action)
  local expected, allowed = action(), 0
  repeat
    local reached, survived, outcome = starve(allowed, action)
    local right = survived and outcome == expected or not survived and tostring(outcome):find "not enough memory"
    assert(right, ("%s with allocation %d failing: %s"):format(name, allowed + 1, outcome))
    allowed = allowed + 1
  until not reached
  return allowed - 1
end
