-- Proportional hazards for the event's cumulative incidence, when other events compete with it.
return {
  title = "Fine-Gray",
  law = "extreme",
  baseline = "step",
  step_baseline = true,
  subdistribution = true,
  ratio = "hazard",
  defaults = { cure = false },
}
