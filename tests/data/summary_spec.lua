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

  it("makes a table of patient characteristics", function()
    local found = d:table1("age eln wt1", { by = "wt1" })
    shows(found, "Total, N=5 wt1=0, N=3", "age, mean (SD) 40.0 (21.6) 43.3 (25.2) 30.0 (.)", "fav 3 (75.0%) 2 (100.0%)")
    assert.equal("2 (40.0%)", found:frame():column("Total, N=5")[7])
    shows(d:table1("age", { statistic = "median" }), "35.0 (25.0, 55.0)")
  end)
end)
