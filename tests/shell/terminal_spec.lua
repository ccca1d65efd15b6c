local support = require "support"

describe("the prompt on a terminal", function()
  for _, scenario in ipairs {
    { "editing", "edits lines, continues them, recalls them and guards unsaved data" },
    { "sharing", "shares its history with another prompt" },
    { "completion", "completes commands, options, files and 35,000 variables" },
    { "appearance", "fits the width, and has colour unless NO_COLOR is set" },
    { "interrupts", "shows progress, and keeps its state through Ctrl-C" },
  } do
    it(scenario[2], function()
      local command = 'expect tests/shell/terminal.exp "$PWD/build/plateau" %s %s'
      local output, status = support.run(command:format(support.quote(support.folder()), scenario[1]))
      assert.equal("", output)
      assert.equal(0, status)
    end)
  end
end)
