local program = require "support.program"
local support = require "support"

describe("the executable", function()
  local function fails(arguments, expected, folder, input)
    local output, status = program.run(arguments, folder, input)
    assert.equal(1, status)
    assert.equal("plateau: " .. expected .. "\n", output)
  end

  it("prints its version and usage", function()
    assert.equal("plateau " .. require("plateau").version .. "\n", (program.run "--version"))
    assert.matches("^Usage: plateau", (program.run "--help"))
    assert.matches("Usage: plateau study STUDY.lua --out ", (program.run "study --help"), 1, true)
  end)

  it("runs a script with its arguments, the library and the commands", function()
    local folder = support.folder()
    support.write_file(
      folder .. "/s.lua",
      "sysuse { quietly = true }\nprint(arg[0], #arg, ..., count { quietly = true })"
    )
    assert.equal("s.lua\t2\ta b\t500\n", (program.run("s.lua 'a b' c", folder)))
    assert.equal(program.root .. "/build/plateau\n", (program.run "-e 'arg[-1]'"))
  end)

  it("runs code and commands after -e", function()
    assert.equal("2\n7\n", (program.run "-e 'x = 1' -e 'display x + 1' -e 'local y = 7\nprint(y)'"))
  end)

  it("fails with one line that gives the place in the user's file", function()
    local folder = support.folder()
    support.write_file(folder .. "/s.lua", '\nsumarize "age"')
    fails("s.lua", "s.lua:2: attempt to call a nil value (global 'sumarize'); did you mean 'summarize'?", folder)
    support.write_file(folder .. "/t.lua", "\n\nplateau.simulate { n = 0 }")
    fails("t.lua", "t.lua:3: simulate: option 'n' must be at least 2, not 0", folder)
    fails("", "stdin:2: unknown command 'descibe'; did you mean 'describe'?", folder, "x = 1\ndescibe\nprint(x)")
    fails("", "stdin:1: the input ends in the middle of a command", folder, "for i = 1, 2 do")
    fails("none.lua", "cannot open none.lua: No such file or directory")
    fails("analyse", "'analyse' is neither a file nor a subcommand; did you mean 'analyze'?")
    fails("--verbose", "unknown flag '--verbose'; see 'plateau --help'")
    support.write_file(folder .. "/loop.do", "do loop")
    assert.matches("does one run itself", (program.run("loop.do", folder)))
  end)

  it("ends a script with status 130 on Ctrl-C", function()
    local output, status = program.run [[-e 'io.popen "kill -INT $PPID" for _ = 1, 1e10 do end']]
    assert.equal("plateau: interrupted\n", output)
    assert.equal(130, status)
  end)

  it("shows a traceback only when asked", function()
    assert.matches("stack traceback", (program.run "-e 'set trace on' -e 'count'"))
  end)

  it("words advice as the line was written", function()
    local function advice(line)
      return (program.run("", nil, "sysuse cohort\n" .. line))
    end
    assert.matches("curefit: a model with nocure has no", advice "curefit, incidence(age) nocure")
    assert.matches("a model with cure = false has no", advice 'curefit { incidence = "age", cure = false }')
  end)

  it("checks flags", function()
    fails("study s.lua --ot x", "study: unknown flag '--ot'; did you mean '--out'?")
    fails(
      "study s.lua --out --slurm",
      "study: --out needs a value. " .. require("plateau.workflow.study").options[1].help
    )
    fails("study s.lua --out=x --jobs many", "study: option 'jobs' must be a whole number, not 'many'")
    fails("study a b --out x", "study: 'b' is one word too many; put a list of variables in quotes")
  end)

  it("hands flags to study", function()
    local folder = support.folder()
    support.write_file(
      folder .. "/s.lua",
      [[return { simulate = { n = 100, p = 10 }, replicates = 1, methods = {
      { name = "A b", fit = { steps = 9 } }, { name = "C", fit = { steps = 9 } } } }]]
    )
    local output, status = program.run("study s.lua --out=o --methods 'A b,C' --threads 1 --no-slurm", folder)
    assert.equal(0, status, output)
    assert.matches("A b.*\nC ", output)
  end)

  it("runs a .do file with its comments, continued lines and Lua", function()
    local folder = support.folder()
    local lines = {
      "\u{FEFF}* a comment",
      "set more off",
      "/* a block",
      "   of two lines */",
      "quietly sysuse cohort // a remark",
      "count if id <= 7 /// why",
      "  & /* inside */ id > 2",
      "local half = 9 // 2",
      "for i = 1, 2 do",
      "  print(i + half)",
      "end",
      "exit",
      "not reached",
    }
    support.write_file(folder .. "/a.do", table.concat(lines, "\r\n"))
    local output, status = program.run("a.do", folder)
    assert.equal(0, status, output)
    assert.equal("5 5 6 ", output:gsub("[.>] [^\n]*", ""):gsub("^%s+", ""):gsub("%s+", " "), output)
  end)

  it("prints a value once, and prefers a Lua variable to an abbreviation", function()
    assert.equal("500\n3\n500\n", program.lines "qui sysuse\ncount()\nd = 3\nd\ncount = 1\ncount if id > 0")
  end)

  it("logs the output, and records a script that repeats the work", function()
    local folder = support.folder()
    local output = program.lines(
      table.concat({
        "sysuse cohort",
        "set seed 5",
        "local limit = 60",
        "cmdlog using work",
        "log using notes",
        'generate("old = age > " .. limit)',
        "curefit old, candidates(gene1-gene9) max_steps(200)",
        "last().loglik",
        'io.write("written\\n")',
        "log close",
      }, "\n"),
      folder
    )
    local log, repeated = support.read_file(folder .. "/notes.log"), program.run("work.lua", folder)
    assert.matches(". curefit old, candidates(gene1-gene9) max_steps(200)\nWeibull", log, 1, true)
    assert.matches("\nwritten\n", log)
    assert.equal(output:gsub("Recording[^\n]*\n", ""):gsub("Closed.\n", ""), repeated)
    fails("-e 'log using notes'", "log: notes.log exists; add ', replace' to overwrite it", folder)
  end)

  it("analyzes with an expression file and a validation cohort, from its flags alone", function()
    local folder = support.folder()
    program.lines(
      "sysuse cohort\nkeep id days relapse gene1-gene5\ndataset():keep_if('id > 350'):write 'outside.csv'\n"
        .. "keep in 1/150\ndataset():keep('id gene*'):write 'genes.csv'\ndrop gene*\nsave patients.csv\n",
      folder
    )
    local flags = "--time days --event relapse --key id --expression genes.csv --validation outside.csv --splits 0"
    local output, status = program.run("analyze patients.csv --out study " .. flags, folder)
    assert.equal(0, status, output)
    assert.matches("Frozen validation on 150 patients", output, 1, true)
  end)
end)
