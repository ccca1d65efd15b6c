local core = require "plateau.core"
local plateau = require "plateau"
local support = require "tests.support"

local NA = 0 / 0

local function shows(result, ...)
  local printed = tostring(result):gsub(" +", " ")
  for _, part in ipairs { ... } do
    assert.matches(part, printed, 1, true)
  end
end

describe("Table 1", function()
  local few = plateau.frame(
    { "age", "eln", "wt1" },
    { { 20, 30, 40, 70, NA }, { "fav", "adv", "fav", "", "fav" }, { 0, 1, 0, 0, 1 } }
  )
  local trial = plateau.frame({ "x", "arm", "grade" }, {
    { 51, 62, 47, 70, 58, 66, 62, 49, 73, 80, 77, 62, 99 },
    { "a", "a", "a", "a", "a", "b", "b", "b", "b", "c", "c", "c", "" },
    { 1, 1, 1, 2, 3, 1, 2, 2, 2, 3, 3, 3, 4 },
  })

  it("describes each kind of variable, in all and by group", function()
    local found = few:table1("age eln wt1", { by = "wt1" })
    shows(found, "Total, N=5 wt1=0, N=3", "age, mean (SD) 40.0 (21.6) 43.3 (25.2) 30.0 (.)", "fav 3 (75.0%) 2 (100.0%)")
    assert.equal("2 (40.0%)", found:frame():column("Total, N=5")[7])
    shows(few:table1("age", { statistic = "median" }), "35.0 (25.0, 55.0)")
    shows(few:table1("age", { median = "age", where = "wt1 == 0" }), "40.0 (20.0, 70.0)")
  end)

  it("says which level it counts, and uses labels", function()
    shows(few:table1 "wt1", "wt1 = 1, no. (%) 2 (40.0%)")
    shows(few:table1("wt1", { where = "wt1 == 0" }), "wt1 = 1, no. (%) 0 (0.0%)")
    local labelled = few:label("wt1", "WT1"):label_values("wt1", { [0] = "Wild", "Mutated" }):label("age", "Age (y)")
    shows(labelled:table1 "wt1", "WT1, no. (%)\n Wild 3 (60.0%)\n Mutated 2 (40.0%)")
    shows(labelled:table1("age", { by = "wt1" }), "by WT1", "Wild, N=3 Mutated, N=2", "Age (y), mean")
  end)

  -- The p-values are those of R's oneway.test, t.test, kruskal.test, wilcox.test and fisher.test.
  it("tests the groups, without the rows that have none", function()
    local function p(variable, statistic, where)
      return trial:table1(variable, { by = "arm", tests = true, statistic = statistic, where = where }).variables[1].p
    end
    support.near(0.20356373651, p "x", 1e-9)
    support.near(0.15296572976, p("x", "median"), 1e-9)
    support.near(0.47673325409, p("x", "mean", "_n <= 9"), 1e-9)
    support.near(0.38928427310, p("x", "median", "_n <= 9"), 1e-9)
    support.near(0.03376623377, p "i.grade", 3 * math.sqrt(0.034 / 50000))
    support.near(0.04454637216, core.simulate_fisher(core.vector { 300, 310, 280, 250, 2, 9 }, 3, 50000), 0.003)
    support.near(0.20634920635, require("plateau.data.verbs.balance").fisher { { 3, 1 }, { 1, 4 } }, 1e-9)
    support.raises(function()
      trial:table1("x", { tests = true })
    end, "name them with by")
  end)

  it("gives standardized differences", function()
    local found =
      trial:generate("low", "grade == 1"):table1("x i.grade low", { by = "arm", where = "_n <= 9" }).variables
    support.near(4.9 / math.sqrt((329.2 / 4 + 305 / 3) / 2), found[1].smd, 1e-12)
    support.near(1.407651051, found[2].smd, 1e-9) -- by solving with the multinomial covariance, in R
    support.near(0.35 / math.sqrt((0.6 * 0.4 + 0.25 * 0.75) / 2), found[3].smd, 1e-12)
    support.near(15.4 / math.sqrt((329.2 / 4 + 93) / 2), trial:table1("x", { by = "arm" }).variables[1].smd, 1e-12)
  end)

  it("counts a patient with several rows once", function()
    local rows = plateau.frame(
      { "id", "start", "stop", "died", "dose" },
      { { 1, 1, 2 }, { 4, 0, 0 }, { 9, 4, 6 }, { 1, 0, 0 }, { 50, 10, 20 } }
    )
    local declared = rows:stset { time = "stop", event = "died", entry = "start", id = "id" }
    shows(declared:table1 "dose", "N=2", "15.0 (7.1)", "Each id counts once")
  end)
end)
