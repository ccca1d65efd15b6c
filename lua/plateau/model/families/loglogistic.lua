-- shape * log(rate * t) + risk is standard logistic.
return { title = "log-logistic", law = "loglogistic", ratio = "time" }
