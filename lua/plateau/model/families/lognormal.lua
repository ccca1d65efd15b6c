-- shape * log(rate * t) + risk is standard normal.
return { title = "log-normal", law = "lognormal", ratio = "time", within = { "gengamma" } }
