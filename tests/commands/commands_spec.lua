local commands = require "plateau.commands"
local plateau = require "plateau"
local session = require "plateau.commands.session"
local support = require "support"
local translate = require "plateau.shell.translate"

describe("the commands", function()
  local fresh, say, said = session.state, session.say, nil
  local environment = setmetatable({}, {
    __index = function(_, name)
      return commands.global(name)
    end,
  })

  -- The value of the last line.
  local function run(...)
    local value
    for _, line in ipairs { ... } do
      value = assert(load("return " .. translate.line(line), line, "t", environment))()
    end
    return value
  end

  local function refuses(line, ...)
    local before = session.state
    support.raises(function()
      run(line)
    end, ...)
    assert.equal(before, session.state)
  end

  before_each(function()
    session.state = fresh
    session.say = function(output)
      said = output
    end
    run "sysuse cohort"
  end)

  after_each(function()
    session.state, session.say = fresh, say
  end)

  it("are never said to be lacking", function()
    local instead = require "plateau.commands.language.instead"
    for _, name in ipairs(commands.names()) do
      assert.is_nil(instead(name))
    end
  end)

  it("give what the library gives, on the rows that if and in choose", function()
    local rows = session.data():keep_if 'sex == "male" & _n <= 400'
    local expected = plateau.fit(rows, { incidence = "age i.stage", latency = "age" })
    local model = run 'curefit age if sex == "male" in 1/400, incidence(i.stage)'
    assert.equal(expected.loglik, model.loglik)
    assert.equal(tostring(expected), said)
    assert.equal(500, session.data():nrow())
  end)

  it("count ranges from either end, and keep an 'or' inside its condition", function()
    assert.equal(5, run "count in -5/l")
    assert.equal(1, run "count in 7")
    assert.equal(1, run "count if id == 1 | id == 400 in 2/l")
    for _, range in ipairs { "0/3", "5/2", "501", "a/b", "1.5" } do
      refuses("count in " .. range, "within the 500 rows")
    end
    refuses("curefit if age > 200", "no row meets")
  end)

  it("take their argument and options in each of Lua's forms", function()
    local summarize = environment.summarize
    local expected = tostring(summarize("age wbc", { detail = true }))
    assert.equal(expected, tostring(summarize { "age wbc", detail = true }))
    assert.equal(expected, tostring(summarize { "age", "wbc", detail = true }))
    assert.equal(expected, tostring(summarize({ "age", "wbc" }, { detail = true })))
    assert.equal(tostring(environment.sts.test "arm"), tostring(environment.sts "test arm"))
  end)

  it("guard unsaved data and existing files", function()
    local path = support.folder() .. "/d.csv"
    run("stset days, failure(relapse)", "sysuse cohort", "generate old = age > 60")
    refuses("sysuse validation", "unsaved changes", ", clear")
    refuses("simulate", "unsaved changes")
    run("save " .. path)
    refuses("save " .. path, "replace")
    run "sort age"
    refuses("use " .. path, "unsaved changes")
    assert.equal(209, #run("use " .. path .. ", clear"):names())
  end)

  it("check the sides of a merge that are marked 1", function()
    local path = support.write_file(support.folder() .. "/arms.csv", "arm,dose\ncontrol,0\ntreated,5\n")
    refuses("merge 1:1 arm using " .. path, "the data in memory have the same key")
    run("merge m:1 arm using " .. path .. ", nogen keep(match)")
    assert.equal(run 'count if arm == "treated"', run "count if dose == 5")
  end)

  it("predict into named variables, and overwrite none unasked", function()
    local expected = run("curefit age i.arm"):predict(session.data(), { times = 2 })
    run("predict", "predict p", "predict s, survival times(2) intervals", "predict c, cured times(2)")
    for name, source in pairs {
      risk = "risk",
      p = "cured",
      s = "survival_2",
      s_upper = "survival_2_upper",
      c = "cured_2",
    } do
      support.near(expected:column(source), session.data():column(name), 0)
    end
    assert.equal("Predicted survival at 2, upper limit", session.data():find("s_upper").label)
    refuses("predict", "'susceptible' exists already")
    refuses("predict x, risk times(1)", "does not depend on time")
    refuses("predict x, times(1 2)", "one prediction")
  end)

  it("store, restore, test and tabulate models", function()
    local small = run("curefit, incidence(age)", "estimates store small")
    local large = run "curefit, incidence(age i.arm)"
    support.near(2 * (large.loglik - small.loglik), run("lrtest small").chi2, 1e-12)
    run "estimates table, se"
    assert.matches("small +%(last%)", said)
    assert.matches("arm=treated +" .. ("%.4g"):format(large:coef("incidence")["arm=treated"]):gsub("%-", "%%-"), said)
    assert.matches("age.*arm=treated.*_cons", said)
    assert.not_matches("Warning", said)
    run "estimates table, eform"
    assert.matches("Baseline (coefficients)", said, 1, true)
    run("curefit wbc", "estimates table")
    assert.matches("Warning: .*different rows", said)
    run "estimates restore small"
    assert.equal(small, session.fit())
    refuses("estimates restore smal", "did you mean 'small'?")
  end)

  it("build on the last stepwise", function()
    refuses("curefit, stepwise", "run stepwise first")
    local screened = run "stepwise age i.sex i.arm"
    support.near(screened.model.loglik, run("curefit, stepwise").loglik, 1e-8)
  end)

  it("hand the seed of 'set' to later commands, unless they have their own", function()
    local function first_time(line)
      return run(line):column("time")[1]
    end
    run "set seed 7"
    assert.equal(plateau.simulate({ n = 9, p = 10, seed = 7 }):column("time")[1], first_time "simulate, n(9) p(10)")
    assert.equal(
      plateau.simulate({ n = 9, p = 10, seed = 8 }):column("time")[1],
      first_time "simulate, n(9) p(10) seed(8)"
    )
    refuses("set seed many", "whole number")
  end)

  it("abridge a long listing unless asked for all of it", function()
    run "list"
    assert.matches("480 more rows and 196 more variables", said)
    assert.equal(500, #run("list id, all").rows)
  end)

  it("export the last result's table", function()
    local path = support.folder() .. "/fit.csv"
    local model = run "curefit, incidence(age)"
    run("export results " .. path)
    assert.equal(model:coef("incidence").age, plateau.read(path):column("coefficient")[1])
    run("generate code = string(id)", "describe code stage", "export results " .. path .. ".md")
    assert.matches("| code +| text +| +0 | 500 +|.*3: I, II, III", support.read_file(path .. ".md"))
  end)

  it("carry on after a captured error", function()
    run("capture drop absent", "capture drop age")
    assert.equal(207, #session.data():names())
  end)

  it("suggest a file", function()
    local folder = support.folder()
    support.write_file(folder .. "/colon.csv", "a\n1\n")
    refuses("use " .. folder .. "/colon", "did you mean 'colon.csv'?")
  end)

  it("convert a variable into a copy", function()
    run "encode arm, generate(group) levels(treated control)"
    assert.equal("text", session.data():find("arm").type)
    assert.equal(run 'count if arm == "treated"', run "count if group == 1")
  end)

  it("draw the model of a stepwise, and not an older one", function()
    local screened = run("curefit age", "stepwise i.arm i.stage")
    assert.equal(screened.model, run "graph forest")
  end)

  it("export the coefficients of a penalized model", function()
    local path = support.folder() .. "/coefficients.csv"
    local model = run "curefit, candidates(gene1-gene9) steps(50)"
    run("export results " .. path)
    local written = plateau.read(path)
    local last = written:nrow()
    assert.equal(model:coef("latency")[written:column("term")[last]], written:column("coefficient")[last])
  end)

  it("tell a comma between variables, and unquoted text, from other slips", function()
    refuses("summarize age, wbc", "'wbc' follows the comma")
    refuses("curefit age, i.stage", "'i.stage' follows the comma")
    refuses("summarize age, wrong", "unknown option 'wrong'")
    refuses("count if stage == IV", "goes in quotes")
    refuses("count if arm == not known", "goes in quotes")
  end)

  it("print intervals at another level", function()
    local upper = run("curefit age, nocure level(90)"):estimates({ level = 90 }):column("ratio_upper")[1]
    assert.matches("[90% conf.", said, 1, true)
    assert.matches(("%.3f"):format(upper), said, 1, true)
    refuses("curefit, candidates(gene1 gene2) steps(5) level(90)", "no standard errors")
  end)

  it("lead from a file with one gene a row to its merge", function()
    local path = support.write_file(support.folder() .. "/genes.csv", "gene,S1,S2\nTP53,5,6\nWT1,7,8\n")
    run('generate sample = "S" + string(id)', "drop id")
    refuses("merge 1:1 sample using " .. path, "with transpose")
    refuses("merge 1:1 sample using " .. path .. ", transpose", 'give other_on = "id"')
    assert.same({ 7, 8 }, run("merge 1:1 sample using " .. path .. ", transpose other_on(id) keep(match)"):column "WT1")
  end)
end)
