# Times one job of a peer: Rscript peers.R JOB FILE. Prints its CPU seconds and the package's version, or nothing if R
# lacks the package. Reading the file is not timed.
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]
package <- sub("_.*", "", job)
if (!suppressMessages(requireNamespace(package, quietly = TRUE))) quit()
suppressMessages(library(survival))
suppressMessages(library(package, character.only = TRUE))

d <- as.data.frame(data.table::fread(arguments[2], nThread = 1))
names(d)[names(d) == "cryr"] <- "time"
names(d)[names(d) == "relapse.death"] <- "event"
genes <- grep("^(ENSG|x[0-9])", names(d), value = TRUE)
x <- as.matrix(d[genes])
cohort <- d[c("time", "event", genes)]

cv_cox <- function(...) cv.glmnet(x, Surv(d$time, d$event), family = "cox", nfolds = 5, type.measure = "C", ...)
cv_cure <- function(fitter, ...) {
  do.call(fitter, list(Surv(time, event) ~ ., data = quote(cohort), x_latency = quote(cohort), verbose = FALSE, ...))
}
jobs <- list(
  hdcuremodels_select = function() cv_cure("cv_curegmifs", fdr_control = TRUE),
  hdcuremodels_weibull = function() cv_cure("cv_cureem", model = "weibull"),
  hdcuremodels_cox = function() cv_cure("cv_cureem", model = "cox"),
  glmnet_default = function() cv_cox(),
  glmnet_grid = function() cv_cox(nlambda = 50, lambda.min.ratio = 0.1)
)

# A quick job is repeated, as plateau's are, and its median taken.
set.seed(1)
seconds <- c()
while (sum(seconds) < 2) {
  used <- system.time(suppressWarnings(capture.output(invisible(jobs[[job]]()))))
  seconds <- c(seconds, used[["user.self"]] + used[["sys.self"]])
}
cat(median(seconds), format(packageVersion(package)), "\n")
