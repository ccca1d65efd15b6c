-- C-Mix (Bussy et al. 2019): penalized incidence, and one rate for all the susceptible.
return {
  title = "C-Mix",
  preset = "exponential",
  has_latency = false,
  defaults = { criterion = "harrell_c", lambdas = 30, lambda_ratio = 1e-4 },
  validation = { rule = "1sd" },
}
