-- The log cumulative hazard is a natural cubic spline in log time (Royston and Parmar 2002).

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local vector = require "plateau.data.vector"

local USUAL_KNOTS, MOST_KNOTS = 4, 12

---@param times plateau.Vector
---@param count integer
---@return number[] evenly spaced, from the least to the greatest
local function quantiles(times, count)
  local shares = list.map(list.range(count), function(k)
    return (k - 1) / (count - 1)
  end)
  return core.array(core.column_quantiles({ times }, #times, nil, core.vector(shares))[1])
end

return {
  title = "spline",
  pieces = { law = "extreme", baseline = "spline" },
  options = {
    {
      name = "knots",
      type = "numbers",
      above = 0,
      below = math.huge,
      help = "A spline's knots, boundaries included: their times, or how many (4) at quantiles of the event times.",
    },
  },
  prepare = function(spec, outcome, owner)
    local knots = spec.knots or { USUAL_KNOTS }
    local count = #knots == 1 and math.tointeger(knots[1]) or #knots
    if count < 2 or count > MOST_KNOTS then
      errors.raise("%s: a spline has 2 to %d knots, its boundaries included", owner, MOST_KNOTS)
    elseif #knots == 1 then
      local times = vector.at(outcome.time, (vector.where(outcome.event, outcome.n)))
      knots = quantiles(times, count)
      if #list.unique(knots) < count then -- so many are tied, as at visits
        times = vector.at(times, core.group_rows({ times }, #times).first)
        count = spec.knots and count or math.max(2, math.min(count, #times - 1))
        knots = quantiles(times, count)
      end
    end
    spec.knots = list.unique(knots)
    table.sort(spec.knots)
    if #spec.knots < count then
      errors.raise("%s: only %d of the spline's %d knots are at different times; use fewer", owner, #spec.knots, count)
    end
  end,
}
