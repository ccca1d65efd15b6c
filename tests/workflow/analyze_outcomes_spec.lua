local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "support"

local function cohort(given)
  return plateau.simulate(options.merge({ n = 300, p = 0, cure = 0.4 }, given))
end

local function analyze(d, given)
  local out = support.folder()
  local study = plateau.analyze(d, options.merge({ out = out, threads = 1 }, given))
  return study, (support.read_file(out .. "/report.html"):gsub("<svg.-</svg>", ""))
end

describe("analyze", function()
  local plain = cohort({}):generate("w", "1 + 3 * event"):generate("id", "_n")
  local halves = plain:replace("time", "time / 2"):replace("event", "0"):append(plain)
  for name, case in pairs {
    ["late entry"] = { cohort { entry = 1 }, "at risk only from their entry" },
    ["intervals"] = { cohort { visits = 0.3 }, "by Turnbull" },
    ["background mortality"] = { cohort { background = 0.03 }, "no faster than the general population" },
    ["competing risks"] = { cohort { competing = 0.05 }, "had the event and %d+%% a competing one" },
    ["weights"] = { plain:stset { time = "time", event = "event", weight = "w" }, "counts are unweighted" },
    ["several rows"] = { halves:stset { time = "time", event = "event", id = "id" }, "300 patients with" },
  } do
    it("honours " .. name, function()
      local d, words = table.unpack(case)
      local study, page = analyze(d, { incidence = "z1", latency = "z2", model = "weibull" })
      support.near(plateau.fit(d, { incidence = "z1", latency = "z2" }).loglik, study.clinical.loglik, 1e-6)
      assert.matches(words, page)
    end)
  end

  it("screens under sampling weights, and says how", function()
    local d = plain:stset { time = "time", event = "event", weight = "w" }
    local study, page = analyze(d, { clinical = "z1 z2", model = "weibull" })
    assert.same(plateau.stepwise(d, { terms = "z1 z2" }).steps, study.stepwise.steps)
    assert.matches("Rao and Scott", page)
  end)

  it("refuses recurrent events by name", function()
    local twice = plain:replace("time", "time / 2"):append(plain)
    support.raises(function()
      analyze(twice:stset { time = "time", event = "event", id = "id" }, {})
    end, "recurrent events")
  end)
end)
