local files = require "plateau.io.files"
local graph = require "plateau.report.graph"
local plateau = require "plateau"
local support = require "support"

local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"' }

-- The texts that a picture shows, as a set.
local function texts(subject, options)
  local shown = {}
  for body in graph.svg(subject, options):gmatch "<text>(.-)</text>" do
    shown[body:gsub("</?tspan[^>]*>", ""):gsub("&(%a+);", ENTITIES)] = true
  end
  return shown
end

local function assert_shows(subject, options, ...)
  local shown = texts(subject, options)
  for _, wanted in ipairs { ... } do
    assert.is_true(shown[wanted] == true, "the picture lacks " .. wanted)
  end
end

describe("graph", function()
  local d = plateau.simulate({ n = 200, p = 12, signals = 6, amplitude = 1.6 }):generate("arm", "z1 > 0")
  local curves, plain = plateau.km(d, { by = "arm" }), plateau.fit(d, { incidence = "i.arm x1", latency = "x2" })
  local tuned = plateau.fit(d, { candidates = "x*", max_steps = 500 })

  it("writes PNG, SVG and PDF, and overwrites only when told to", function()
    local folder = support.folder()
    for extension, start in pairs { png = "\137PNG", SVG = "<?xml", pdf = "%PDF" } do
      local file = folder .. "/it's `a` $picture." .. extension
      assert.equal(file, plateau.graph(curves, { file = file, dpi = 50, width = 4, height = 3 }))
      assert.equal(start, files.read(file):sub(1, #start))
    end
    local file = folder .. "/it's `a` $picture.png"
    assert.same({ 200, 150, 25 }, { (">I4I4"):unpack(files.read(file), 17) })
    support.raises(function()
      plateau.graph(curves, { file = file })
    end, "replace")
    plateau.graph(curves, { file = file, replace = true, dpi = 60, width = 4 })
    assert.equal(240, (">I4"):unpack(files.read(file), 17))
  end)

  it("leaves an earlier file whole when gnuplot is missing", function()
    local file = support.write_file(support.folder() .. "/kept.png", "earlier")
    local code = ("plateau.graph(plateau.km((plateau.simulate())), { file = %q, replace = true })"):format(file)
    assert.matches("gnuplot is not installed", (support.run("PATH=/none build/plateau -e " .. support.quote(code))))
    assert.equal("earlier", files.read(file))
  end)

  it("shows the numbers at risk under the curves", function()
    local small = plateau
      .frame({ "t", "e" }, { { 1, 2, 2, 3, 5 }, { 1, 1, 0, 0, 0 } })
      :stset { time = "t", event = "e" }
    assert.matches("Number at risk\n +All +5 +5 +4 +2 +1 +1$", plateau.graph(plateau.km(small)))
    assert_shows(curves, {}, "arm = 0", "arm = 1", "Number at risk")
  end)

  it("draws the mean predicted curve over Kaplan-Meier's", function()
    local series = require("plateau.report.graphs.fit").draw(plain, { kind = "km", data = d }).panels[1].series
    local fitted, sum = series[#series - 1], 0
    local predicted = plain:predict(d, { times = fitted.x[40], intervals = false })
    for _, value in ipairs(predicted:column(predicted:names()[4])) do
      sum = sum + value
    end
    support.near(sum / d:nrow(), fitted.y[40], 1e-12)
    assert_shows(plain, { data = d, by = "arm" }, "Fitted", "arm = 1")
  end)

  it("puts each term's ratio on its own line of a forest plot", function()
    local picture = plateau.graph(plain)
    assert.matches("arm=0 |[^\n]*reference", picture)
    assert.matches(("x1 |[^\n]* %.2f %%("):format(math.exp(plain:coef("incidence").x1)), picture)
    assert.matches(("x2 |[^\n]* %.2f %%("):format(math.exp(plain:coef("latency").x2)), picture)
  end)

  local RESULTS = {
    { "a GMIFS fit", "forest path tuning", plateau.fit, { max_steps = 200 } },
    { "a lasso fit", "forest path tuning", plateau.fit, { lambdas = 8 } },
    { "a fit with two lambdas", "forest tuning", plateau.fit, { separate_lambdas = true, lambdas = 3 } },
    { "a selection", "statistics any", plateau.select, {} },
    { "a tuned selection", "statistics any tuning", plateau.select, { statistic = "coefficient", max_steps = 200 } },
    {
      "a comparison",
      "boxes ipcw_auc harrell_c cure_c auc brier calibration decision",
      plateau.compare,
      { models = { "em" }, splits = 3 },
    },
    {
      "a validation",
      "groups roc calibration decision",
      function()
        return plateau.validate(tuned, d, { bootstrap = 40 })
      end,
      {},
    },
  }
  for _, case in ipairs(RESULTS) do
    local name, kinds, make, options = table.unpack(case)
    it("draws every picture of " .. name, function()
      options.candidates = "x*"
      local subject = make(d, options)
      assert.equal(kinds, table.concat(graph.kinds(subject), " "))
      for kind in kinds:gmatch "%S+" do
        assert.matches("%-%-%-%-%-%-%-%-%-%-", plateau.graph(subject, { kind = kind }))
        assert_shows(subject, { kind = kind, title = "Mine", xlabel = "Across" }, "Mine", "Across")
      end
    end)
  end

  it("lays Fine and Gray's curve on the cumulative incidence, and refuses strata", function()
    local cohort = plateau.simulate { n = 2000, p = 0, competing = 0.3 }
    local model = plateau.fit(cohort, { model = "finegray", latency = "z1" })
    local group = require "plateau.model.fitted_curves"(model, cohort).groups[1]
    local at = require("plateau.model.survival").at(group.incidence[1], group.fitted.time[40])
    support.near(at.survival, group.fitted.height[40], 0.005)
    support.raises(function()
      plateau.graph(plateau.fit(d, { model = "cox", cure = false, latency = "x1", strata = "arm" }), { data = d })
    end, "strata")
  end)

  for name, given in pairs {
    ["competing risks"] = { competing = 0.3 },
    ["late entry"] = { entry = 1.5 },
  } do
    it("lays a true model's curve on the observed one, with " .. name, function()
      given.n, given.p, given.forced, given.forced_effect, given.follow_up = 20000, 0, 1, 3, 6
      local cohort = plateau.simulate(given)
      local model = plateau.fit(cohort, { incidence = "z1", latency = "z1" })
      local group = require "plateau.model.fitted_curves"(model, cohort).groups[1]
      local at = require("plateau.model.survival").at(group.curve, group.fitted.time[80])
      support.near(at.survival, group.fitted.height[80], 3 * at.se)
    end)
  end

  it("names the selected genes beside their statistics", function()
    local found = plateau.select(d, { candidates = "x*", fdr = 0.3 })
    assert.is_true(#found.latency > 0)
    assert_shows(
      found,
      {},
      ("Latency: %d selected"):format(#found.latency),
      "Threshold at FDR 0.3",
      table.unpack(found.latency)
    )
  end)

  it("keeps hostile names as text", function()
    local names = {
      "`touch $M`",
      "';system 'touch $M';'",
      '"`touch $M`"',
      "<b>&#x3c;&amp;",
      "100%s%n%d",
      "a\\",
      "5'' or 3'''",
      "''",
      "@x x_1^2",
      "µ-β;#",
      "a\nb\255",
    }
    local labels, home = {}, support.folder()
    for row = 1, d:nrow() do
      labels[row] = names[row % #names + 1]
    end
    local hostile = d:generate("g", labels)
    local shown = texts(plateau.fit(hostile, { latency = "g" }))
    for k = 1, #names - 1 do
      assert.is_true(shown["g=" .. names[k]], names[k])
    end
    assert.is_true(shown["g=a b?"])
    assert.not_matches("<b>", graph.svg(plateau.km(hostile, { by = "g" })))

    support.write_file(
      home .. "/draw.lua",
      [[
      local labels = {}
      for row = 1, 200 do
        labels[row] = arg[row % (#arg - 1) + 2]
      end
      local name = "`touch $M`"
      local d = plateau.simulate({ n = 200, p = 0 }):generate(name, labels)
      for _, subject in ipairs { plateau.km(d, { by = name }), plateau.fit(d, { latency = { name } }) } do
        print(plateau.graph(subject, { title = arg[2] }))
        plateau.graph(subject, { file = arg[1] .. "/p.pdf", replace = true, title = arg[3] })
      end
    ]]
    )
    local words = require("plateau.base.process").command(names)
    local output, status = support.run(("M=%s/ran build/plateau %s/draw.lua %s %s"):format(home, home, home, words))
    assert.equal(0, status, output)
    assert.same({ "draw.lua", "p.pdf" }, files.list(home))
  end)

  it("draws curves without events, with one patient, and in any unit of time", function()
    for _, times in ipairs { { 3 }, { 1e-9, 2e-9 }, { 4e8, 9e9 } } do
      local few = plateau.frame({ "t", "e" }, { times, { 0, times[2] and 1 } }):stset { time = "t", event = "e" }
      assert_shows(plateau.km(few), {}, "Number at risk", tostring(#times))
    end
  end)

  it("says what it can draw", function()
    for message, case in pairs {
      ["a frame has no picture"] = { d },
      ["no picture 'path'; it has forest"] = { plain, { kind = "path" } },
      ["needs the option 'data'"] = { tuned, { kind = "km" } },
      ["must end in .png, .svg, .pdf"] = { curves, { file = "curves.jpg" } },
      ["option 'by' does not apply"] = { curves, { by = "arm" } },
      ["nothing to draw"] = { plateau.fit(d, {}) },
    } do
      support.raises(function()
        plateau.graph(case[1], case[2])
      end, message)
    end
  end)
end)
