-- Prentice's generalized gamma: the Weibull at q = 1, and the log-normal at q = 0.
return { title = "generalized gamma", pieces = { law = "gengamma", baseline = "loglinear" } }
