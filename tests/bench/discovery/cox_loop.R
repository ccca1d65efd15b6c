# One Cox test a gene: Rscript cox_loop.R FILE GENES [MOST]. GENES is a pattern for their names. Prints how many
# Benjamini-Hochberg finds at 0.05 by the score test and by Wald's or, with MOST, coxph's CPU seconds for each gene.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(survival))
d <- data.table::fread(cmd = paste("gzip -dcf", shQuote(arguments[1])), data.table = FALSE)
y <- if (is.null(d$cryr)) Surv(d$time, d$event) else Surv(d$cryr, d$relapse.death)
genes <- d[grep(arguments[2], names(d))]
if (length(arguments) > 2) {
  genes <- genes[seq_len(as.integer(arguments[3]))]
  used <- system.time(for (x in genes) suppressWarnings(coxph(y ~ x)))
  cat((used[["user.self"]] + used[["sys.self"]]) / length(genes), "\n")
} else {
  control <- coxph.control()
  statistics <- vapply(genes, function(x) {
    fit <- suppressWarnings(coxph.fit(as.matrix(as.double(x)), y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE))
    c(fit$score, fit$coefficients^2 / fit$var)
  }, numeric(2))
  cat(apply(statistics, 1, function(s) sum(p.adjust(pchisq(s, 1, lower.tail = FALSE), "BH") <= 0.05, na.rm = TRUE)), "\n")
}
