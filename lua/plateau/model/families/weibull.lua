-- Cumulative hazard (rate * t) ^ shape * exp(risk).
return { title = "Weibull", law = "weibull", ratio = "hazard", within = { "gengamma" }, takes_candidates = true }
