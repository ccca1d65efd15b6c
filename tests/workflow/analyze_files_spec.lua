local cohorts = require "support.cohorts"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local program = require "support.program"
local support = require "support"

local d = cohorts.of(cohorts.draw {})
local OUTCOME = { time = d.outcome.time, event = d.outcome.event, threads = 1 }

local function analyze(data, given)
  return plateau.analyze(data, options.merge(OUTCOME, { out = support.folder() }, given))
end

local function numbered(prefix, count)
  return list.map(list.range(count), function(row)
    return prefix .. row
  end)
end

describe("the folder of an analysis", function()
  it("never loses an input, even to replace", function()
    local out = support.folder()
    files.make_folder(out .. "/tables")
    local input = plateau.write(d, out .. "/tables/patients.csv").path
    for _, data in ipairs { out .. "/./tables/patients.csv", plateau.read(input) } do
      support.raises(function()
        analyze(data, { out = out, replace = true })
      end, "patients.csv is an input")
    end
    assert.equal(d.size, plateau.read(input).size)
  end)

  it("loses only what an earlier analysis wrote, and only to replace", function()
    local home = support.folder()
    local input, out = plateau.write(d, home .. "/d.csv").path, home .. "/out"
    analyze(input, { out = out, clinical = "x z" })
    analyze(input, { out = home .. "/plain" })
    local mine = support.write_file(out .. "/tables/mine.csv", "mine")
    assert.matches("report.html exists; give replace", (program.run("plain/analysis.lua out", home)))
    assert.is_true(files.exists(out .. "/tables/stepwise.csv"))

    assert(os.remove(out .. "/.plateau-analyze.json")) -- as version 0.1.0 left it
    assert.equal(0, select(2, program.run("plain/analysis.lua out --replace", home)))
    assert.is_false(files.exists(out .. "/tables/stepwise.csv"))
    assert.equal("mine", files.read(mine))

    for name, cause in pairs { ["model.json"] = "has changed", ["tables/selection.csv"] = "is not an analysis" } do
      local kept = files.exists(out .. "/" .. name) and files.read(out .. "/" .. name)
      support.write_file(out .. "/" .. name, "mine")
      assert.matches(cause, (program.run("plain/analysis.lua out --replace", home)), 1, true)
      assert.equal("mine", files.read(out .. "/" .. name))
      assert(kept and support.write_file(out .. "/" .. name, kept) or os.remove(out .. "/" .. name))
    end
  end)

  it("quotes no patient's cell", function()
    local home, numbers = support.folder(), numbered("", d.size)
    numbers[7] = "Jane Roe"
    local sites = list.map(numbers, function(_, row)
      return row % 2 == 0 and "north" or "south"
    end)
    local named = d:generate("record", numbers):generate("name", numbered("Roe ", d.size)):generate("site", sites)
    plateau.write(named, home .. "/d.csv")
    sites[1] = "Jane Roe"
    plateau.write(cohorts.of(cohorts.draw { seed = 2 }):generate("site", sites), home .. "/outside.csv")
    local study = analyze(home .. "/d.csv", { incidence = "site", validation = home .. "/outside.csv" })
    assert.matches("Jane Roe", (tostring(study):gsub("%s+", " ")))
    for _, name in ipairs(study.files) do
      assert.not_matches("Roe", name:find "pdf$" and "" or files.read(study.settings.out .. "/" .. name))
    end
    support.raises(function()
      analyze(named, { clinical = "x name" })
    end, "'name' has", "like an identifier")
  end)
end)

describe("analyze with a key", function()
  local once = d:generate("patient", numbered("P", d.size))
  local twice = once:generate("therapy", "1"):append(once:generate("therapy", "2"))

  it("counts a repeated patient once", function()
    local study = analyze(twice, { key = "patient", incidence = "x" })
    assert.same({ d.size, d.size }, { study.curetest.n, study.model.n })
  end)

  it("names repeats that disagree", function()
    support.raises(function()
      analyze(twice, { key = "patient", incidence = "therapy" })
    end, ("rows 1 and %d, both P1, differ in 'therapy'"):format(d.size + 1))
  end)
end)
