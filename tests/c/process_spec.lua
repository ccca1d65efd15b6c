local program = require "support.program"
local support = require "support"

local function run(script, arguments)
  local output, status = program.run(support.quote(program.root .. "/tests/c/binding/" .. script) .. " " .. arguments)
  assert.equal(0, status, output)
  return output
end

-- These read /proc, or limit the address space, which macOS does not.
local it_linux = support.run "uname -s" == "Linux\n" and it or function(name)
  pending(name .. " (needs Linux)")
end

describe("the C library in a running program", function()
  it_linux("keeps memory flat over a thousand fits", function()
    local before, after = run("many_fits.lua", ""):match "^(%d+)\n(%d+)\n$"
    assert.is_true(after - before < 1000, ("%s kB grew to %s kB"):format(before, after))
  end)

  local function limited(kilobytes, command)
    local line = "ulimit -v %d; timeout -s KILL 60 build/plateau -e 'sysuse cohort' -e %s"
    return support.run(line:format(kilobytes, support.quote(command)))
  end

  it_linux("ends with an error when OpenBLAS's buffer does not fit", function()
    local output, status = limited(200000, "curefit age")
    assert.equal(1, status, output)
    assert.matches("not enough memory", output)
  end)

  it_linux("lets stock Lua exit under such a limit", function()
    local paths = "LUA_PATH='lua/?.lua;lua/?/init.lua' LUA_CPATH='build/lib/?.so'"
    local code = [['require("plateau").simulate {}']]
    local output, status = support.run(("ulimit -v 150000; %s timeout -s KILL 60 lua5.4 -e %s"):format(paths, code))
    assert.equal(1, status, output)
    assert.matches("[Mm]emory", output)
  end)

  it_linux("uses fewer threads when only some buffers fit", function()
    local command = "cureselect gene*, rounds(20) threads(8)"
    local output, status = limited(450000, command)
    assert.equal(0, status, output)
    assert.equal(limited(1 << 30, command), output)
  end)

  it("takes no more cores than Slurm gave the task", function()
    local code = "require('plateau.core').share_out(4, 0, function() os.execute 'echo $PPID' end, function() end)"
    local output = program.run("-e " .. support.quote(code), nil, nil, "SLURM_CPUS_PER_TASK=1 SLURM_CPUS_ON_NODE=8")
    assert.matches("^(%d+\n)%1%1%1$", output)
  end)

  it("gives the same bits on one thread and on three", function()
    assert.matches("ok maximum likelihood", run("threads.lua", "1 3"))
  end)
end)
