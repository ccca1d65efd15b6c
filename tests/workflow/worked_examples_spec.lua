local program = require "support.program"
local support = require "support"

local FIGURES = { registry = { "net_survival", "fitted" }, transplant = { "incidence", "effects", "gof", "landmark" } }

describe("the worked example", function()
  for name, figures in pairs(FIGURES) do
    it("goes from files to tables and figures: " .. name, function()
      local folder = support.folder()
      local output, status = program.run(support.quote(("%s/examples/%s.do"):format(program.root, name)), folder)
      assert.equal(0, status, output)
      assert.matches("Verdict: The data support a cure model.", output, 1, true)
      assert.matches("Odds ratio", support.read_file(("%s/%s.md"):format(folder, name)), 1, true)
      for _, figure in ipairs(figures) do
        assert.equal("PNG", support.read_file(("%s/%s.png"):format(folder, figure)):sub(2, 4))
      end
    end)
  end
end)
