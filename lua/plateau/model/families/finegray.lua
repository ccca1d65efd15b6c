-- Proportional hazards for the event's cumulative incidence, when other events compete with it.
return {
  title = "Fine-Gray",
  pieces = { law = "extreme", baseline = "step" },
  subdistribution = true,
  defaults = { cure = false },
}
