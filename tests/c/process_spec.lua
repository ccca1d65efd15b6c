local program = require "support.program"
local support = require "support"

local function run(script, arguments)
  local output, status = program.run(support.quote(program.root .. "/tests/c/binding/" .. script) .. " " .. arguments)
  assert.equal(0, status, output)
  return output
end

describe("the C library in a running program", function()
  it("keeps memory flat over a thousand fits", function()
    local before, after = run("many_fits.lua", ""):match "^(%d+)\n(%d+)\n$"
    assert.is_true(after - before < 1000, ("%s kB grew to %s kB"):format(before, after))
  end)

  it("gives the same bits on one thread and on three", function()
    assert.matches("ok maximum likelihood", run("threads.lua", "1 3"))
  end)
end)
