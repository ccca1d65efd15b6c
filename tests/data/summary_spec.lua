local plateau = require "plateau"
local support = require "tests.support"

local NA = 0 / 0

local d = plateau.frame(
  { "age", "eln", "wt1", "wbc" },
  { { 20, 30, 40, 70, NA }, { "fav", "adv", "fav", "", "fav" }, { 0, 1, 0, 0, 1 }, { "1", "2", "x", "4", "5" } }
)

local function shows(result, ...)
  local printed = tostring(result):gsub(" +", " ")
  for _, part in ipairs { ... } do
    assert.matches(part, printed, 1, true)
  end
end

describe("looking at data", function()
  it("describes types, gaps and stray text", function()
    shows(d:describe(), "5 rows, 4 variables", "eln text 1 2: adv, fav", "numbers, but 'x' in row 3")
  end)

  it("lists chosen rows under their own numbers", function()
    shows(d:list("age eln", { where = "age > 25", to = 4 }), "2 30 adv\n3 40 fav\n4 70 .")
  end)

  it("summarizes with Stata's quartiles", function()
    local found = d:summarize("age", { detail = true }).table
    for field, value in pairs { n = 4, mean = 40, sd = math.sqrt(1400 / 3), p25 = 25, p50 = 35, p75 = 55, max = 70 } do
      support.near({ value }, found:column(field), 1e-12, field)
    end
    shows(d:summarize(nil, { where = "age > 99", detail = true }), "age 0 0 . .", "(text)")
  end)

  it("tabulates one and two ways", function()
    shows(d:tabulate "eln", "fav 3 75.0 100.0", "1 row with a missing value left out")
    assert.same({ { 0, 1 }, { 2, 1 }, { 1, 0 } }, d:tabulate("eln wt1", { missing = true }).counts)
    local table = d:tabulate("eln wt1", { percent = "row", chi2 = true })
    support.near({ chi2 = 4 / 3, df = 1, p = 0.2482131, least_expected = 0.5 }, table.test, 1e-7)
    shows(table, "fav 2 (66.7%) 1 (33.3%) 3 (100.0%)")
  end)

  it("calls variables by their labels", function()
    local labelled = d:label("age", "Age (years)"):label("eln", "Risk")
    shows(labelled:summarize "age", "age 4 1 40 21.602 20 70 Age (years)")
    shows(labelled:tabulate "eln wt1", "Risk \\ wt1")
    assert.same({ "age" }, labelled:summarize("age").table:column "variable")
  end)
end)

describe("captions", function()
  local captions = require "plateau.data.captions"

  it("name levels and products, and leave the rest alone", function()
    local labels = { age = "Age (years)", rx = "Arm", ["a=b#c"] = "Odd" }
    for name, expected in pairs {
      age = "Age (years)",
      ["rx=Lev=5"] = "Arm: Lev=5",
      ["rx=Lev#sex=1"] = "Arm: Lev x sex=1",
      ["a=b#c"] = "Odd",
      age_s2 = "Age (years), spline 2",
      ["gene#2"] = "gene#2",
    } do
      assert.equal(expected, captions.term(labels, name))
    end
    assert.equal("age", captions.term(nil, "age"))
  end)

  it("tell apart variables that share a label", function()
    local twins = d:label("age", "Baseline"):label("wt1", "Baseline"):label("eln", "Risk")
    local expected = { age = "Baseline (age)", wt1 = "Baseline (wt1)", eln = "Risk" }
    assert.same(expected, captions.of(twins, { "age", "wt1", "eln", "wbc", "eln", "age" }))
  end)

  it("use the label of time only while it is true", function()
    local timed = d:label("age", "Days to relapse")
    local function title(more)
      more.time, more.event = "age", "wt1"
      return captions.time(timed:stset(more))
    end
    assert.equal("Days to relapse", title {})
    assert.equal("Days to relapse", title { unit = "days" })
    assert.equal("age / 7", title { scale = 7 })
    assert.equal("Time (weeks)", title { scale = 7, unit = "weeks" })
  end)
end)
