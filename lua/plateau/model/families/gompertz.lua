-- Hazard rate * exp(gamma * t + risk).

return {
  title = "Gompertz",
  pieces = { law = "extreme", baseline = "gompertz" },
  levels_off = function(baseline)
    return baseline.gamma < 0
  end,
}
