-- shape * log(rate * t) + risk is standard logistic.
return { title = "log-logistic", pieces = { law = "logistic", baseline = "loglinear" }, within = { "genf" } }
