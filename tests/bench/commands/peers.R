# Times the peers' jobs on one cohort: Rscript peers.R JOBS FILE OTHER OUT. Each line of JOBS has a number, the code that
# comes first and the code to time. Prints each number and its seconds, measured as worker.lua does.
suppressMessages({
  library(data.table)
  library(survival)
})
setDTthreads(1)
words <- commandArgs(TRUE)
FILE <- words[2]
OUT <- words[4]
patients <- fread(FILE)
ballast <- runif(8e6)
xs <- paste0("x", 1:10)
# proc.time counts whole milliseconds. On one thread of an idle machine, the clock gives the same.
seconds <- function() as.numeric(Sys.time())

for (job in strsplit(readLines(words[1]), "\t")) {
  d <- patients
  other <- fread(words[3])
  eval(parse(text = job[2]))
  timed <- parse(text = job[3])
  spent <- c()
  repeat {
    # data.table changes a table in place.
    if (grepl("setorder\\(d|:=", job[3])) d <- copy(patients)
    sum(ballast) # empties the caches
    started <- seconds()
    suppressWarnings(eval(timed))
    spent <- c(spent, seconds() - started)
    if (spent[1] > 1 || sum(spent[-1]) > 0.15 && length(spent) > 5 || length(spent) > 25) break
  }
  cat("job", job[1], if (length(spent) > 1) median(spent[-1]) else spent, "\n")
}
