# Rscript fits.R FILE DIST PARAMETER MIXTURE: flexsurvcure's CPU seconds and log-likelihood on the colon trial.
suppressMessages(library(flexsurvcure))
given <- commandArgs(TRUE)
d <- read.csv(given[1])
d$age <- (d$age - 60) / 10
fit <- function() {
  flexsurvcure(Surv(time / 365.25, status) ~ rx + node4 + age, anc = setNames(list(~ node4 + obstruct), given[3]),
               data = d, dist = given[2], mixture = as.logical(given[4]))
}
seconds <- c()
while (sum(seconds) < 1) {
  used <- system.time(found <- suppressWarnings(fit()))
  seconds <- c(seconds, used[["user.self"]] + used[["sys.self"]])
}
cat(min(seconds), sprintf("%.4f", found$loglik), "\n")
