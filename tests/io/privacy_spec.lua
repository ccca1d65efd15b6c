local program = require "support.program"
local support = require "support"

describe("data from a private file", function()
  local function modes_after(mode, lines)
    local home = support.folder()
    support.write_file(home .. "/in.csv", "t,e\n1,1\n2,0\n3,1\n")
    support.write_file(home .. "/old.csv", "")
    support.write_file(home .. "/job.do", lines)
    support.run(("cd %s && chmod %s in.csv && chmod 644 old.csv"):format(home, mode))
    local command = "cd %s && umask 022 && %s/build/plateau job.do >/dev/null && stat -c %%a new.* old.csv"
    return (support.run(command:format(home, program.root)):gsub("%s+", " "))
  end
  local LINES = "log using new.log\nuse in.csv\nsave new.dta\nsave old.csv, replace\n"

  it("are not saved or logged more openly", function()
    assert.equal("600 600 600 ", modes_after("600", LINES))
    assert.equal("640 640 640 ", modes_after("440", LINES))
    assert.equal("644 644 644 ", modes_after("644", LINES))
  end)

  it("reach gnuplot through TMPDIR", function()
    local draw, scratch = "-e 'sysuse cohort' -e 'sts graph'", support.folder()
    assert.matches(
      "temporary file in " .. scratch .. "/none",
      program.run(draw, nil, nil, "TMPDIR=" .. scratch .. "/none"),
      1,
      true
    )
    assert.equal(0, select(2, program.run(draw, nil, nil, "TMPDIR=" .. scratch)))
    assert.equal("", (support.run("ls -A " .. scratch)))
  end)
end)
