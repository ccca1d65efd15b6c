local documents = require "support.documents"
local libraries = require "support.libraries"
local list = require "plateau.base.list"
local plateau = require "plateau"
local program = require "support.program"
local support = require "support"
local tables = require "support.tables"
local text = require "plateau.base.text"

local export = require("plateau.report.export").run
local it_excel = libraries.needs("xlsxwriter", it, pending)
local cohort = require("plateau.commands.data.example").load "cohort"

local TEXTS = {
  "<b>a</b> &amp; <script>x</script>",
  "\\input{x} $a^2$ 100% #1 ~ {b}",
  "*a* _b_ `c` [d](e) | f",
  "<r><t>rich</t></r>",
  "a_x0041_b",
  "=1+1",
  "1.10",
  "007",
  "http://example.org/a :smile: @b",
  "a--b 'c' \"d\"",
  "Größe ≥ β",
}

describe("exported tables", function()
  local fit = plateau.fit(cohort, { incidence = "age i.stage", latency = "age" })
  local age = fit:estimates():keep_if 'part == "incidence" & term == "age"'

  it("name a combination and a hypothesis by their labels", function()
    local path =
      export({ fit:lincom "10*[incidence]age", fit:test "[incidence]age = [latency]age" }, tables.path "sums.html")
    local found, label = documents.read(path.path), cohort.columns.age.label
    assert.matches(("10*[%s], incidence"):format(label), support.read_file(path.path), 1, true)
    assert.is_table(documents.row(found.tables[2], ("[%s, incidence] - [%s, latency] = 0"):format(label, label)))
  end)

  for _, format in ipairs { "docx", "tex", "html", "md" } do
    it("give a model's ratios in a journal's form in ." .. format, function()
      local found = documents.read(export(fit, tables.path("fit." .. format), { title = "Table 2" }).path)
      local row = documents.row(found.tables[1], cohort.columns.age.label)
      local shown = list.map({ row[2]:match "^(%S+) %((%S+) to (%S+)%)$" }, function(figure)
        return tonumber(figure)
      end)
      support.near({ age:column("ratio")[1], age:column("ratio_lower")[1], age:column("ratio_upper")[1] }, shown, 5e-4)
      assert.equal(age:column("p")[1] < 0.001 and "<0.001" or ("%.3f"):format(age:column("p")[1]), row[3])
      assert.equal("1 (reference)", documents.row(found.tables[1], fit.terms.incidence[2].levels[1])[2])
      assert.matches("500 patients, 260 events", table.concat(found.paragraphs, " "))
    end)

    it("keep users' text as text in ." .. format, function()
      local d, note = plateau.frame({ "a|b_c" }, { TEXTS }), "1. " .. table.concat(TEXTS, " ")
      local found = documents.read(export(d, tables.path("text." .. format), { note = note }).path)
      local rows = found.tables[1]
      assert.same(TEXTS, list.pluck(table.move(rows, #rows - #TEXTS + 1, #rows, 1, {}), 1))
      assert.truthy(documents.row(rows, "a|b_c"))
      assert.truthy(list.positions(found.paragraphs)[note])
    end)
  end

  it("set models side by side, and pass no spline's coefficient off as a ratio", function()
    local folder = support.folder()
    local lines =
      "sysuse cohort\ncurefit age\nest sto a\ncurefit rcs(age, 3)\nest tab a ., eform\nexport results t.html\n"
    program.lines(lines, folder)
    local alone = plateau.fit(cohort, { incidence = "age", latency = "age" }):estimates()
    local row = documents.row(documents.read(folder .. "/t.html").tables[1], cohort.columns.age.label)
    assert.matches(("^%.3f %%(%%S+ to %%S+%%)$"):format(alone:column("ratio")[1]), row[2])
    assert.matches("^β = ", row[3])
  end)

  it("have columns for every part of a model", function()
    local shaped = plateau.fit(cohort, { incidence = "age", latency = "age", shape = "age" })
    local header = documents.read(export(shaped, tables.path "shape.html").path).tables[1][2]
    assert.same(
      { "Odds ratio (95% CI)", "Time ratio (95% CI)", "Shape ratio (95% CI)" },
      { header[2], header[4], header[6] }
    )
  end)

  it("replace bytes that no document can hold", function()
    local path = export(fit, tables.path "bytes.docx", { title = "a\xFFb\0c\u{FFFF}" }).path
    assert.truthy(list.positions(documents.read(path).paragraphs)["a\u{FFFD}b c\u{FFFD}"])
  end)

  it("keep a result's warnings", function()
    local marked = cohort:generate("marker", "relapse == 1 & age > 70")
    local warned = plateau.fit(marked, { incidence = "marker" })
    local found = documents.read(export(warned, tables.path "warned.docx").path)
    assert.matches(warned.warnings[1], table.concat(found.paragraphs, " "), 1, true)
    assert.not_matches("%d", documents.row(found.tables[1], "marker")[2])
  end)

  it("join Stata's columns of an estimate and its limits", function()
    local km = plateau.km(cohort, { times = 2 })
    local printed = { tostring(km):match "\nAll +2 +%d+ +(%S+) +(%S+) +(%S+)\n" }
    local rows = documents.read(export(km, tables.path "km.md").path).tables[2]
    assert.equal(("%s (%s to %s)"):format(table.unpack(printed)), rows[2][4])
  end)

  it("leave the prompt's own form as it was, even after a failure", function()
    local before = tostring(fit)
    assert.is_false(pcall(text.for_journal, error, "failed"))
    assert.equal(before, tostring(fit))
  end)

  it_excel("are numbers in Excel only where they are figures", function()
    local d = plateau.frame({ "text", "n" }, { TEXTS, list.range(#TEXTS) })
    local path = export(d, tables.path "text.xlsx").path
    tables.same(d, plateau.read(path, { sheet = "Table 1" }))
    tables.same(d, plateau.read(path, { sheet = "Table 1 in full" }))
    local sheet = support.run("unzip -p " .. support.quote(path) .. " xl/worksheets/sheet1.xml")
    assert.equal(#TEXTS, select(2, sheet:gsub("<v>", "")))
    assert.not_matches("<f>", sheet)
  end)

  it_excel("have every digit on a second sheet", function()
    local full = plateau.read(export(fit, tables.path "fit.xlsx").path, { sheet = "Table 1 in full" })
    support.near(fit:estimates():column "se", full:column "se", 1e-15)
  end)
end)

describe("export results", function()
  it("gathers every kind of result in one document", function()
    local folder, lines = support.folder(), { "sysuse cohort" }
    local commands = {
      "summarize age",
      "tabulate stage arm, chi2",
      "table1 age i.stage, by(arm)",
      "sts list, by(arm)",
      "curefit age\nestimates store a",
      "curefit age i.arm\nestimates table a ., eform p",
      "lrtest a",
      "score",
      "stcox age",
      "curefit, candidates(gene*) nocure",
    }
    for k, command in ipairs(commands) do
      lines[#lines + 1] = ('%s\nexport results all.docx, append title("Result %d")'):format(command, k)
    end
    program.lines(table.concat(lines, "\n") .. "\n", folder)
    local found = documents.read(folder .. "/all.docx")
    assert.is_true(#found.tables >= #commands)
    for k in ipairs(commands) do
      assert.truthy(list.positions(found.paragraphs)["Result " .. k], k)
    end
  end)

  it("writes what was shown last, whole", function()
    local function exported(command)
      local folder = support.folder()
      program.lines(("sysuse cohort\ncurefit age\n%s\nexport results t.html\n"):format(command), folder)
      return documents.read(folder .. "/t.html").tables
    end
    assert.is_table(documents.row(exported("tabstat age, by(arm)")[1], "treated"))
    assert.is_table(documents.row(exported("vce")[1], "latency:age"))
    assert.is_table(documents.row(exported("estat ic")[1], "500"))
    assert.equal(2, #exported "tab1 arm stage")
    assert.equal(3, #exported "bysort stage: summarize age")
  end)

  it("appends only to what it wrote", function()
    local path = export(cohort:summarize "age", tables.path "mine.md").path
    local edited = support.read_file(path) .. "My own words.\n"
    support.write_file(path, edited)
    support.raises(function()
      export(cohort:summarize "age", path, { append = true })
    end, "append would lose")
    support.raises(function()
      export(cohort:summarize "age", path)
    end, "already exists")
    assert.equal(edited, support.read_file(path))
  end)
end)

describe("data written to Excel", function()
  it_excel("read back the same", function()
    local d = tables.read "id,seen,x\n007,2020-02-29,0.1\n=A1,,\n1.10,1999-12-31 23:30:00,-1e-300\n"
    tables.same(d, plateau.read(plateau.write(d, tables.path "data.xlsx", { sheet = "A&B" }).path, { sheet = "A&B" }))
  end)

  it_excel("are refused if Excel cannot hold them", function()
    support.raises(function()
      plateau.write(tables.read "born\n1899-05-01\n", tables.path "old.xlsx")
    end, "March 1900", "born")
    assert.is_nil(io.open(tables.path "old.xlsx"))
  end)
end)
