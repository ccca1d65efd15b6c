local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "tests.support"
local varlist = require "plateau.data.varlist"

local function frame_of(names)
  return plateau.frame(
    names,
    list.map(names, function()
      return { 1, 0 }
    end)
  )
end

local function names(d, source, settings)
  return list.map(varlist.expand(d, source, settings), function(variable)
    return variable.name
  end)
end

describe("variable lists", function()
  local d = frame_of { "g1", "g2", "g10", "HLA-A", "HLA-B", "t(4;11)", "white cells", "i.x", "a*", "ab", "é1" }

  it("expand wildcards and ranges, each variable once", function()
    assert.same({ "g1", "g2", "g10" }, names(d, "g? g*"))
    assert.same({ "g2", "g10", "HLA-A" }, names(d, "g2-HLA-A"))
    assert.same({ "HLA-A", "HLA-B" }, names(d, "HLA-A-HLA-B"))
    assert.same({ "t(4;11)" }, names(d, "*(*1)"))
    assert.same({ "g1", "é1" }, names(d, "?1"))
  end)

  it("take any name literally", function()
    assert.same({ "t(4;11)", "white cells", "i.x", "a*" }, names(d, 't(4;11) "white cells" i.x a*'))
    assert.same({ "white cells" }, names(d, "white cells"))
    support.raises(function()
      names(d, { "g*" })
    end, "no variable 'g*'")
  end)

  it("read factors and their base", function()
    assert.same({
      { name = "g1", factor = true, wildcard = false },
      { name = "white cells", factor = true, base = "No (x) y", wildcard = false },
      { name = "g2", factor = true, base = "2", wildcard = false },
    }, varlist.expand(d, 'i.g1 ib(No (x) y)."white cells" ib2.g2'))
  end)

  it("say what is wrong", function()
    for source, message in pairs {
      ["hla-a"] = "did you mean 'HLA-A'",
      ["g1, g2"] = "separate variables with spaces",
      ["c.g1#i.g2"] = "only forced-in terms",
      ["z*"] = "matches no variable",
      ["hla*"] = "case matters, as in HLA-A",
      ["-g1"] = "sort has the option descending",
      ["g10-g1"] = "write the range as g1-g10",
      ['"white'] = "quote is not closed",
      [("?"):rep(300)] = "too long",
    } do
      support.raises(function()
        names(d, source)
      end, message)
    end
  end)

  it("match many stars without backtracking", function()
    support.raises(function()
      names(frame_of { ("a"):rep(200) }, ("*a"):rep(50) .. "b")
    end, "matches no variable")
  end)

  it("keep the outcome, text and dates out of wildcards", function()
    local day = { type = "date", values = require("plateau.core").vector { 1, 2, 3 } }
    local cohort = plateau
      .frame(
        { "id", "t", "dead", "died_on", "g", "spoiled" },
        { { "01005", "01006", "LAL4" }, { 1, 2, 3 }, { 0, 1, 1 }, day, { 1, 2, 3 }, { "1.5", "2", "failed" } }
      )
      :stset { time = "t", event = "dead" }
    assert.same({ "g", "spoiled" }, names(cohort, "*", { numeric_only = true }))
    assert.same({ "id", "died_on", "g" }, names(cohort, "id-g"))
    support.raises(function()
      names(cohort, "g t")
    end, "'t' is part of the outcome")
  end)

  it("takes a quoted base level with unbalanced parentheses, and spells it back", function()
    local cut = plateau.frame({ "band" }, { { "(0,60]", "(60,99]" } })
    local variable = varlist.expand(cut, 'ib("(60,99]").band')[1]
    assert.equal("(60,99]", variable.base)
    assert.same({ variable }, varlist.expand(cut, { varlist.spell(variable) }))
  end)
end)
