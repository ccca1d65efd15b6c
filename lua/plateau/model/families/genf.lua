-- Prentice's generalized F: the generalized gamma as p falls to 0, and the log-logistic at q = 0 and p = 1.
return { title = "generalized F", pieces = { law = "genf", baseline = "loglinear" } }
