local program = require "support.program"
local support = require "support"

describe("the tutorial", function()
  it("runs from start to end", function()
    local page, folder, lines = support.read_file "docs/tutorial.md", support.folder(), {}
    for line in page:gmatch "\n    %. ([^\n]+)" do
      lines[#lines + 1] = line
    end
    local output = program.lines(table.concat(lines, "\n"), folder)
    assert.matches("Verdict: The data support a cure model", output)

    local script = ("set -e; cd %s; PATH=%s:$PATH\n"):format(
      support.quote(folder),
      support.quote(program.root .. "/build")
    )
    support.write_file(folder .. "/last.lua", page:match "```lua\n(.-)```")
    local printed, status = support.run(script .. page:match "```sh\n(.-)```" .. "plateau last.lua")
    assert.equal(0, status, printed)
    assert.matches("<svg", support.read_file(folder .. "/results/report.html"))
  end)
end)

describe("the reference", function()
  it("is current", function()
    local written = program.run(support.quote(program.root .. "/tools/reference.lua"))
    assert.is_true(written == support.read_file "docs/reference.md", "the declarations have changed; run make docs")
  end)

  it("has every function of the library and every method of a frame", function()
    local page = support.read_file "docs/reference.md"
    for prefix, path in pairs { ["plateau."] = "lua/plateau/init.lua", ["d:"] = "lua/plateau/data/frame.lua" } do
      local count, lacking = 0, {}
      for name in support.read_file(path):gmatch '\n  ([%w_]+) = { "' do
        count, lacking[#lacking + 1] = count + 1, not page:find("`" .. prefix .. name .. "%f[^%w_]") and name or nil
      end
      assert.same({}, lacking)
      assert.is_true(count > 20, path)
    end
  end)
end)

describe("the translation tables", function()
  local commands, words = require "plateau.commands", require "plateau.commands.words"

  -- A whole command, options of one, or one of the few other things that the tables name.
  local function is_known(line)
    local translated, source = pcall(require("plateau.shell.translate").line, line)
    if translated and source or line == "if" or line:find "^fit:coef " then
      return true
    end
    for _, whole in ipairs { "curefit, %s", "curefit, criterion(%s)", "predict, %s" } do
      local name, tail = whole:format(line):match "^(%l+),(.*)$"
      local command = commands.family(name)[1]
      local read, given = pcall(words.options, commands.spelled_options(command), tail, name)
      if read and pcall(require("plateau.base.options").check, commands.options(command), given, name) then
        return true
      end
    end
    return false
  end

  it("are checked by something that can fail", function()
    for _, line in ipairs { "curefitt age", "curefit, modle(cox)", "folds(5) rulle(1se)", "penalty(mpc)" } do
      assert.is_false(is_known(line), line)
    end
  end)

  it("show only commands and options that exist", function()
    local count = 0
    local page = support.read_file "docs/translation.md"
    for cell in page:gmatch "\n|[^|\n]+|([^|\n]+)|%f[\n]" do
      for line in cell:gmatch "`([^`]+)`" do
        assert.is_true(is_known(line), line)
        count = count + 1
      end
    end
    assert.is_true(count > 20)
  end)
end)
