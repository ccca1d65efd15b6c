-- The Weibull of shape 1.
return {
  title = "exponential",
  law = "exponential",
  ratio = "hazard",
  fixed_shape = true,
  within = { "weibull", "gengamma" },
  takes_candidates = true,
}
