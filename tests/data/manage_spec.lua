local plateau = require "plateau"
local support = require "tests.support"

local NA = 0 / 0

local d = plateau
  .frame(
    { "id", "t", "e", "sex", "wbc" },
    { { "01", "02", "03", "04" }, { 3, 1, NA, 1 }, { 1, 0, 1, 1 }, { "M", "F", "M", "" }, { "5", "<1", "n.d.", "7" } }
  )
  :stset { time = "t", event = "e" }

local function refuses(message, from, method, ...)
  local arguments = table.pack(...)
  support.raises(function()
    from[method](from, table.unpack(arguments, 1, arguments.n))
  end, message)
end

describe("changing a frame", function()
  it("keeps, drops and renames variables, and the outcome follows", function()
    assert.same({ "t", "e", "id" }, d:keep("t-e id"):names())
    assert.is_nil(d:drop("e").outcome)
    assert.same({ time = "e", event = "t", scale = 1 }, d:rename({ t = "e", e = "t" }).outcome)
    refuses("two variables would be named 'sex'", d, "rename", "id", "sex")
    assert.same({ "id", "t", "e", "sex", "wbc" }, d:names())
  end)

  it("sorts stably, with missing values last", function()
    assert.same({ "02", "04", "01", "03" }, d:sort("t"):column "id")
    assert.same({ "01", "02", "04", "03" }, d:sort("t", { descending = true }):column "id")
    assert.same({ "02", "01", "03", "04" }, d:sort("sex t", { descending = "t" }):column "id")
  end)

  it("generates and replaces in chosen rows", function()
    support.near({ 6, NA, NA, 2 }, d:generate("y", "2 * t", { where = "e" }):column "y", 0)
    support.near({ 1, 2, 3, 4 }, d:generate("a`b", { 1, 2, 3, 4 }):column "a`b", 0)
    assert.same({ 3, 1, -0.5, 1 }, d:replace("t", -0.5, { where = "mi(t)" }):column "t")
    local changed = d:replace("sex", ".", { where = "t > 2" })
    assert.same({ "", "F", "M", "" }, changed:column "sex")
    assert.equal("1 value changed, 1 to missing.", changed.notes[1])
    assert.matches("1 row skipped because a missing value", changed.notes[2])
    refuses("exists already", d, "generate", "t", "1")
    refuses("of type text", d, "replace", "sex", "1", { where = "e" })
  end)

  it("turns text into numbers, and loses none unasked", function()
    refuses("row 2 of 'wbc' is '<1'", d, "destring", "wbc")
    support.near({ 5, 1, NA, 7 }, d:destring("wbc", { ignore = "<", missing = "n.d." }):column "wbc", 0)
    local forced = d:destring("wbc", { force = true })
    assert.same({ "wbc: 2 cells made missing.", "wbc held <1, n.d.." }, { forced.notes[1], forced.quotes[1] })
  end)

  it("encodes levels in a chosen order, and drops labels that a formula would falsify", function()
    local coded = d:encode("sex", { levels = { "M", "F" } })
    support.near({ 1, 2, 1, NA }, coded:column "sex", 0)
    assert.same({ "M", "F", "M", "F" }, coded:replace("sex", "'F'", { where = "_n == 4" }):decode("sex"):column "sex")
    assert.is_nil(coded:replace("sex", "sex - 1"):find("sex").value_labels)
    refuses("row 2 of 'sex' is 'F'", d, "encode", "sex", { levels = "M" })
  end)
end)

describe("append", function()
  it("matches variables by name and levels by text", function()
    local both = d:append(plateau.frame({ "age", "sex" }, { { 50, 60 }, { "X", "M" } }), { generate = "new" })
    assert.same({ "M", "F", "M", "", "X", "M" }, both:column "sex")
    support.near({ NA, NA, NA, NA, 50, 60 }, both:column "age", 0)
    assert.same({ 0, 0, 0, 0, 1, 1 }, both:column "new")
  end)

  it("refuses clashing types, labels and outcomes", function()
    refuses("'sex' is of type text here and number", d, "append", d:encode "sex")
    refuses(
      "label the codes of 'sex' differently",
      d:encode "sex",
      "append",
      d:encode("sex", { levels = { "M", "F" } })
    )
    refuses("different outcomes", d, "append", d:stset { time = "t", event = "e", scale = 12 })
  end)
end)

describe("merge", function()
  local genes = plateau.frame({ "sample", "g" }, { { "04", "2", "01", "" }, { 40, 20, 10, 0 } })

  it("marks the rows that an update fills or finds at odds", function()
    local ours = plateau.frame({ "k", "x", "y" }, { { 1, 2, 3, 4, 5 }, { 1, NA, 3, NA, 5 }, { 1, 2, NA, 4, 5 } })
    local theirs = plateau.frame({ "k", "x", "y" }, { { 1, 2, 3, 4, 6 }, { NA, 2, 30, NA, 6 }, { 1, 2, 3, 4, 6 } })
    for _, shared in ipairs { "update", "replace" } do
      local merged = ours:merge(theirs, { on = "k", keep = "all", shared = shared, generate = "m" })
      assert.same({ 3, 4, 5, 3, 1, 2 }, merged:column "m")
    end
    assert.matches("2 rows", ours:merge(theirs, { on = "k", relation = "1:1", shared = "update" }).differs)
  end)

  it("says when a number meets a text", function()
    local numbered = plateau.frame({ "sample" }, { { 1, 2 } })
    assert.matches("matched as text", numbered:merge(genes, { on = "sample" }).differs)
  end)

  it("joins on a key as typed, and reports the rest", function()
    local merged = d:merge(genes, { on = "id", other_on = "sample" })
    assert.same({ { "01", "04" }, { 10, 40 } }, { merged:column "id", merged:column "g" })
    assert.same({ { "02", "03" }, { "2", "(no key in row 4)" } }, { merged.unmatched.left, merged.unmatched.right })
    assert.equal("2 rows only in the first data, dropped: rows 2, 3.", merged.notes[2])
    assert.matches("Keys only in the first data: 02, 03.", tostring(merged), 1, true)
    assert.same(d.outcome, merged.outcome)
  end)

  it("keeps unmatched rows on request", function()
    local all = d:merge(genes, { on = "id", other_on = "sample", keep = "all" })
    assert.same({ "01", "02", "03", "04", "2", "" }, all:column "id")
    support.near({ 10, NA, NA, 40, 20, 0 }, all:column "g", 0)
    support.near({ 1, 0, 1, 1, NA, NA }, all:column "e", 0)
    assert.equal(4, d:merge(genes, { on = "id", other_on = "sample", keep = "left" }):nrow())
  end)

  it("looks values up, but refuses many-to-many keys and keys that never match", function()
    local names = plateau.frame({ "e", "word" }, { { "0", "1" }, { "no", "yes" } })
    local looked_up = d:merge(names, { on = "e" })
    assert.same({ "yes", "no", "yes", "yes" }, looked_up:column "word")
    assert.same(d:column "e", looked_up:column "e")
    refuses("the key M is in 2 rows here and 2 in the other", d, "merge", d, { on = "sex" })
    refuses("these data have 01, 02", d, "merge", plateau.frame({ "id" }, { { 1, 2 } }), { on = "id" })
  end)

  it("never picks silently between two variables of one name", function()
    local other = d:replace("t", "9", { where = "_n == 2" })
    assert.same(d:names(), d:merge(d, { on = "id e" }):names())
    refuses("both sets of data have 't', and they differ in row 2", d, "merge", other, { on = "id" })
    assert.equal(9, d:merge(other, { on = "id", suffix = "_b" }):column("t_b")[2])
  end)

  it("refuses to make a frame from anything but names and columns", function()
    local mistakes = { { { a = { 1, 2 } } }, { { "a" } }, { { "a" }, { { 1 }, { 2 } } }, { { 1 }, { { 1 } } } }
    for _, arguments in ipairs(mistakes) do
      support.raises(function()
        plateau.frame(table.unpack(arguments))
      end, "frame: ")
    end
  end)
end)
