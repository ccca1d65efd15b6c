local READINGS = {
  visits = "as visits: an event came after the visit before",
  up = "as rounded up",
  nearest = "as rounded to the nearest",
  down = "as rounded down",
}

local SPREAD = " Cox's baseline needs an order, so tied events were spread over their intervals, which draws the hazard "
  .. "ratios a little towards 1. A parametric law takes the intervals as they are."

return {
  read = function(warning)
    local spacing = warning.step and ", in steps of {step:%.4g}" or ""
    return ("The events lie on a grid of {points} times%s, so the times were read %s. "):format(
      spacing,
      READINGS[warning.reading]
    ) .. "To say otherwise, give stset the option coarse: visits, up, nearest, down or exact." .. (warning.spread and SPREAD or "")
  end,
}
