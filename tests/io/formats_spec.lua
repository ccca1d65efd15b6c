local date = require "plateau.data.date"
local files = require "plateau.io.files"
local geo = require "tests.support.geo"
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"
local workbook = require "tests.support.workbook"

local it_shared = support.needs_shared(it, pending)
local read, refuses, same = tables.read, tables.refuses, tables.same

describe("a workbook", function()
  local function with_rows(rows)
    return workbook.build { sheets = { { name = "S", rows = rows } } }
  end

  it("gives each kind of cell at full precision", function()
    local day = date.days(2020, 1, 1)
    same({
      { "id", "text", "01005", "00012", "00007" },
      { "wbc", "number", 0.1 + 0.2, ".", 0.0015 },
      { "seen", "date", day, day + 1.5, "." },
      { "dead", "number", 1, 0, "." },
      { "remark", "text", 'say "a"\nb', "1.1", "" },
    }, read(workbook.build(workbook.SAMPLE)))
    local mac = workbook.build(options.merge(workbook.SAMPLE, { properties = 'date1904="1"' }))
    assert.equal(day + 1462, read(mac):column("seen")[1])
  end)

  it("is read by sheet", function()
    local remarks = '<row><c t="str"><v>Read me</v></c></row>'
    local sheets = { { name = "Old", rows = remarks, state = "hidden" }, { name = "About", rows = remarks } }
    local book =
      workbook.build(options.merge(workbook.SAMPLE, { sheets = list.concat(sheets, workbook.SAMPLE.sheets) }))
    tables.has_note(read(book), "This is sheet 'Patients'")
    assert.same({ "Read me" }, read(book, { sheet = "About" }):names())
    assert.equal(3, read(book, { sheet = 3 }):nrow())
    refuses(book, { sheet = "Genes" }, "no sheet 'Genes'", "Old, About, Patients")
  end)

  it("names the place of damage", function()
    local book = workbook.build(workbook.SAMPLE)
    for size = 4, #book - 1, 37 do
      refuses(book:sub(1, size), nil, "cut short")
    end
    refuses(book:gsub("43831", "43832"), nil, "worksheets/1.xml", "CRC")
    refuses(with_rows '<row><c r="AB1"><f>1+1</f><v/></c></row>', nil, "cell AB1", "no stored result")
    refuses(with_rows '<row><c t="s"><v>9</v></c></row>', nil, "cell A1", "damaged")
    refuses(with_rows '<row><c r="A9999999"><v>9</v></c></row>', nil, "damaged")
    refuses(with_rows(("<a>"):rep(100) .. ("</a>"):rep(100)), nil, "nested too deeply")
    refuses(workbook.zip { { "_rels/.rels", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>' } }, nil, "document type")
    refuses(workbook.zip { { "data.csv", "a\n1\n" } }, nil, "no Excel workbook")
  end)
end)

describe("a GEO file", function()
  it("has its characteristics matched by key", function()
    same({
      { "id", "text", "GSM1", "GSM2", "GSM3" },
      { "title", "text", "first", 'the "second" one', "third" },
      { "stage", "text", "III", "", "II" },
      { "os months", "number", 30, 12.5, "." },
      { "status", "text", "alive", "dead", "dead" },
      { "seen", "date", ".", ".", date.days(2020, 3, 4) },
      { "1007_s_at", "number", 1.5, 2.5, 3.5 },
      { "1053_at", "number", ".", -2, "." },
    }, read(geo.SERIES))
    assert.same({ "7892501", "7892502" }, read(geo.PLATFORM):column "ID")
  end)

  it("that is a DataSet has its subsets as variables", function()
    same({
      { "id", "text", "GSM1", "GSM2", "GSM3" },
      { "disease state", "text", "", "relapse", "relapse" },
      { "age", "number", 54, ".", "." },
      { "201_at", "number", 1.5, ".", 3 },
    }, read(geo.DATASET))
  end)

  it("is refused when cut at any byte", function()
    for _, content in ipairs { geo.SERIES, geo.PLATFORM, geo.DATASET } do
      for size = 12, #content - 2, 3 do
        refuses(content:sub(1, size), nil, ", line ")
      end
    end
  end)

  it_shared("reads as published", function()
    local d = plateau.read(support.shared "data/geo/GSE19161_series_matrix.txt.gz")
    assert.same({ 61, 5 + 658 }, { d:nrow(), #d:names() })
    assert.same({ 66, "censored", 10.22865868 }, {
      d:column("survival in months")[1],
      d:column("event indicator")[1],
      d:column("45572_s_at")[1],
    })
    local platform = plateau.read(support.shared "data/annotation/GPL97.annot.gz")
    assert.same({ 22645, "PRPF8" }, { platform:nrow(), platform:column("Gene symbol")[1] })
  end)
end)

describe("the format samples", function()
  local function sample(name, given)
    return plateau.read(support.shared("data/formats/" .. name), given)
  end

  -- The expected files show a time of day as text; the readers give seconds.
  local function compare(expected, d, name)
    for j, column in ipairs(tables.plain(expected)) do
      local found = tables.plain(d)[j]
      assert.equal(column[1], found[1]:lower())
      for row = 3, math.max(#column, #found) do
        local hours, minutes, seconds = tostring(column[row]):match "^(%d+):(%d+):([%d.]+)$"
        local value = hours and 3600 * hours + 60 * minutes + seconds or column[row]
        if type(value) == "number" then
          support.near(value, found[row], 1e-9, name .. " " .. column[1])
        else
          assert.equal(value == "" and found[2] == "number" and "." or value, found[row], name)
        end
      end
    end
  end

  it_shared("of csv-spectrum read to their JSON", function()
    local folder = support.shared "data/formats/csv-spectrum"
    assert.equal(11, #files.list(folder .. "/csvs"))
    for _, name in ipairs(files.list(folder .. "/csvs")) do
      local expected = json.read(folder .. "/json/" .. name:gsub("csv$", "json"))
      local path = folder .. "/csvs/" .. name
      local d = plateau.read(path, { text = plateau.read(path):names() })
      assert.same({ #expected, #list.keys(expected[1]) }, { d:nrow(), #d:names() }, name)
      for row, record in ipairs(expected) do
        for key, value in pairs(record) do
          assert.equal(value, d:column(key)[row], name)
        end
      end
    end
  end)

  it_shared("of pyreadstat read to their CSV", function()
    for expected, names in pairs {
      sample = {
        "sample.dta",
        "sample.sas7bdat",
        "sample.sav",
        "sample.xpt",
        "sample.zsav",
        "sample_bincompressed.sas7bdat",
      },
      sample_missing = { "sample_missing.sav" },
      dates = { "dates.sas7bdat" },
      missing_unformatted = { "missing_test.dta", "missing_test.sas7bdat" },
    } do
      for _, name in ipairs(names) do
        compare(sample("pyreadstat/" .. expected .. ".csv"), sample("pyreadstat/" .. name), name)
      end
    end
    same({ { "var1", "number", ".", 2 } }, sample "pyreadstat/missing_test.sav")
    assert.equal(485, sample("pyreadstat/sample_large.sav"):nrow())
    local d = sample "pyreadstat/dates_xpt_v8.xpt"
    for row, text in ipairs(d:column "string_dates") do
      assert.equal(text, date.format(d:column("dates")[row]))
      assert.equal(d:column("string_dt")[row]:gsub(" 00:00:00", ""), date.format(d:column("dt")[row]))
    end
  end)

  it_shared("of haven keep their labels, dates and kinds of missing", function()
    for _, name in ipairs { "iris.dta", "iris.sas7bdat", "iris.sav" } do
      local d, sum = sample("haven/" .. name), 0
      for _, value in ipairs(d:column(d:names()[1])) do
        sum = sum + value
      end
      support.near({ 150, 876.5 }, { d:nrow(), sum }, 1e-4)
    end
    for _, name in ipairs { "tagged-na-double.dta", "tagged-na-int.dta", "tagged-na.sas7bdat" } do
      same({ { "x", "number", 1, 2, 3, 4, 5, ".", ".", "." } }, sample("haven/" .. name))
    end
    same({ { "VAR00002", "number", 1, "." } }, sample "haven/labelled-num-na.sav")
    same({ { "gender", "text", "M", "F" } }, sample "haven/labelled-str.sav")
    assert.equal("the ä umlaut", sample("haven/umlauts.sav").columns.var1.value_labels[1])
    assert.same({ "id", "female", "treatment", "outcome" }, sample("haven/notes.dta"):names())
    local catalog = support.shared "data/formats/haven/formats.sas7bcat"
    assert.same({ "R", "SAS" }, sample("haven/hadley.sas7bdat", { catalog = catalog }).columns.workshop.value_labels)
    assert.equal("The instructor was well prepared", sample("haven/hadley.sas7bdat").columns.q1.label)
    for _, case in ipairs {
      { "datetime-d.dta", "date", 1, "2015-11-02" },
      { "datetime.sas7bdat", "VAR1", 1, "2015-02-02 14:42:12" },
      { "datetime.sas7bdat", "VAR4", 2, "2014-01-01" },
      { "datetime.sav", "date.posix", 2, "2014-09-23 15:59:20" },
      { "types.dta", "vdatetime", 1, "2015-12-01 03:14:15" },
    } do
      assert.equal(case[4], date.format(sample("haven/" .. case[1]):column(case[2])[case[3]]))
    end
  end)

  it_shared("never read as a shorter table when cut", function()
    for _, name in ipairs { "dta", "sas7bdat", "sav", "zsav", "xpt" } do
      local whole = support.read_file(support.shared("data/formats/pyreadstat/sample." .. name))
      local expected = read(whole)
      for size = #whole - 1, #whole // 3, -(#whole // 150) do
        local succeeded, d = pcall(read, whole:sub(1, size))
        if succeeded then
          same(expected, d, name .. " cut at " .. size)
        else
          assert.matches("near byte %d+.*cut short", d)
        end
      end
    end
  end)
end)
