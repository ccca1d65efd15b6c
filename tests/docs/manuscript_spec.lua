local documents = require "support.documents"
local program = require "support.program"
local support = require "support"

local it_shared = support.needs_shared(it, pending)
local DO_FILE = program.root .. "/examples/manuscript.do"

describe("the manuscript's do-file", function()
  it("has under 50 lines", function()
    assert.is_true(select(2, support.read_file(DO_FILE):gsub("\n", "")) < 50)
  end)

  -- The counts are the raw files' complete rows, and the gain is R's, between Kaplan-Meier curves at five years.
  for trial, case in pairs {
    colon = { format = "docx", counts = { "118/298", "174/308" }, gain = 0.615 - 0.450 },
    e1684 = { format = "tex", counts = { "91/144", "105/140" }, gain = 0.372 - 0.260 },
  } do
    it_shared("takes " .. trial .. " to its tables and figures", function()
      local home, raw = support.folder(), support.run("realpath " .. support.shared("data/trials/" .. trial .. ".csv"))
      local output, status = program.run(("%s %s %s"):format(DO_FILE, raw:match "[^\n]+", case.format), home)
      assert.equal(0, status, output)
      local tables = documents.read(home .. "/tables." .. case.format).tables
      local subgroups, imputed = table.unpack(tables, #tables - 1)
      assert.same(case.counts, { table.unpack(documents.row(subgroups, "All patients"), 2, 3) })
      assert.matches("^Difference", documents.row(imputed, "Arm")[3])
      support.near(case.gain, tonumber(imputed[#imputed][3]:match "%S+"), 0.02)
      for name, start in pairs { ["figure1.eps"] = "%!PS", ["figure2.tif"] = "II*\0", ["figure3.pdf"] = "%PDF" } do
        assert.equal(start, support.read_file(home .. "/" .. name):sub(1, 4))
      end
    end)
  end
end)
