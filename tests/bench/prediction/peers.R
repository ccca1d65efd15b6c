# The peers of the prediction benchmark: Rscript peers.R COHORT.csv SPLITS.csv HORIZON OUT.csv
# SPLITS has a column for each split, with 1 for a held-out row. Writes each peer's chance of an event by the horizon.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages({ library(survival); library(glmnet); library(ranger) })
d <- as.data.frame(data.table::fread(arguments[1], nThread = 1))
splits <- read.csv(arguments[2])
horizon <- as.numeric(arguments[3])
x <- as.matrix(d[-(1:2)])
colnames(x) <- paste0("x", seq_len(ncol(x)))
y <- Surv(d$time, d$event)

cox <- function(train, ...) {
  tuned <- cv.glmnet(x[train, ], y[train], family = "cox", nfolds = 5, ...)
  risk <- drop(predict(tuned, x, s = "lambda.min"))
  risk <- exp(risk - mean(risk[train]))
  time <- d$time[train]
  breslow <- sum(sapply(time[d$event[train] == 1 & time <= horizon], function(t) 1 / sum(risk[train][time >= t])))
  1 - exp(-breslow * risk[!train])
}

forest <- function(train) {
  grown <- ranger(x = x[train, ], y = y[train], num.trees = 300, splitrule = "extratrees", num.threads = 1)
  predicted <- predict(grown, x[!train, ], num.threads = 1)
  1 - predicted$survival[, sum(predicted$unique.death.times <= horizon)]
}

found <- NULL
for (split in seq_along(splits)) {
  set.seed(split)
  train <- splits[[split]] == 0
  found <- rbind(found, suppressWarnings(data.frame(
    split, row = which(!train), lasso_cox = cox(train),
    ridge_cox = cox(train, alpha = 0, lambda.min.ratio = 1e-4), survival_forest = forest(train)
  )))
}
write.csv(found, arguments[4], row.names = FALSE)
