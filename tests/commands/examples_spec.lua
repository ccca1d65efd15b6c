local program = require "support.program"
local support = require "support"

describe("the help", function()
  it("has examples that run, for every command", function()
    local output, status = program.run(support.quote(program.root .. "/tests/commands/run_examples.lua"))
    assert.matches("^%d%d+ commands\n$", output)
    assert.equal(0, status)
  end)

  it("names only functions that expressions have", function()
    local functions = require "plateau.data.expression.functions"
    for row = 4, 9 do
      local listed = require("plateau.commands.topics").expressions[2][row][2]
      for name in listed:gsub(";.*", ""):gsub(", and", ""):gsub(" for .*", ""):gsub("%b()", ""):gmatch "%S+" do
        assert.is_not_nil(functions[name], name)
      end
    end
  end)
end)
