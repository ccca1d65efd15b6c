local column = require "plateau.data.column"
local core = require "plateau.core"
local files = require "plateau.io.files"
local json = require "plateau.io.json"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"

local NAN = 0 / 0
local REPLACE = { replace = true }

local function random_frame(seed)
  math.randomseed(seed)
  local words = { "a b", 'say "x"', "1;2|3", "two\nlines", "=1+2", "'=3", "-x", "@y", "#z", "é", "01", "+", "" }
  local numbers, texts, days = {}, {}, {}
  for row = 1, 40 do
    numbers[row] = row % 7 == 0 and NAN or (math.random() - 0.5) * 10.0 ^ math.random(-20, 20)
    texts[row] = row % 7 == 0 and "" or words[math.random(#words)]
    days[row] = row % 7 == 0 and NAN or math.random(-30000, 30000) + seed % 2 / 4
  end
  return plateau.frame({ "x", "words", "day" }, { numbers, texts, { type = "date", values = core.vector(days) } })
end

describe("write", function()
  it("refuses part of a character, which no reader would take back", function()
    local cut = plateau.frame({ "s" }, { { "a", "é" } }):generate("first", "substr(s, 1, 1)")
    for _, ending in ipairs { "csv", "dta", "xlsx" } do
      support.raises(function()
        plateau.write(cut, tables.path("cut." .. ending), REPLACE)
      end, "row 2 of 'first'", "usubstr")
    end
    assert.equal(1, plateau.write(cut:keep_if 's == "a"', tables.path "whole.csv", REPLACE).rows)
  end)

  for _, ending in ipairs { "csv", "tsv", "csv.gz", "dta" } do
    it("gives a ." .. ending .. " file that reads back exactly", function()
      for seed = 1, 6 do
        local d, path = random_frame(seed), tables.path("round." .. ending)
        plateau.write(d, path, REPLACE)
        tables.same(d, plateau.read(path))
        tables.same(d:keep "x", plateau.read(plateau.write(d:keep "x", path, REPLACE).path))
        assert.same(d:names(), plateau.read(plateau.write(d:take {}, path, REPLACE).path):names())
      end
    end)
  end

  it("keeps formulas as text, in names too", function()
    local d = plateau.frame({ "=cmd()", "n" }, { { "+1+2", "@A1", "-" }, { -1, 2, 3 } })
    local path = plateau.write(d, tables.path "hostile.csv").path
    assert.equal("'=cmd(),n\n'+1+2,-1\n'@A1,2\n-,3\n", support.read_file(path))
    tables.same(d, plateau.read(path))
  end)

  it("gives Stata valid names, and labels", function()
    local coded = column.numbers { 1, 2 }
    coded.label, coded.value_labels = "Sex", { [-1] = "unknown", "male", "female" }
    local d = plateau.frame(
      { "HLA-A", "HLA_A", "1007_s_at", "in", "sex" },
      { { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 }, coded }
    )
    local written = plateau.write(d, tables.path "names.dta")
    assert.matches("HLA-A as HLA_A_2", tostring(written), 1, true)
    local again = plateau.read(written.path)
    assert.same({ "HLA_A_2", "HLA_A", "_1007_s_at", "in_", "sex" }, again:names())
    assert.same({ "HLA-A", "Sex" }, { again.columns.HLA_A_2.label, again.columns.sex.label })
    assert.same(coded.value_labels, again.columns.sex.value_labels)
    support.raises(function()
      plateau.write(plateau.frame({ "x" }, { { 1, math.huge } }), tables.path "infinite.dta")
    end, "row 2 of 'x'")
  end)

  it("overwrites only when asked, and keeps a private file private", function()
    local d, path = random_frame(1), support.write_file(tables.path "private.csv", "old")
    support.run("chmod 600 " .. path)
    support.raises(function()
      plateau.write(d, path)
    end, "already exists", "replace")
    assert.equal("old", support.read_file(path))
    plateau.write(d, path, REPLACE)
    assert.equal("600\n", (support.run("stat -c %a " .. path)))
    support.raises(function()
      plateau.write(d, tables.path "a.sav")
    end, ".csv, .tsv, .dta or .xlsx")
  end)

  -- Past its limit on file size a process is killed, or if it ignores the signal, fails to write as on a full disk.
  for _, ending in ipairs { "csv", "dta" } do
    it("leaves the earlier ." .. ending .. " file whole after a failed write or a kill", function()
      local folder = support.folder()
      local path = support.write_file(folder .. "/data." .. ending, "old")
      local code = ("plateau.write(plateau.simulate { n = 200, p = 100 }, %q, { replace = true })"):format(path)
      local command = "ulimit -c 0; ulimit -f 20; build/plateau -e " .. support.quote(code) .. "; exit $?"
      local output = support.run("trap '' XFSZ; " .. command)
      assert.matches("cannot write " .. path, output, 1, true)
      assert.equal("data." .. ending .. "\n", (support.run("ls -A " .. folder)))
      assert.not_equal(0, select(2, support.run(command)))
      assert.matches("partial", (support.run("ls -A " .. folder)))
      assert.same({ "old", { "data." .. ending } }, { support.read_file(path), files.list(folder) })
    end)
  end
end)

describe("files", function()
  it("makes, lists and removes", function()
    local folder = support.folder() .. "/a/b"
    files.make_folder(folder)
    files.make_folder(folder)
    files.write(folder .. "/y.gz", "packed")
    files.write(folder .. "/x", "")
    assert.same({ "x", "y.gz" }, files.list(folder))
    assert.same({ "", "packed" }, { files.read(folder .. "/x"), files.read(folder .. "/y.gz") })
    files.remove(folder .. "/x")
    assert.is_false(files.exists(folder .. "/x"))
    support.raises(function()
      files.write(folder .. "/absent/x", "")
    end, "folder does not exist")
  end)
end)

describe("json", function()
  it("keeps numbers exactly, and sorts keys", function()
    local numbers = { 0.1 + 0.2, 5e-324, 1e308, math.huge, -math.huge, NAN, math.maxinteger, 2.0 }
    local again = json.decode(json.encode(numbers))
    support.near(numbers, again, 0)
    assert.same({ "integer", "float" }, { math.type(again[7]), math.type(again[8]) })
    assert.equal('{"a":[],"b":[1.5],"c":"é"}', json.encode { c = "é", b = core.vector { 1.5 }, a = {} })
  end)

  it("refuses what it cannot hold or read", function()
    local cycle = {}
    cycle[1] = cycle
    local causes = { [cycle] = "nested", [{ [2] = 1 }] = "array", [print] = "function", ["\xFF"] = "UTF-8" }
    for value, cause in pairs(causes) do
      support.raises(function()
        json.encode(value)
      end, cause)
    end
    for _, text in ipairs { '{"a": 1', '{"a": 1, "a": 2}', ("["):rep(100) .. ("]"):rep(100), ("["):rep(100000) } do
      support.raises(function()
        json.decode(text, "x.json")
      end, "x.json is cut short, damaged or not JSON")
    end
  end)

  it("says that a text file has lost the labels of codes", function()
    local d = plateau.frame({ "arm" }, { { "control", "treated" } }):encode "arm"
    assert.matches("Only the codes of arm", plateau.write(d, support.folder() .. "/coded.csv").notes[1], 1, true)
  end)
end)
