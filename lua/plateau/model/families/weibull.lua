-- Cumulative hazard (rate * t) ^ shape * exp(risk).
return { title = "Weibull", pieces = { law = "extreme", baseline = "loglinear" }, within = { "gengamma", "spline" } }
