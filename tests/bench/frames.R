# data.table's side of frames.lua: Rscript frames.R FOLDER ROWS TIMES. Prints each job's name and median seconds.
suppressMessages(library(data.table))
setDTthreads(1)
words <- commandArgs(TRUE)
read <- function(name) fread(sprintf("%s/%s%s.csv", words[1], name, words[2]))
d <- read("patients")
other <- read("other")
xs <- paste0("x", 1:6)
wide <- d[, c("id", xs), with = FALSE]
long <- melt(wide, id.vars = "id", variable.name = "visit", value.name = "x")
setorder(long, id, visit)

# A job that changes its table gets a copy, made outside the timing.
jobs <- list(
  "sort by a number" = function(x) setorder(x, x1),
  "sort by a site and a number" = function(x) setorder(x, site, x1),
  "sort by a text key" = function(x) setorder(x, code),
  "merge on a number" = function(x) other[, !"code"][x, on = "id", nomatch = NULL],
  "merge on a text" = function(x) other[, !"id"][x, on = "code", nomatch = NULL],
  "generate, arithmetic" = function(x) x[, y := x1 * x2 + x3 / 2],
  "generate, a logarithm" = function(x) x[, y := log(x1) + x2],
  "generate, a lag by family" = function(x) x[, y := x1 - shift(x1), by = family],
  "collapse to sites" = function(x) x[, lapply(.SD, mean, na.rm = TRUE), keyby = site, .SDcols = xs],
  "collapse to families" = function(x) x[, .(m = median(x1), s = sum(x2), n = .N), keyby = family],
  "reshape long" = function(x) setorder(melt(wide, id.vars = "id", variable.name = "visit"), id, visit),
  "reshape wide" = function(x) dcast(long, id ~ visit, value.var = "x"),
  "summarize" = function(x) {
    x[, lapply(.SD, function(v) c(mean(v, na.rm = TRUE), sd(v, na.rm = TRUE), range(v, na.rm = TRUE))), .SDcols = xs]
  }
)
for (name in names(jobs)) {
  seconds <- replicate(as.integer(words[3]), {
    x <- copy(d)
    start <- Sys.time()
    jobs[[name]](x)
    as.numeric(Sys.time() - start, units = "secs")
  })
  cat(name, "\t", median(seconds), "\n", sep = "")
}
