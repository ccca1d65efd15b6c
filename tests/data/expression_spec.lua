local core = require "plateau.core"
local date = require "plateau.data.date"
local plateau = require "plateau"
local support = require "tests.support"

local NA = 0 / 0

local d = plateau.frame({ "x", "t(4;11)", "date.cr", "sex", "arm" }, {
  { 1, 5, NA },
  { 0, 1, 1 },
  { type = "date", values = core.vector { 0, 18321, NA } },
  { "F", "M", "" },
  { type = "number", values = core.vector { 1, 2, 2 }, value_labels = { "Obs", "Lev" } },
})

local function check(cases)
  for source, expected in pairs(cases) do
    local found = d:generate("y", source):column "y"
    support.near(expected, type(expected) == "table" and found or found[1], 0, source)
  end
end

describe("expressions", function()
  it("follow Stata's order of operators", function()
    check {
      ["1 + 2 * 3 - 8 / 4 / 2"] = 6,
      ["-2^2"] = -4,
      ["2^3^2"] = 64,
      ["2^-1 * 4"] = 2,
      ["2 - -1 - 1"] = 2,
      ["!0 + 1"] = 2,
      ["1 | 0 & 0"] = 1,
      ["1e2 + .5 ~= 100.5"] = 0,
      ["_n / _N * 3 + `t(4;11)`"] = { 1, 3, 4 },
    }
  end)

  it("have Student's law far into its tails, and at any degrees of freedom", function()
    local function value(source)
      return d:generate("y", source):column("y")[1]
    end
    support.near(1 / math.pi, 1e7 * value "ttail(1, 1e7)", 1e-12)
    support.near(1.959963984540054, value "invttail(1e10, 0.025)", 1e-9)
    for _, df in ipairs { 0.5, 1, 10 } do
      for _, p in ipairs { 0.1, 1e-20 } do
        support.near(1, value(("ttail(%g, invttail(%g, %g))"):format(df, df, p)) / p, 1e-12)
      end
    end
  end)

  it("never find a comparison with a missing value true", function()
    check {
      ["x > 2"] = { 0, 1, NA },
      ["x != 1"] = { 0, 1, NA },
      ["!(x > 2)"] = { 1, 0, NA },
      ["sex != 'F'"] = { 0, 1, NA },
      ["x > 2 | `t(4;11)`"] = { 0, 1, 1 },
      ["x > 2 | 0"] = { 0, 1, NA },
      ["x > 2 & 0"] = { 0, 0, 0 },
      ["x > 2 & 1"] = { 0, 1, NA },
      ["!inlist(x, 1, 2)"] = { 0, 1, NA },
      ["inrange(x, 1, 4)"] = { 1, 0, NA },
      ["missing(sex, 1)"] = { 0, 0, 1 },
      ["cond(x > 2, 1, .)"] = { NA, 1, NA },
      ["cond(x > 2, 'high', 'low')"] = { "low", "high", "" },
      ["x ^ 0"] = { 1, 1, NA },
    }
    assert.same({ 5 }, d:keep_if("x > 2"):column "x")
    assert.equal(2, d:drop_if("x > 2"):nrow())
    assert.matches("1 row kept because a missing value", d:drop_if("x > 2").notes[2])
  end)

  it("have the usual functions, and make the impossible missing", function()
    check {
      ["log2(8) + log10(100) + ln(exp(0)) + sqrt(4) + abs(-1)"] = 8,
      ["round(0.26, .1)"] = 0.3,
      ["round(2.5) + round(12, 5) + int(-1.5) + mod(-1, 3)"] = 14,
      ["ln(x - 1) * 0"] = { NA, 0, NA },
      ["1 / 0"] = NA,
      ["max(x, 3)"] = { 3, 5, 3 },
      ["x > median(x)"] = { 0, 1, NA },
      ["substr('TCGA-AB-2988-03', 1, 12)"] = "TCGA-AB-2988",
      ["substr('abc', -2, .) + upper(trim(' d '))"] = "bcD",
      ["subinstr('a.b.c', '.', '%', .)"] = "a%b%c",
      ["real(word('grade 3 tumour', 2)) + strpos('a(b', '(') + strmatch('B2', 'B?')"] = 6,
      ["string(x / 2)"] = { "0.5", "2.5", "" },
      ["arm == 'Lev'"] = { 0, 1, 1 },
    }
  end)

  it("work with dates", function()
    check {
      ["date.cr - td(01jan1970)"] = { 0, 18321, NA },
      ["date.cr >= '2020-02-29'"] = { 0, 1, NA },
      ["date('3/1/2020', 'MDY') - date.cr"] = { 18322, 1, NA },
      ["date('20200301', 'YMD') == mdy(3, 1, 2020)"] = 1,
      ["year(date.cr + 1) + month(date.cr + 1)"] = { 1971, 2023, NA },
      ["mdy(2, 29, 2100)"] = NA,
    }
    for days = -40000, 60000, 37 do
      assert.equal(os.date("!%Y-%m-%d", days * 86400), date.format(days))
      assert.equal(days, date.parse(date.format(days), "YMD"))
    end
  end)

  it("say what is wrong", function()
    for source, message in pairs {
      ["x = 1"] = "compare with ==",
      ["arm == Obs"] = "a value of arm, so put it in quotes",
      ["x == .a"] = "write . or missing(x)",
      ["x > ."] = "write missing(x)",
      ["1 < x < 3"] = "do not chain",
      ["(x + 1"] = "at its end: a closing parenthesis",
      ["1007_s_at"] = "backticks",
      ["sex + 1"] = "+ cannot be applied to text (sex), a number",
      ["date.cr > 100"] = "a date (date.cr), a number",
      ["sqrt()"] = "it takes a number",
      ["sqr(x)"] = "did you mean 'sqrt'",
      ["os.exit(1)"] = "no function 'os.exit'",
      ["arm == 'lev'"] = "the labels are Obs, Lev",
      ["date('3/1/20', 'MDY')"] = "four-digit year",
      [("("):rep(5000) .. "1"] = "nested more than 100",
      [("-"):rep(5000) .. "1"] = "nested more than 100",
      [("subinstr("):rep(20) .. "'a'" .. (",'a','aaaa')"):rep(20)] = "texts of 32767 bytes",
    } do
      support.raises(function()
        d:generate("y", source)
      end, message)
    end
    check { ["0" .. ("+1"):rep(5000)] = 5000 }
  end)
end)

describe("text that is nearly numbers or dates", function()
  local spoiled = plateau.frame(
    { "seen", "wbc", "stage" },
    { { "3/1/1997", "5/1/2001", "unknown" }, { "9", "10", "n.d." }, { "I", "II", "III" } }
  )

  it("is never ordered as text", function()
    for _, condition in ipairs { 'seen > "1/1/2000"', 'wbc <= "10"', "seen < wbc" } do
      support.raises(function()
        spoiled:keep_if(condition)
      end, "as text")
    end
    assert.equal(2, spoiled:keep_if('stage >= "II"'):nrow())
  end)

  it("is pointed out by describe", function()
    assert.matches("dates, but 'unknown' in row 3", tostring(spoiled:describe "seen"), 1, true)
  end)
end)
