local plateau = require "plateau"
local support = require "tests.support"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"

local NA = 0 / 0

describe("terms", function()
  local d = plateau.frame(
    { "rx", "grade", "wbc", "ratio" },
    { { "Obs", "Lev", "", "New" }, { 10, 2, 2, NA }, { "1", "2.5", "3", "<0.1" }, { 1, 2, math.huge, 3 } }
  )
  local function learn(source, rows)
    return terms.learn(d, varlist.expand(d, source), rows)
  end

  it("give a factor one column for each level but the first", function()
    local learned = learn("rx i.grade", { 1, 2, 3 })
    assert.same({ name = "rx=Obs", variable = "rx", level = "Obs", levels = { "Lev", "Obs" } }, learned[1])
    assert.equal("grade=10", learned[2].name)
    support.near({ { 1, 0, NA }, { 1, 0, 0 } }, terms.columns(d, learned, { 1, 2, 3 }), 0)
    assert.equal("rx=Lev", learn("ib(Obs).rx", { 1, 2 })[1].name)
  end)

  it("name an unseen level, stray text and an infinite value", function()
    for source, message in pairs {
      ["i.rx"] = "row 4 of 'rx' is 'New'",
      wbc = "row 4 of 'wbc' is '<0.1'",
      ratio = "row 3 of 'ratio' is infinite",
      ["ib(None).rx"] = "no level 'None'",
    } do
      support.raises(function()
        terms.columns(d, learn(source, { 1, 2 }))
      end, message)
    end
    support.near({ { 2.5, 1 } }, terms.columns(d, learn "wbc", { 2, 1 }), 0)
  end)

  it("find the complete rows", function()
    assert.same({ 1, 2 }, terms.complete_rows(d, { "rx", "grade" }))
  end)
end)
