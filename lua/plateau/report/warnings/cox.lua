return {
  try_firth = "With `firth = true`, a separated term gets an estimate and an interval.",
}
