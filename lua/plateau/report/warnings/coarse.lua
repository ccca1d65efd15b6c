local READINGS = {
  visits = "as visits: an event came after the visit before",
  up = "as rounded up",
  nearest = "as rounded to the nearest",
  down = "as rounded down",
}

return {
  read = function(warning)
    local spacing = warning.step and ", in steps of {step:%.4g}" or ""
    return ("The events lie on a grid of {points} times%s, so the times were read %s. "):format(
      spacing,
      READINGS[warning.reading]
    ) .. "To say otherwise, give stset the option coarse: visits, up, nearest, down or exact."
  end,
}
