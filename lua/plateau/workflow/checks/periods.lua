-- A model's rows, cut into periods that have equal shares of the events.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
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
---@return number[] ends of the periods
local function ends_of(own, events)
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
  return list.append(cuts, { core.aggregate(seen.time, nil, "max")[1] })
end

---@param own plateau.Examined
---@param transform string
---@return plateau.Periods
function periods.split(own, transform)
  local seen, n, none = own.smooth, own.smooth.n, core.vector {}
  local ends, pieces, first = ends_of(own, (vector.where(seen.event, n))), { none, none, none, none }, nil
  for k, to in ipairs(ends) do
    local from = ends[k - 1] or 0
    local places = vector.where({ "both", { "above", seen.time, from }, { "below", seen.entry or 0, to } }, n)
    local events =
      vector.where({ "both", seen.event, { "both", { "above", seen.time, from }, { "at_most", seen.time, to } } }, n)
    local times = vector.at(seen.time, events)
    local scaled = transform == "log" and { "log", times } or transform == "identity" and times or k
    local trend = core.aggregate(vector.of(scaled, #times), nil, "mean")[1]
    first = first or trend
    local added = list.map({ places, from, to, trend - first }, function(values)
      return vector.of(values, #places)
    end)
    pieces = core.stack(pieces, #pieces[1], added, #places)
  end
  local places, from, to, trend = table.unpack(pieces)
  local cut, size = seen:take(core.array(places)), #places
  cut.event = vector.of({ "multiply", cut.event, { "at_most", cut.time, to } }, size)
  cut.time, cut.entry = vector.of({ "min", cut.time, to }, size), vector.of({ "max", cut.entry or 0, from }, size)
  cut.lower = cut.lower and vector.of({ "choose", cut.event, cut.lower, cut.time }, size)
  cut.cause, cut.subject = nil, cut.subject or places
  -- Unchained, each piece is conditioned on reaching its start, which is still a model that holds the fitted one.
  local can_chain = own.fit.spec.cure == true and not (seen.entry or seen.background or own.fit.spec.firth)
  cut.history = cut.history or can_chain and places or nil
  return { count = #ends, outcome = outcome_value.new(cut), places = places, trend = trend }
end

return periods
