-- Every page of the manual: its examples run, its other lines are commands, and its links lead somewhere.
local program = require "support.program"
local support = require "support"
local translate = require "plateau.shell.translate"

local pages = {}
for path in support.run("find README.md docs -name '*.md' | sort"):gmatch "%S+" do
  pages[#pages + 1] = path
end

local WITHOUT_EXAMPLE = "README reference translation paper architecture methods benchmarks"

local RUN_ELSEWHERE = { ["docs/reference.md"] = true, ["docs/tutorial.md"] = true }

local TARGETS = " " .. support.run("grep -ohE '^[a-z][a-z -]*:' Makefile mk/*.mk"):gsub("[:\n]", " ")

local function prose(path)
  return (support.read_file(path):gsub("\n```.-\n```", ""))
end

local function anchors(path)
  local found = {}
  for heading in ("\n" .. prose(path)):gmatch "\n#+ ([^\n]+)" do
    found[heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
  end
  return found
end

local function leads_somewhere(path, link)
  local file, anchor = link:match "^([^#]*)#?(.*)$"
  local target = file == "" and path or (path:match "^.*/" or "") .. file
  local opened <close> = io.open(target)
  return opened ~= nil and (anchor == "" or anchors(target)[anchor] == true)
end

local function is_stata(line)
  local word = line:match "^%s*(%S*)"
  if (" * // } foreach forvalues while if else local  "):find(" " .. word .. " ", 1, true) then
    return true
  end
  local translated, source = pcall(translate.line, translate.without_macros(line))
  return translated and source ~= nil
end

describe("the checks of the manual", function()
  it("can fail", function()
    assert.is_true(#pages > 20)
    assert.same(
      { true, false, false },
      { is_stata "curefit age", is_stata "curefitt age", is_stata "curefit, modl(cox)" }
    )
    assert.is_true(leads_somewhere("docs/README.md", "tutorial.md#load-the-data"))
    assert.is_false(leads_somewhere("docs/README.md", "tutorial.md#lode-the-data"))
    assert.is_false(leads_somewhere("docs/README.md", "tutorail.md"))
  end)
end)

for _, path in ipairs(pages) do
  describe(path, function()
    local page = support.read_file(path)

    if not WITHOUT_EXAMPLE:find("%f[%a]" .. path:gsub("^docs/", ""):match "%a+" .. "%f[%A]") then
      it("opens with an example", function()
        assert.truthy((page:match "^(.-)\n## " or page):find "\n    %. ")
      end)
    end

    if page:find "\n    %. " and not RUN_ELSEWHERE[path] then
      it("has examples that run", function()
        local lines = {}
        for line in page:gmatch "\n    %. ([^\n]+)" do
          lines[#lines + 1] = line
        end
        local output, status = program.run("", nil, table.concat(lines, "\n"))
        assert(status == 0, output:sub(-600))
      end)
    end

    it("is in the contents, and shows only links and commands that exist", function()
      local faults = {}
      for link in prose(path):gmatch "%]%(([^%s)]+)%)" do
        faults[#faults + 1] = not (link:find "^https?:" or leads_somewhere(path, link)) and link or nil
      end
      for block in page:gmatch "\n```stata\n(.-)```" do
        for line in block:gsub("%s*///[^\n]*\n", " "):gmatch "[^\n]+" do
          faults[#faults + 1] = not is_stata(line) and line or nil
        end
      end
      for target in page:gmatch "`make (%l[%l-]*)[ `]" do
        faults[#faults + 1] = not TARGETS:find(" " .. target .. " ", 1, true) and "make " .. target or nil
      end
      assert.same({}, faults)
      local link = "(" .. path:gsub("^docs/", "") .. ")"
      assert.truthy(
        path:find "README" or support.read_file("docs/README.md"):find(link, 1, true),
        "not in the contents"
      )
    end)
  end)
end
