-- The log cumulative hazard is a natural cubic spline in log time (Royston and Parmar 2002).

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"

local USUAL_KNOTS, MOST_KNOTS = 4, 12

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
      local events = list.filter(list.range(outcome.n), function(row)
        return outcome.event[row] == 1
      end)
      local shares = list.map(list.range(count), function(k)
        return (k - 1) / (count - 1)
      end)
      knots = core.array(core.column_quantiles({ outcome.time }, outcome.n, events, core.vector(shares))[1])
    end
    spec.knots = list.unique(knots)
    table.sort(spec.knots)
    if #spec.knots < count then
      errors.raise("%s: only %d of the spline's %d knots are at different times; use fewer", owner, #spec.knots, count)
    end
  end,
}
