-- shape * log(rate * t) + risk is standard normal.
return { title = "log-normal", pieces = { law = "normal", baseline = "loglinear" }, within = { "gengamma" } }
