-- Runs out of memory at every point of every primitive.
local calls = require "c.binding.calls"
local starving = require "c.binding.starving"

local failures = 0
for _, call in ipairs(calls) do
  failures = failures
    + starving(call.name, function()
      return select("#", call.run(table.unpack(call.arguments, 1, call.arguments.n)))
    end)
end
assert(failures > #calls)
