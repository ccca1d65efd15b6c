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

describe("import", function()
  it("takes Stata's options", function()
    local file =
      support.write_file(support.folder() .. "/a.txt", "Patient ID;Age (years);x\nid;years;x\n1;50;7\n2;60;8\n3;70;9\n")
    local folder, output, status = run {
      ('import delimited "%s", delimiters(";") varnames(1) rowrange(3:4) stringcols(1) case(lower) clear'):format(file),
      'keep if patientid == "2"',
      "save b",
      "use ageyears if x == 8 using b",
      "export delimited ageyears using c if ageyears > 0",
    }
    assert.equal(0, status, output)
    assert.equal("ageyears\n60\n", support.read_file(folder .. "/c.csv"))
  end)

  it("leaves the loaded data whole when a file is damaged", function()
    local file = support.write_file(support.folder() .. "/cut.gct", "#1.2\n2\t1\nName\tDescription\tS1\ng\tna\t1\n")
    local folder = run { "sysuse cohort", ('capture use "%s", clear'):format(file), "save whole" }
    assert.equal(500, plateau.read(folder .. "/whole.dta"):nrow())
  end)
end)

describe("export", function()
  it("takes Stata's options", function()
    local folder, output, status = run {
      "sysuse cohort",
      "export delimited age days using a.csv in 1, delimiter(tab) quote",
      'export delimited age days using b.csv in 1, delimiter(";")',
      "insheet using a.csv, names tab clear",
      "saveold c, version(12)",
    }
    assert.equal(0, status, output)
    assert.matches("^age\tdays\n", support.read_file(folder .. "/a.csv"))
    assert.matches("^age;days\n", support.read_file(folder .. "/b.csv"))
    assert.matches("needs Stata 14", output)
  end)
end)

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
