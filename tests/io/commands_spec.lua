local plateau = require "plateau"
local support = require "tests.support"

local PROGRAM = support.run("pwd"):match "[^\n]+" .. "/build/plateau"

-- Runs the lines as a do-file in a new folder.
local function run(lines)
  local folder = support.folder()
  support.write_file(folder .. "/lines.do", table.concat(lines, "\n") .. "\n")
  local output, status = support.run(("cd %s && %s lines.do"):format(folder, support.quote(PROGRAM)))
  return folder, output, status
end

describe("export results", function()
  it("writes the estimates, not the patients, after the data have changed", function()
    local folder, output, status = run { "sysuse cohort", "curefit age", "generate old = age > 60", "export results r" }
    assert.equal(0, status, output)
    local written = plateau.read(folder .. "/r.csv")
    assert.is_true(written:nrow() < 10)
    assert.is_nil(written.columns.old)
  end)

  it("writes nothing if there are only data, or a listing of them", function()
    for _, line in ipairs { "generate old = age > 60", "list age in 1/3" } do
      local folder, output, status = run { "sysuse cohort", line, "export results r" }
      assert.not_equal(0, status, output)
      assert.is_nil(io.open(folder .. "/r.csv"))
    end
  end)
end)
