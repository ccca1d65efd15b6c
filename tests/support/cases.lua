-- The reference cases of survival analysis, each with its data declared as its `columns` say.
local plateau = require "plateau"
local support = require "support"

-- Returns the case and its frame.
return function(name, declared)
  local case = support.reference("survival/" .. name)
  local columns = case.columns
  local d = plateau.read(support.shared("reference/survival/" .. case.data))
  return case,
    d:stset(declared or { time = columns.time, event = columns.event, entry = columns.entry, weight = columns.weight })
end
