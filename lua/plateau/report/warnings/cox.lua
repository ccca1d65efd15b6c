return {
  try_firth = "With `firth = true`, a separated term gets an estimate and an interval.",
  few_clusters = "With only {count} clusters, robust standard errors tend to be too small.",
}
