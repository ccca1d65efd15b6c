local date = require "plateau.data.date"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"

local read, refuses, same = tables.read, tables.refuses, tables.same

local CLEAN = "id,wbc,seen,dead\n01005,1234.5,2020-03-14,TRUE\n01010,,2021-01-02,FALSE\nP3,-0.25,,TRUE\n"
local EXPECTED = {
  { "id", "text", "01005", "01010", "P3" },
  { "wbc", "number", 1234.5, ".", -0.25 },
  { "seen", "date", date.days(2020, 3, 14), date.days(2021, 1, 2), "." },
  { "dead", "number", 1, 0, 1 },
}

describe("a text table", function()
  local WITH_NA = CLEAN:gsub(",,", ",NA,")
  for _, variant in ipairs {
    { "that is clean", CLEAN },
    { "with tabs", (CLEAN:gsub(",", "\t")) },
    { "with bars", (CLEAN:gsub(",", "|")) },
    { "aligned with spaces", (WITH_NA:gsub(",", "   "):gsub("\n", " \n  ")) },
    { "with semicolons and decimal commas", (CLEAN:gsub(",", ";"):gsub("%.", ",")) },
    { "with thousands points", (CLEAN:gsub(",", ";"):gsub("%.", ","):gsub("1234", "1.234")) },
    { "with thousands commas", (CLEAN:gsub("1234.5", '"1,234.5"')) },
    { "with a typographic minus", (CLEAN:gsub("%-0%.", "\u{2212}0.")) },
    { "with a byte-order mark", "\u{FEFF}" .. CLEAN },
    { "with CRLF", (CLEAN:gsub("\n", "\r\n")) },
    { "with CR", (CLEAN:gsub("\n", "\r")) },
    { "without a last line end", CLEAN:sub(1, -2) },
    { "under a title", 'Table 1: the "A" arm, 2020\n\n' .. CLEAN },
    { "under a padded title", "Table 1,,,\nExported,2020-01-01,,\n,,,\n" .. CLEAN },
    { "under comments of its own width", "#Patient,Count,Day,Status\n#STRING,NUMBER,STRING,STRING\n" .. CLEAN },
    { "with a commented header", "# made by a script\n#" .. CLEAN },
    { "with empty rows and a comment", CLEAN:gsub("\nP3", "\n\n,,,\n# moved\nP3") .. ",,,\n\n" },
    { "with a rule of dashes", (CLEAN:gsub("\n", "\n--,---,--,--\n", 1)) },
    { "with padded cells", (CLEAN:gsub(",", " \u{A0}, ")) },
    { "with every cell quoted", (CLEAN:gsub("[^,\n]+", '"%0"')) },
    { "with a delimiter after each line", (CLEAN:gsub("\n", ",\n")) },
    { "with a delimiter after each row", (CLEAN:gsub("E\n", "E,\n")) },
    { "with write.csv's row names", (CLEAN:gsub("^id", '""')) },
    { "with write.table's row names", (WITH_NA:gsub("^id,", ""):gsub("[^,\n]+", '"%0"'):gsub(",", " ")) },
    { "with identifiers guarded from Excel", (CLEAN:gsub("\n(0%d+)", '\n="%1"')) },
    { "with days first", (CLEAN:gsub("(%d%d%d%d)%-(%d%d)%-(%d%d)", "%3.%2.%1")) },
    { "with months first", (CLEAN:gsub("(%d%d%d%d)%-(%d%d)%-(%d%d)", "%2/%3/%1")) },
    { "with months by name", (CLEAN:gsub("2020%-03%-14", "14mar2020"):gsub("2021%-01%-02", '"Jan 2, 2021"')) },
  } do
    it("reads alike " .. variant[1], function()
      same(EXPECTED, read(variant[2]))
    end)
  end

  it("knows the usual spellings of missing", function()
    for _, word in ipairs { "NA", ".", "#N/A", "[Not Available]", "NaN", "n/a", "null", "-", "?", ".a" } do
      same(EXPECTED, read((CLEAN:gsub(",,", "," .. word .. ","))), word)
    end
    same({ { "gstm1", "text", "null", "present", "-", "" } }, read "gstm1\nnull\npresent\n-\nNA\n")
    same({ { "x", "number", 1, ".", ".", "." } }, read("x\n1\nn.d.\n-99\n-99.0\n", { missing = { "n.d.", -99 } }))
  end)

  it("reads gzip, pipes and other encodings", function()
    local path = support.write_file(tables.path "plain.csv", CLEAN)
    support.run(("gzip -kf %s && mkfifo %s.pipe"):format(path, path))
    same(EXPECTED, plateau.read(path .. ".gz"))
    local writer <close> = assert(io.popen(("cat %s.gz > %s.pipe"):format(path, path)))
    same(EXPECTED, plateau.read(path .. ".pipe"))
    assert.is_not_nil(writer)
    same({ { "né", "text", "é" } }, read("n\xE9\n\xE9\n", { encoding = "windows-1252" }))
    same(EXPECTED, read("\xFF\xFE" .. CLEAN:gsub(".", "%0\0"), { encoding = "UTF-16" }))
    refuses("a,b\n1,x\n2,\xE9\n", nil, "line 3", "encoding")
    same(EXPECTED, read("\xFF\xFE" .. CLEAN:gsub(",", "\t"):gsub(".", "%0\0")))
    same(EXPECTED, read("\xFE\xFF" .. CLEAN:gsub(".", "\0%0")))
    refuses("\xFF\xFEa\0b", nil, "UTF-16")
    refuses("a\n", { encoding = "no such" }, "unknown encoding")
  end)

  it("types a column from all its rows", function()
    local d = read("id,late,mixed\n" .. ("1,,1.50\n"):rep(54000) .. "2,text,n.d.\n")
    assert.same({ "text", "text" }, { d.columns.late.type, d.columns.mixed.type })
    assert.same({ "1.50", "n.d." }, d.columns.mixed.levels)
    tables.has_note(d, "'mixed' is text because line 54002 is 'n.d.'")
  end)

  it("keeps identifiers and genes as typed", function()
    local long = "12345678901234567890"
    same({ { "a", "text", "NANOG", "INF2" }, { "b", "text", "7", long } }, read("a,b\nNANOG,7\nINF2," .. long .. "\n"))
    same({ { "a", "text", "1E5", "NA" } }, read("a\n1E5\nNA\n", { text = "a" }))
    same({ { "a", "number", 1 }, { "height", "text", "5'10\"" } }, read "a,height\n1,5'10\"\n")
  end)

  it("does not split a single column at its spaces", function()
    same({ { "full name", "text", "Ann Lee", "Bo Li" } }, read "full name\nAnn Lee\nBo Li\n")
    same({ { "seen", "date", date.days(2020, 3, 4), date.days(2020, 3, 5) } }, read "seen\n4 Mar 2020\n5 Mar 2020\n")
  end)

  it("never takes the first patient for the header", function()
    refuses("id,age\nP1,50,1,0\nP2,60,0,1\nP3,70,1,1\n", nil, "line 2", "values, not names")
    refuses("a,b\n1,2\n3,4,5\n", nil, "line 3", "3 cells")
  end)

  it("makes names distinct and says so", function()
    local d = read "a,a,a_2,,1-Mar\n1,2,3,4,5\n"
    assert.same({ "a", "a_3", "a_2", "v4", "1-Mar" }, d:names())
    tables.has_note(d, "Repeated names became a_3")
    tables.has_note(d, "gene names into dates: 1-Mar")
  end)

  it("asks where a file is ambiguous", function()
    local dates = "id,seen\n1,03/04/2020\n2,05/06/2020\n"
    refuses(dates, nil, "line 2", "03/04/2020", "option 'dates'")
    assert.equal(date.days(2020, 4, 3), read(dates, { dates = "DMY" }):column("seen")[1])
    assert.equal(date.days(2020, 3, 4), read("seen,died\n03/04/2020,12/25/2020\n"):column("seen")[1])
    refuses("id;x\na;1,234\nb;7\n", nil, "line 2", "1,234", "option 'decimal'")
    refuses("id;x\na;1.234\nb;7\n", nil, "option 'decimal'")
    assert.same({ 1.234, 7 }, read("id;x\na;1,234\nb;7\n", { decimal = "," }):column "x")
    refuses("P1,2.5,1\nP2,3.5,0\n", nil, "line 1", "header = false")
    assert.same({ "P1", "P2" }, read("P1,2.5,1\nP2,3.5,0\n", { header = false }):column "v1")
    refuses("id,x\na,1\nb,2\nTotal,3\n", nil, "line 4", "rows = 2")
    assert.same({ 1, 2 }, read("id,x\na,1\nb,2\nTotal,3\n", { rows = 2 }):column "x")
  end)

  it("reads times of day, and two-digit years only when told their century", function()
    local noon = date.days(2020, 3, 14) + 0.5
    assert.same({ noon, noon }, read("t\n2020-03-14T13:00:00+01:00\n2020-03-14 12:00 PM\n"):column "t")
    local short = "id,born\n1,3/14/51\n2,12/25/19\n"
    tables.has_note(read(short), "option 'last_year'")
    assert.same({ date.days(1951, 3, 14), date.days(2019, 12, 25) }, read(short, { last_year = 2025 }):column "born")
  end)

  it("points out a row of units", function()
    local units = "id,age\n,years\na,50\nb,60\n"
    tables.has_note(read(units), "skip = 1")
    assert.same({ 50, 60 }, read(units, { skip = 1 }):column "age")
  end)

  it("transposes, leaving out what describes the genes", function()
    local expected = {
      { "id", "text", "01005", "S2", "S3" },
      { "TP53", "number", 1.5, ".", 3 },
      { "1", "text", "1.0", "x", "2" },
      { "TP53_2", "number", 4, 5, 6 },
    }
    local genes =
      "Hugo_Symbol,Entrez_Gene_Id,Note,01005,S2,S3\nTP53,7157,a,1.5,null,3\nNA,1,b,1.0,x,2\nTP53,2,c,4,5,6\n"
    local d = read(genes, { transpose = true })
    same(expected, d)
    tables.has_note(d, "Entrez_Gene_Id, Note")
    assert.same({ "id", "a", "b", "c" }, read(genes, { transpose = true, names = "Note" }):names())
    same({ { "id", "text", "A", "B" }, { "g", "number", 1, 2 } }, read('"A"\t"B"\n"g"\t1\t2\n', { transpose = true }))
    refuses("A,B,gene\n1.5,2.5,TP53\n", { transpose = true }, "option 'names'")
  end)

  it("names the place of damage", function()
    refuses(CLEAN:sub(1, -10), nil, "line 4", "cut short")
    refuses(CLEAN:gsub("01010,", ""), nil, "line 3", "3 cells where the header has 4")
    refuses(CLEAN:gsub("01010", "Rome, Italy"), nil, "line 3", "5 cells")
    refuses(CLEAN:gsub("P3", '"P3'), nil, "line 4", "never closes")
    refuses(CLEAN:gsub("P3", '"P"3'), nil, "line 4", "closing quote")
    refuses(CLEAN .. ("\0"):rep(20), nil, "line 5", "zero bytes")
    refuses("a,b,c\n1,2\n3,4\n", nil, "line 2", "2 cells")
    refuses("", nil, "holds no table")
    support.raises(function()
      plateau.read(tables.path "absent.csv")
    end, "absent.csv", "No such file")
  end)

  it("refuses a gzip file cut at any byte", function()
    local packed = support.run("gzip -c < " .. support.write_file(tables.path "whole", CLEAN))
    for size = 2, #packed - 1 do
      refuses(packed:sub(1, size), nil, "cut short")
    end
    refuses(packed:sub(1, -9) .. "\0\0\0\0" .. packed:sub(-4), nil, "damaged")
  end)

  it("reads every member of a gzip file, or refuses it", function()
    local first = support.run("gzip -c < " .. support.write_file(tables.path "first", "a,b\n1,2\n"))
    local second = support.run("gzip -c < " .. support.write_file(tables.path "second", "3,4\n"))
    assert.same({ 1, 3 }, read(first .. second .. ("\0"):rep(512)):column "a")
    refuses(first .. "\x1E" .. second:sub(2), nil, "damaged")
    refuses(first .. "\0\0" .. second:sub(3), nil, "damaged")
    refuses(first .. second:sub(1, 1), nil, "cut short")
  end)

  it("keeps as typed a column of dates with anything else in it", function()
    local rows = ("2020-03-14,2020-03-14,2020-03-14,1900-01-01\n"):rep(50)
    local d = read("a,b,c,d\n" .. rows .. "7,?,soon,2020-03-15\n" .. rows, { missing = "1900-01-01" })
    assert.same({ { "2020-03-14", "7" }, { "2020-03-14", "soon" } }, { d.columns.a.levels, d.columns.c.levels })
    same(
      { { "b", "date", date.days(2020, 3, 14), "." }, { "d", "date", ".", date.days(2020, 3, 15) } },
      d:keep("b d"):take { 1, 51 }
    )
    assert.equal("date", read("a,b,c,d\n" .. rows .. "7,?,soon,\n" .. rows).columns.b.type)
  end)

  it("refuses input beyond its limits", function()
    refuses("a,b\n1," .. ("x"):rep(1 << 20) .. "x\n", nil, "line 2", "longer than")
    refuses(support.run "(echo a,b; head -c 36000000 /dev/zero | tr '\\0' '\\n') | gzip", nil, "expands more than")
    refuses(("a,"):rep(5000001) .. "\n", { delimiter = "," }, "more than 5000000 columns")
  end)

  it("says what a file is when it is no table", function()
    refuses("\xD0\xCF\x11\xE0\xA1\xB1", nil, "save it as plain .xlsx")
    refuses("<!DOCTYPE html>\n<html>", nil, "web page")
    refuses(CLEAN, { sheet = 2 }, "'sheet' does not apply")
  end)

  it("doubts measurements that are mostly unknown, but not categories that are mostly 0", function()
    local lines = { "id,skin,graft" }
    for row = 1, 30 do
      lines[row + 1] = ("%d,%s,%s"):format(row, row <= 6 and row + 0.5 or "n.d.", ({ "Auto", "MUD", "sib" })[row] or 0)
    end
    local notes = read(table.concat(lines, "\n") .. "\n").notes
    assert.equal(1, #notes)
    assert.matches("'skin' is text because line 8 is 'n.d.'", notes[1], 1, true)
  end)

  it("takes no filler of a GCT file for a patient, and points out a sample without values", function()
    local d =
      read("#1.2\n2\t2\nName\tDescription\ts1\ts2\ts3\nA\tna\t1\t2\tNA\nB\tna\t3\t4\tNA\n", { transpose = true })
    assert.same({ "s1", "s2", "s3" }, d:column "id")
    assert.matches("have no values: s3.", table.concat(d.notes, " "), 1, true)
  end)
end)
