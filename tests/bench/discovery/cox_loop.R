# One coxph a gene: Rscript cox_loop.R FILE GENES [MOST]. GENES is a pattern for their names. Prints the CPU seconds for
# each gene, and how many Benjamini-Hochberg finds at 0.05 by the score test and by Wald's.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(survival))
d <- read.csv(arguments[1], check.names = FALSE)
y <- if (is.null(d$cryr)) Surv(d$time, d$event) else Surv(d$cryr, d$relapse.death)
genes <- head(d[grep(arguments[2], names(d))], c(Inf, if (length(arguments) > 2) as.integer(arguments[3]) else Inf))
used <- system.time(statistics <- vapply(genes, function(x) {
  fit <- suppressWarnings(coxph(y ~ x))
  c(fit$score, fit$wald.test)
}, numeric(2)))
found <- apply(statistics, 1, function(s) sum(p.adjust(pchisq(s, 1, lower.tail = FALSE), "BH") <= 0.05, na.rm = TRUE))
cat((used[["user.self"]] + used[["sys.self"]]) / length(genes), found, "\n")
