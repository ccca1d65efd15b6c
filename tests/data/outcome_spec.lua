local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome = require "plateau.data.outcome"
local plateau = require "plateau"
local support = require "tests.support"

local NA = 0 / 0

local function stset(time, event, event_values, scale)
  local d = plateau.frame({ "t", "e" }, { time, event })
  return d:stset { time = "t", event = "e", event_values = event_values, scale = scale }
end

describe("stset", function()
  it("excludes, counts and locates zero and missing times", function()
    local d = stset({ 2, 0, NA, 4, 6 }, { 1, 0, 0, 0, NA }, nil, 2)
    local found = outcome.of(d, "fit")
    support.near({ 1, NA, NA, 2, NA }, found.time, 0)
    support.near({ 1, NA, NA, 0, NA }, found.event, 0)
    for _, part in ipairs { "time of zero: row 2", "missing time: row 3", "missing event: row 5" } do
      assert.matches(part, tostring(d), 1, true)
    end
    assert.same({ 2 }, outcome.of(d:take { 2, 4 }, "fit").rows)
  end)

  it("never guesses what an event is", function()
    support.near({ 0, 1 }, outcome.of(stset({ 1, 2 }, { 1, 2 }, 2), "fit").event, 0)
    support.near({ 1, 0 }, outcome.of(stset({ 1, 2 }, { "dead", "alive" }, "dead"), "fit").event, 0)
    local labelled =
      { type = "number", values = require("plateau.core").vector { 1, 2 }, value_labels = { "no", "yes" } }
    support.near({ 0, 1 }, outcome.of(stset({ 1, 2 }, labelled, "yes"), "fit").event, 0)
  end)

  it("names the cause of a refusal", function()
    for _, case in ipairs {
      { "row 2 of 't' is -1", { 1, -1 }, { 0, 1 } },
      { "row 2 of 't' is '>5'", { "1", ">5" }, { 0, 1 } },
      { "holds 1, 2, not 0 and 1; say which values mean an event with event_values", { 1, 2 }, { 1, 2 } },
      { "the time does, so the two may be swapped", { 1, 0 }, { 2.5, 7 } },
      { "holds alive, dead", { 1, 2 }, { "dead", "alive" } },
      { "never holds died", { 1, 2 }, { "dead", "alive" }, "died" },
    } do
      support.raises(function()
        stset(table.unpack(case, 2))
      end, case[1])
    end
    support.raises(function()
      outcome.of(plateau.frame({}, {}), "km")
    end, "km: the data have no outcome")
  end)

  it("says when there are no events, or nothing else", function()
    assert.matches("no events", tostring(stset({ 1, 2 }, { 0, 0 })))
    assert.matches("Nobody is censored", tostring(stset({ 1, 2 }, { 1, 1 })))
  end)

  it("reads a text as a label before it reads it as a code", function()
    local d = plateau.frame({ "t", "e" }, { { 1, 2, 3 }, { "0", "1", "0" } }):encode "e"
    support.near({ 0, 1, 0 }, outcome.of(d:stset { time = "t", event = "e", event_values = "1" }, "fit").event, 0)
  end)
end)

local function declare(columns, declared)
  local names = list.keys(columns)
  local d = plateau.frame(
    names,
    list.map(names, function(name)
      return columns[name]
    end)
  )
  d = d:stset(options.merge(not declared.left and { time = "t", event = "e" } or {}, declared))
  return outcome.of(d, "fit"), tostring(d)
end

describe("a declaration", function()
  it("asks which values are censored, and leaves out the others", function()
    local columns = { t = { 1, 2, 3, 4 }, e = { 1, 0, -99, 2 } }
    support.raises(function()
      declare(columns, { event_values = 1 })
    end, "holds -99, 0, 2", "censored_values")
    local found, said = declare(columns, { event_values = 1, censored_values = 0, competing_values = 2 })
    support.near({ 1, 0, NA, 2 }, found.cause, 0)
    support.near({ 1, 0, NA, 0 }, found.event, 0)
    assert.matches("unknown status: row 3", said)
  end)

  it("counts from an origin, within a window", function()
    local columns = { t = { 20, 30, 14, 50 }, e = { 1, 1, 1, 1 }, start = { 10, 20, 10, 45 } }
    local found = declare(columns, { origin = "start", entry = 15, exit = 28, scale = 2 })
    assert.same({ 1, 2 }, found.rows)
    local seen = outcome.in_rows(found, found.rows)
    support.near({ { 2.5, 0 }, { 5, 4 }, { 1, 0 } }, { seen.entry, seen.time, seen.event }, 0)
  end)

  it("reads intervals", function()
    local found = declare({ a = { 1, NA, 2, 3 }, b = { 2, 4, 2, NA } }, { left = "a", right = "b" })
    support.near({ { 1, 0, 2, 3 }, { 2, 4, 2, 3 }, { 1, 1, 1, 0 } }, { found.lower, found.time, found.event }, 0)
  end)

  it("joins a patient's rows end to end", function()
    local found, said = declare({ t = { 5, 2, 3 }, e = { 1, 0, 0 }, who = { "b", "b", "a" } }, { id = "who" })
    support.near({ { 2, 0, 0 }, { 2, 2, 1 } }, { found.entry, found.subject }, 0)
    assert.matches("2 patients in 3 rows", said)
  end)

  it("keeps to the rows that met a condition, whatever the others hold", function()
    assert.same({ 2, 3 }, declare({ t = { -1, 2, 3 }, e = { 7, 0, 1 } }, { where = "_n > 1" }).rows)
  end)

  it("takes no ordinary variable for an identifier", function()
    assert.not_matches(
      "independent",
      (select(2, declare({ t = { 1, 2, 3 }, e = { 1, 0, 1 }, age = { 50, 50, 60 } }, {})))
    )
  end)

  it("names the row at fault", function()
    local columns = { t = { 1, 2 }, e = { 1, 0 }, x = { 0, 3 }, w = { 1, -1 }, who = { "a", "a" }, zero = { 0, 0 } }
    for message, declared in pairs {
      ["row 2 of 'x' is after that row's time"] = { entry = "x" },
      ["row 2 of 'w' is -1"] = { weight = "w" },
      ["row 2 of 'x' is after 't'"] = { left = "x", right = "t" },
      ["patient who = a overlap"] = { id = "who", entry = "zero" },
    } do
      support.raises(function()
        declare(columns, declared)
      end, message)
    end
  end)
end)

describe("files as they are exported", function()
  local it_shared = support.needs_shared(it, pending)
  local function input(name)
    return plateau.read(support.shared("inputs/" .. name))
  end

  it_shared("count deaths in month 0, and no unknown cause", function()
    local d = input("seer.csv"):keep_if "_n ~= 11"
    local _, time, event = table.unpack(d:names())
    d = d:stset { time = time, event = event, event_values = "Dead (attributable to this cancer dx)" }
    assert.equal(10, #outcome.of(d, "km").rows)
    support.near({ 0.5 }, plateau.km(d, { times = 12 }).table:column "survival", 1e-12)
  end)

  it_shared("have a status in any case", function()
    local d = input("status_spellings.tsv"):stset { time = "days", event = "vital_status", event_values = "Dead" }
    support.near({ 1, 0, 1, 1, NA, 0, 1, NA }, outcome.of(d, "km").event, 0)
  end)

  it_shared("have times that differ by rounding error", function()
    local d = input("near_ties.csv"):generate("t", "exit - entry"):stset { time = "t", event = "event" }
    support.near(0.0532, plateau.km(d, { by = "arm" }).logrank.p, 5e-5)
    local cox = plateau.fit(d, { model = "cox", cure = false, latency = "arm", ties = "breslow" })
    support.near(-0.39763, cox:coef("latency").arm, 5e-6)
    support.near(-0.47836, plateau.fit(d, { model = "cox", cure = false, latency = "arm" }):coef("latency").arm, 5e-6)
  end)

  it("have times that lie beside a round one by rounding error", function()
    local d = plateau.frame({ "t", "e" }, { { 1.1 - 1, 1.1 - 1, 1.2 - 1, 1.2 - 1, 1.3 - 1 }, { 1, 1, 1, 0, 1 } })
    local found = plateau.km(d:stset { time = "t", event = "e" }, { times = { 0.1, 0.2, 0.3 } }).table
    support.near({ 0.6, 0.4, 0 }, found:column "survival", 1e-12)
    support.near({ 5, 3, 1 }, found:column "at_risk", 0)
  end)

  it_shared("repeat their patients", function()
    support.raises(function()
      input("two_rows_a_patient.tsv"):stset { time = "days", event = "relapse" }
    end, "160 rows hold 80 patients by 'case_submitter_id'")
  end)

  it_shared("repeat their patients in a merge that follows stset", function()
    local twice = input "two_rows_a_patient.tsv"
    local once = twice:keep("case_submitter_id days relapse"):keep_if "mod(_n, 2) == 0"
    local merged = once
      :stset({ time = "days", event = "relapse" })
      :merge(twice:keep "case_submitter_id treatment_type", { on = "case_submitter_id" })
    support.raises(function()
      plateau.fit(merged)
    end, "160 rows hold 80 patients")
  end)

  it_shared("have pairs of eyes, which are no copies", function()
    local d = plateau.read(support.shared "reference/survival/retinopathy.csv")
    assert.matches("only 197 values of 'id'", tostring(d:stset { time = "years", event = "blind" }))
  end)
end)

describe("a gene that is named like an identifier", function()
  it("is not taken for one", function()
    local d = require("plateau").frame({ "t", "e", "g_ID1" }, { { 1, 2, 3, 4 }, { 1, 0, 1, 0 }, { 0.5, 0.5, 1.5, 2 } })
    local function notes(data)
      return table.concat(data:stset({ time = "t", event = "e" }).notes)
    end
    assert.not_matches("g_ID1", notes(d))
    assert.matches("g_ID1", notes(d:replace("g_ID1", "2 * g_ID1")))
  end)
end)
