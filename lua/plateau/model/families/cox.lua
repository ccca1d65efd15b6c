-- Proportional hazards on a step function. With cure, none of the susceptible outlive the last event.
return { title = "Cox", pieces = { law = "extreme", baseline = "step" } }
