local commands = require "plateau.commands"
local support = require "support"
local translate = require "plateau.shell.translate"
local words = require "plateau.commands.words"

describe("a Stata-style line", function()
  for _, case in ipairs {
    { "describe", "describe()" },
    { "  summarize age nodes  // two of them", 'summarize "age nodes"' },
    { "su age if sex == 1 in 1/10", 'summarize("age", { range = "1/10", where = "sex == 1" })' },
    { "use colon.csv", 'use "colon.csv"' },
    { 'use "my data, v2 // final.csv", clear', 'use("my data, v2 // final.csv", { clear = true })' },
    { "use data/in/if.csv", 'use "data/in/if.csv"' },
    { "use using colon.csv", 'use "colon.csv"' },
    { "generate old = age > 60", 'generate "old = age > 60"' },
    { "gen m = max(a, b) if c == 'x, if y'", [[generate("m = max(a, b)", { where = "c == 'x, if y'" })]] },
    { "keep if(age > 60)", 'keep { where = "(age > 60)" }' },
    { "summarize 5'UTR t(4;11) HLA-A", [[summarize "5'UTR t(4;11) HLA-A"]] },
    { "stset time, failure(status) scale(365.25)", 'stset("time", { event = "status", scale = 365.25 })' },
    { "stset t, f(status==2)", 'stset("t", { event = "status", event_values = { 2 } })' },
    { "stset t, failure(status == 1 2)", 'stset("t", { event = "status", event_values = { 1, 2 } })' },
    { "stset t, failure(status == 1/3)", 'stset("t", { event = "status", event_values = { 1, 2, 3 } })' },
    { 'stset t, failure(v == "died, cancer")', 'stset("t", { event = "v", event_values = { "died, cancer" } })' },
    { "sts graph, by(rx)", 'sts.graph { by = "rx" }' },
    { "est sto m1", 'estimates.store "m1"' },
    { "curefit, inc(i.rx node4) lat(ib(Obs).rx)", 'curefit { incidence = "i.rx node4", latency = "ib(Obs).rx" }' },
    { "curefit, nocure maxsteps(50)", "curefit { cure = false, max_steps = 50 }" },
    { "curefit, candidates(t(4;11))", 'curefit { candidates = "t(4;11)" }' },
    {
      "curefit, candidates(incidence(A* B) latency(C))",
      'curefit { candidates = { incidence = "A* B", latency = "C" } }',
    },
    { "curefit, lambda(incidence(.1) latency(.2))", "curefit { lambda = { incidence = 0.1, latency = 0.2 } }" },
    { "cureselect ENSG*, fdr(0.2)", 'cureselect("ENSG*", { fdr = 0.2 })' },
    { "predict, times(0(0.1)0.3 5)", "predict { times = { 0, 0.1, 0.2, 0.3, 5 } }" },
    { "merge 1:1 id using b.csv", 'merge("1:1 id", { using = "b.csv" })' },
    { "quietly: curetest", "curetest { quietly = true }" },
    { "cap qui drop x", 'drop("x", { capture = true, quietly = true })' },
    { 'di ln(exp(1)) .. "exp(" .. m.exp(2)', 'display(math.log(math.exp(1)) .. "exp(" .. m.exp(2))' },
    { 'summarize a\\"); os.exit() --(" b', [[summarize "a\\\"); os.exit() --(\" b"]] },
  } do
    it(case[1], function()
      assert.equal(case[2], (translate.line(case[1])))
    end)
  end

  for _, case in ipairs {
    { "curefit, incidnce(age)", "did you mean 'incidence'?" },
    { "curefit, m(cox)", "could be", "model" },
    { "curefit, incidence(age", "the ( in '(age' is never closed" },
    { 'use "a.csv', 'the " in' },
    { "curefit, incidence", "write the option as incidence(...)" },
    { "curefit, model = cox", "write options as name or name(value)" },
    { "curefit, model(cox) model(weibull)", "given twice" },
    { "curefit, model(cox) if age > 3", "put 'if' before the comma" },
    { "describe if age > 3", "does not take 'if'" },
    { "keep if", "nothing follows 'if'" },
    { "keep if a if b", "appears twice" },
    { "estimates stroe a", "did you mean 'store'?" },
    { "stset t, failure(status > 1)", "failure(status==2)" },
  } do
    it(case[1] .. " is refused", function()
      support.raises(function()
        translate.line(case[1])
      end, table.unpack(case, 2))
    end)
  end

  it("must begin with a command", function()
    assert.is_nil(translate.line "print(1)")
    assert.is_nil(translate.line "summarize.x")
  end)

  it("reaches a command whose name a Lua variable has taken", function()
    rawset(_G, "count", 3)
    local source = translate.line "count"
    rawset(_G, "count", nil)
    assert.equal('require("plateau.commands").global("count")()', source)
  end)

  it("has abbreviations that each mean one family", function()
    for _, command in ipairs(commands.all()) do
      local first = commands.parts(command)
      local shortest = command.shortest and command.shortest:match "%S+" or first
      for length = #shortest, #first do
        for _, found in ipairs(commands.family(first:sub(1, length))) do
          assert.equal(first, (commands.parts(found)))
        end
      end
      assert.equal(command, select(2, translate.line(command.shortest or command.name)))
    end
  end)
end)

describe("hostile lines", function()
  it("get an answer or a plain refusal, quickly", function()
    local interpreter = require "plateau.shell.interpreter"
    for _, line in ipairs {
      "summarize " .. ("("):rep(20000),
      "summarize " .. ("a "):rep(20000) .. ", " .. (" "):rep(20000),
      'curefit, weights(end(1) a"b"(2) (3))',
      "curefit, lambda(1e999) steps(-9223372036854775808)",
      "predict, times(9223372036854775807/9223372036854775807)",
      "use \0\255\r, missing(\n)",
      "stset t, failure(==)",
      "capture quietly",
    } do
      local succeeded, found = pcall(interpreter.understand, line)
      if succeeded then
        assert.is_function(load(found.source), found.source)
      else
        assert.not_matches("%.lua:", found)
      end
    end
  end)
end)

describe("a list of numbers", function()
  local option = { name = "times", type = "numbers", help = "" }

  it("stays text if it is endless, backwards or not decimal, so that the check refuses it", function()
    for _, typed in ipairs { "1(0)5", "5/1", "1/1e9", "0x10", "1e999/1e999", ("1/9000 "):rep(5) .. "1" } do
      assert.equal(typed, words.value(option, typed))
    end
  end)
end)
