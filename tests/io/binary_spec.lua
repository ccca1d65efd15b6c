local core = require "plateau.core"
local date = require "plateau.data.date"
local libraries = require "tests.support.libraries"
local old = require "tests.support.old_workbook"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"
local workbook = require "tests.support.workbook"

local it_shared = support.needs_shared(it, pending)
local read, refuses, same = tables.read, tables.refuses, tables.same

local function input(name, given)
  return plateau.read(support.shared("inputs/" .. name), given)
end

describe("an R file", function()
  local RDS, STUDY = support.read_file "tests/fixtures/patients.rds", support.read_file "tests/fixtures/study.RData"
  local it_r, day = libraries.needs("rdata", it, pending), date.days(2020, 3, 14)
  local PATIENTS = {
    { "id", "text", "P1", "P2", "" },
    { "n", "number", 1, 2, 3 },
    { "x", "number", 1.5, ".", -2 },
    { "ok", "number", 1, ".", 0 },
    { "arm", "text", "treated", "control", "" },
    { "seen", "date", day, ".", -1 },
    { "whole_day", "date", day, ".", -1 },
    { "moment", "date", day + 0.5, ".", 0.25 },
    { "spelled", "text", "1.5", "", "2.25" },
  }

  it_r("gives each kind of column", function()
    same(PATIENTS, read(RDS))
    same(PATIENTS, read((support.run "gzip -c tests/fixtures/patients.rds")))
    tables.has_note(read(RDS), "arm (treated)")
  end)

  it_r("with several tables asks which, and turns a matrix", function()
    refuses(STUDY, nil, "option 'object'", "patients, genes")
    same(PATIENTS, read(STUDY, { object = "patients" }))
    assert.same({ "id", "S1", "S2", "S3" }, read(STUDY, { object = "genes" }):names())
    same(
      { { "id", "text", "S1", "S2", "S3" }, { "TP53", "number", 1, 3, 5 }, { "FLT3", "number", 2, 4, "." } },
      read(STUDY, { object = "genes", transpose = true })
    )
  end)

  it_r("never ends the program, whichever length in it is spoiled", function()
    local refused = 0
    for at in RDS:gmatch "()\0\0\0[\1-\20]" do
      refused = refused + (pcall(read, RDS:sub(1, at - 1) .. "\xFF\xFF\xFF\xF0" .. RDS:sub(at + 4)) and 0 or 1)
    end
    assert.is_true(refused > 20)
  end)

  it_r("is refused when cut", function()
    for size = 5, #RDS - 1, 7 do
      refuses(RDS:sub(1, size), nil, "damaged")
    end
  end)
end)

describe("an old workbook", function()
  local FILE = old.file(old.SAMPLE)
  local it_xls = libraries.needs("freexl", it, pending)

  it_xls("gives each kind of cell, and the results of formulas", function()
    local day = date.days(2020, 1, 1)
    same({
      { "id", "text", "01005", "00012", "00007" },
      { "wbc", "number", 0.1 + 0.2, ".", -1.25 },
      { "seen", "date", day, day + 1.5, "." },
      { "dead", "number", 1, 0, "." },
      { "remark", "text", 'Größe "a"\nb', "年龄", "" },
    }, read(FILE, { sheet = "Patients" }))
  end)

  it("is refused when cut or encrypted", function()
    for size = 8, #FILE - 1, 61 do
      refuses(FILE:sub(1, size), nil, "cut short")
    end
    refuses(old.file(old.SAMPLE:sub(1, -20)), nil, "cut short")
    refuses(old.file(old.SAMPLE:sub(1, 20) .. old.record(0x2F, "I2", 0) .. old.SAMPLE:sub(21)), nil, "encrypted")
  end)
end)

describe("a parser that crashes", function()
  it("leaves an error that names the file", function()
    support.raises(function()
      require "plateau.io.formats.guarded"(function()
        os.execute "kill -KILL $PPID"
      end, { path = "bad.rds", content = "" })
    end, "bad.rds is damaged")
  end)
end)

describe("a workbook", function()
  local function with_cells(...)
    local rows = '<row><c t="str"><v>n</v></c><c t="str"><v>x</v></c></row>'
    for row, cell in ipairs { ... } do
      rows = rows .. ("<row><c><v>%d</v></c>%s</row>"):format(row, cell)
    end
    return { sheets = { { name = "S", rows = rows } } }
  end

  it("opens when its links go up a folder", function()
    local parts = workbook.parts(workbook.SAMPLE)
    for _, part in ipairs(parts) do
      part[2] = part[2]:gsub('Target="worksheets/', 'Target="../xl/./worksheets/')
    end
    same(read(workbook.build(workbook.SAMPLE)), read(workbook.zip(parts)))
  end)

  it("keeps a long number a number, and any error missing", function()
    local book = with_cells("<c><v>12345678901234568</v></c>", "<c><v>1.5</v></c>", '<c t="e"><v>#ÜBERLAUF!</v></c>')
    same({ { "x", "number", 12345678901234568.0, 1.5, "." } }, read(workbook.build(book)):keep "x")
  end)

  it("undoes escapes, and keeps codes apart in any column", function()
    local function texts(a, b)
      local cell = '<c t="str"><v>%s</v></c>'
      return read(workbook.build(with_cells(cell:format(a), cell:format(b)))):column "x"
    end
    assert.same({ "a_x0041_b", '年"\vé' }, texts("a_x005F_x0041_b", "_x5E74__x0022__x000B__x00E9_"))
    assert.same({ "1.10", "1.1" }, texts("1.10", "1.1"))
    assert.same({ 1.1, 2 }, texts("1.10", "2"))
  end)

  it_shared("knows every built-in format of dates, as does a SAS file", function()
    for name, others in pairs { ["builtin.xlsx"] = "id", ["sasformats.xpt"] = "tTOD8" } do
      local d = input(name):drop(others)
      for _, variable in ipairs(d:names()) do
        assert.same({ "date", 2020 }, { d.columns[variable].type, (date.parts(d:column(variable)[1])) }, variable)
      end
    end
    assert.equal("number", input("errors.xlsx").columns.x.type)
    assert.same({ "1.10", "1.1", "1E5" }, input("textnum.xlsx"):column "code")
  end)
end)

describe("a SAS file", function()
  it_shared("leaves out the rows that were deleted", function()
    for _, name in ipairs { "all_rand_normal_with_deleted2", "comp_deleted" } do
      local stem = support.shared("data/formats/parso/" .. name)
      local expected, d = plateau.read(stem .. ".expected.csv"), plateau.read(stem .. ".sas7bdat")
      for _, variable in ipairs(expected:names()) do
        support.near(expected:column(variable), d:column(variable), 1e-13, variable)
      end
      tables.has_note(d, "deleted in SAS")
    end
  end)

  it_shared("is refused if its marks are not as many as it declares", function()
    local whole = support.read_file(support.shared "data/formats/parso/all_rand_normal_with_deleted2.sas7bdat")
    local changed, count = whole:gsub("\64\0\0\0%%\0\0\0\5", "\64\0\0\0%%\0\0\0\6")
    assert.equal(1, count)
    refuses(changed, nil, "deleted rows", "data new; set old;")
  end)
end)

describe("a Stata file", function()
  -- What the file holds, down to the bits of its missing values.
  local function stored(path)
    local file = core.read_statistical({ path = path }, "dta")
    for j, variable in ipairs(file.variables) do
      variable.bits = string.pack(("d"):rep(#file.columns[j].values), table.unpack(core.array(file.columns[j].values)))
      variable.labels = { file.label_sets[variable.label_set], file.missing_label_sets[variable.label_set] }
      variable.format = file.columns[j].type == "text" or variable.format
    end
    return file.variables
  end

  it_shared("is saved as it was used: names, counts of time, formats, and .a to .z", function()
    for _, name in ipairs {
      "inputs/round.dta",
      "inputs/duplabels.dta",
      "data/formats/haven/tagged-na-int.dta",
      "data/formats/haven/tagged-na-double.dta",
      "data/formats/pyreadstat/sample.dta",
    } do
      local path = support.shared(name)
      local copy = plateau.write(plateau.read(path), tables.path "copy.dta", { replace = true }).path
      assert.same(stored(path), stored(copy), name)
    end
  end)

  it("keeps apart different labels that have one name", function()
    local function labelled(label)
      return { type = "number", values = core.vector { 1 }, value_labels = { label }, label_set = "yesno" }
    end
    local d = plateau.frame({ "a", "b", "c" }, { labelled "yes", labelled "yes", labelled "ja" })
    local again = plateau.read(plateau.write(d, tables.path "sets.dta").path).columns
    assert.same({ "yesno", "yesno", "c" }, { again.a.label_set, again.b.label_set, again.c.label_set })
    assert.same({ { "yes" }, { "ja" } }, { again.b.value_labels, again.c.value_labels })
  end)

  it("takes the letters of every script in a name", function()
    local long = ("龄"):rep(40)
    local d = plateau.frame({ "Größe", "年龄", "str2a", "≥65", long }, { { 1 }, { 2 }, { 3 }, { 4 }, { 5 } })
    local again = plateau.read(plateau.write(d, tables.path "scripts.dta").path)
    assert.same({ "Größe", "年龄", "str_2a", "_65", ("龄"):rep(32) }, again:names())
  end)
end)
