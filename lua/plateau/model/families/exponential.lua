-- The Weibull of shape 1.
return {
  title = "exponential",
  pieces = { law = "extreme", baseline = "exponential" },
  within = { "weibull", "gengamma", "gompertz", "spline" },
}
