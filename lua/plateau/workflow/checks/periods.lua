-- A model's rows, cut into periods that have equal shares of the events.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local outcome_value = require "plateau.data.outcome.value"
local vector = require "plateau.data.vector"

---@class plateau.Periods
---@field count integer
---@field outcome plateau.Outcome
---@field places plateau.Vector the design's row behind each piece
---@field trend plateau.Vector each piece's time on the test's scale, the same within a period

local periods = {}

local MOST_PERIODS = 5

---Event times that lie inside no other event's interval, near the quantiles.
---@param own plateau.Examined
---@param events plateau.Vector
---@return number[]
local function cuts_of(own, events)
  local seen, times = own.smooth, vector.at(own.smooth.time, events)
  times = vector.at(times, core.order_rows({ times }, #times))
  local cuts = list.unique(list.map(list.range(MOST_PERIODS - 1), function(k)
    return times[math.ceil(#times * k / MOST_PERIODS)]
  end))
  cuts = list.filter(cuts, function(cut)
    local straddles = { "both", { "below", seen.lower or seen.time, cut }, { "above", seen.time, cut } }
    return cut < times[#times] and #vector.where(straddles, seen.n) == 0
  end)
  if #cuts == 0 then
    errors.raise("%s: the events' times or intervals cannot be sorted into periods", own.owner)
  end
  return cuts
end

---@param own plateau.Examined
---@param transform string
---@return plateau.Periods
function periods.split(own, transform)
  local seen = outcome_value.new(options.merge(own.smooth))
  seen.zero = nil
  local cuts = cuts_of(own, (vector.where(seen.event, seen.n)))
  local pieces = assert(core.cut_spells(seen, core.vector(cuts), MOST_PERIODS * seen.n))
  local places, size = pieces.row, #pieces.row
  local cut, by_period = seen:take(core.array(places)), core.group_rows({ pieces.passed }, size)
  cut.event = vector.of({ "multiply", cut.event, { "equal", cut.time, pieces.time } }, size)
  cut.time, cut.entry = pieces.time, pieces.entry
  local scaled = transform == "log" and { "log", cut.time } or transform == "identity" and cut.time or pieces.passed
  local means = core.aggregate(vector.of({ "choose", cut.event, scaled, 0 / 0 }, size), by_period, "mean")
  local trend = vector.of({ "subtract", vector.at(means, by_period.of), means[1] }, size)
  cut.lower = cut.lower and vector.of({ "choose", cut.event, cut.lower, cut.time }, size)
  cut.cause, cut.subject = nil, cut.subject or places
  -- Unchained, each piece is conditioned on reaching its start, which is still a model that holds the fitted one.
  local can_chain = own.fit.spec.cure == true and not (seen.entry or seen.background or own.fit.spec.firth)
  cut.history = cut.history or can_chain and places or nil
  return { count = #cuts + 1, outcome = outcome_value.new(cut), places = places, trend = trend }
end

return periods
