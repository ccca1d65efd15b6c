local READINGS = {
  visits = "as visits: an event came after the visit before",
  up = "as rounded up",
  nearest = "as rounded to the nearest",
  down = "as rounded down",
}

local OTHERWISE = "To say otherwise, give stset the option coarse: visits, up, nearest, down or exact."
local SPREAD = " Cox's baseline needs an order, so tied events were spread over their intervals, which draws the "
  .. "hazard ratios a little towards 1. A parametric law takes the intervals as they are."

return {
  read = function(warning)
    local spacing = warning.step and ", in steps of {step:%.4g}" or ""
    local found = "The events lie on a grid of {points} times%s, so the times were read %s. "
    return found:format(spacing, READINGS[warning.reading]) .. OTHERWISE .. (warning.spread and SPREAD or "")
  end,
}
