-- Proportional hazards on a step function. With cure, none of the susceptible outlive the last event.
return { title = "Cox", step_baseline = true, ratio = "hazard", takes_candidates = true }
