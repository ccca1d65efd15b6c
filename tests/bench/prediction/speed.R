# Prints the CPU seconds of one peer, without reading: Rscript speed.R PEER COHORT.csv
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages({ library(survival); library(glmnet); library(ranger) })
d <- data.table::fread(arguments[2], nThread = 1)
x <- as.matrix(d[, -(1:2)])
y <- Surv(d$time, d$event)
peers <- list(
  cv.glmnet = function() cv.glmnet(x, y, family = "cox", nfolds = 5, alpha = 0),
  ranger = function() ranger(x = x, y = y, num.trees = 300, splitrule = "extratrees", num.threads = 1),
  concordance = function() concordancefit(y, drop(x %*% seq_len(ncol(x))), std.err = FALSE)
)
set.seed(1)
cat(sum(system.time(suppressWarnings(peers[[arguments[1]]]()))[c("user.self", "sys.self")]), "\n")
