local program = require "support.program"
local support = require "support"

local it_shared = support.needs_shared(it, pending)

describe("the example", function()
  local shared = support.shared ""
  shared = support.quote(shared:find "^/" and shared or program.root .. "/" .. shared)
  -- The manuscript takes arguments, and has a spec of its own.
  for path in support.run("ls examples/*.lua examples/*.do | grep -v manuscript"):gmatch "%f[^\n\0]examples/[^\n]+" do
    local register = support.read_file(path):find "PLATEAU_SHARED" and it_shared or it
    register(path .. " runs", function()
      local output, status =
        program.run(support.quote(program.root .. "/" .. path), nil, nil, "PLATEAU_SHARED=" .. shared)
      assert.equal(0, status, output)
      assert.matches("%S", output)
    end)
  end
end)
