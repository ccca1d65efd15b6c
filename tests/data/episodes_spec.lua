local cohorts = require "support.cohorts"
local plateau = require "plateau"
local support = require "support"

local near = support.near

local function spells(d, name)
  return { d:column "_t0", d:column "_t", d:column "_d", name and d:column(name) }
end

describe("stsplit", function()
  local two = cohorts.of { t = { 2.5, 1 }, d = { 1, 0 }, graft = { 0.5, 0 / 0 } }

  it("cuts each patient's time, and leaves the event in the last piece", function()
    local expected = { { 0, 1, 2, 0 }, { 1, 2, 2.5, 1 }, { 0, 0, 1, 0 }, { 0, 1, 2, 0 } }
    near(expected, spells(plateau.stsplit(two, { at = { 1, 2 } }), "period"), 0)
    near(expected, spells(plateau.stsplit(two, { every = 1 }), "period"), 0)
  end)

  it("cuts at a time of each patient's own, which some never reach", function()
    local expected = { { 0, 0.5, 0 }, { 0.5, 2.5, 1 }, { 0, 1, 0 }, { -1, 0, -1 } }
    near(expected, spells(plateau.stsplit(two, { after = "graft" }), "period"), 0)
  end)

  it("changes no curve and no fit", function()
    local d = cohorts.of(cohorts.draw {})
    local function results(data)
      local cox = plateau.fit(data, { model = "cox", cure = false, latency = "z" })
      local curve = plateau.km(data, { times = 1.5 })
      return {
        cox:se "latency",
        plateau.fit(data, { incidence = "x" }).loglik,
        curve.table:column "lower",
        curve.groups[1].follow_up,
      }
    end
    near(results(d), results(plateau.stsplit(d, { every = 0.7 })), 1e-7)
  end)

  it("keeps competing causes apart", function()
    local d = plateau.frame({ "t", "why" }, { { 2, 3, 4 }, { "death", "relapse", "none" } })
    d = d:stset { time = "t", event = "why", event_values = "relapse", competing_values = "death" }
    local function incidence(data)
      return plateau.km(data, { times = 3.5 }).incidence:column "incidence"
    end
    near({ 1 / 3, 1 / 3 }, incidence(plateau.stsplit(d, { at = 1 })), 1e-12)
  end)

  it("keeps an event at time 0", function()
    local split = plateau.stsplit(cohorts.of { t = { 0, 2, 3 }, d = { 1, 1, 0 } }, { at = 1 })
    near({ 2 / 3, 1 / 3 }, plateau.km(split, { times = { 0, 2 } }).table:column "survival", 1e-12)
  end)

  it("refuses a cut that would make too many rows", function()
    support.raises(function()
      plateau.stsplit(two, { every = 1e-9 })
    end, "over 100,000")
  end)
end)

describe("landmark", function()
  it("keeps those at risk, with their variables as they then are, and their final outcome", function()
    local d = cohorts.of { t = { 3, 4, 0.5 }, d = { 1, 0, 1 }, graft = { 0.5, 2, 0 / 0 } }
    local kept = plateau.landmark(plateau.stsplit(d, { after = "graft" }), { at = 1 })
    near({ { 0, 0 }, { 2, 3 }, { 1, 0 }, { 0, -1 } }, spells(kept, "period"), 0)
  end)
end)
