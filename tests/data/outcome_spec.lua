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
    local d = stset({ 2, 0, NA, 4, 6 }, { 1, 1, 0, 0, NA }, nil, 2)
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
      { "never holds Dead", { 1, 2 }, { "dead", "alive" }, "Dead" },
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
