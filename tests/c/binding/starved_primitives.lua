-- Runs out of memory at every point of every primitive.
local calls = require "c.binding.calls"
local starving = require "c.binding.starving"

local failures = 0
for _, call in ipairs(calls) do
  local function repeated()
    return select("#", call.run(table.unpack(call.arguments, 1, call.arguments.n)))
  end
  local lacks_library = tostring(select(2, pcall(repeated))):find "built without"
  failures = failures + (lacks_library and 0 or starving(call.name, repeated))
end
assert(failures > #calls)
