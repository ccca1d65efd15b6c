-- Each job as a line at the prompt, as Lua, and as its fastest peer does it in R.
--   on         the cohorts that it runs on
--   before     lines that come first and are not timed; `before_lua` and `before_r` likewise
--   sorts_texts  the frame must forget their order between runs
--   earlier    also time the program that EARLIER names, on the tall cohort
-- Lua has d, other, fit and the paths FILE and OUT. R has the same, and xs, the names of the ten covariates.
local list = require "plateau.base.list"

local ALL = "small tall taller wide flat flatter"
local ROWS, MODELS, GENES = "small tall taller", "small tall", "small wide"
local CURE, COX = "curefit x1-x10", "stcox x1-x10"
local COX_R = "coxph(reformulate(xs, 'Surv(time, event)'), d)"
local WEIBULL_R = "survreg(reformulate(xs, 'Surv(time, event)'), d)"
local COMPETING = {
  "generate cause = cond(event == 0 & mod(id, 3) == 0, 2, event)",
  "stset time, failure(cause==1) competing_values(2)",
}
local COMPETING_R = "d <- transform(d, cause = ifelse(event == 0 & id %% 3 == 0, 2, event))"
local LONG = { "keep id x1-x6", "reshape long x, i(id) j(visit)" }
local MELT = "setorder(melt(d[, c('id', xs[1:6]), with = FALSE], id.vars = 'id', variable.name = 'visit'), id, visit)"

-- stylua: ignore
local ON_DATA = {
  { "read a CSV file", "use $FILE, clear", "plateau.read(FILE)", "fread", "fread(FILE)", on = ALL,
    before = { "keep time", "keep in 1" } },
  { "write a CSV file", "save $OUT.csv, replace", "d:write(OUT .. '.csv', { replace = true })",
    "fwrite", "fwrite(d, paste0(OUT, '.csv'))", on = ALL },
  { "sort by a number", "sort x1", "d:sort 'x1'", "setorder", "setorder(d, x1)", on = ALL },
  { "sort by a text and a number", "sort site x1", "d:sort 'site x1'", "setorder", "setorder(d, site, x1)", on = ROWS },
  { "sort by a text key", "sort code", "d:sort 'code'", "setorder", "setorder(d, code)", on = ROWS,
    sorts_texts = true },
  { "merge on a number", 'merge("id", { using = other })', "d:merge(other, { on = 'id' })",
    "data.table", "other[d, on = 'id', nomatch = NULL]", on = ALL,
    before_lua = "other = other:drop 'code'", before_r = "other[, code := NULL]" },
  { "merge on a text", 'merge("code", { using = other })', "d:merge(other, { on = 'code' })",
    "data.table", "other[d, on = 'code', nomatch = NULL]", on = ROWS,
    before_lua = "other = other:drop 'id'", before_r = "other[, id := NULL]" },
  { "append", "append { dataset() }", "d:append(d)", "rbindlist", "rbindlist(list(d, d))", on = ALL },
  { "keep rows", "keep if x1 > 0", "d:keep_if 'x1 > 0'", "data.table", "d[x1 > 0]", on = ALL },
  { "generate, arithmetic", "generate y = x1 * x2 + x3 / 2", "d:generate('y', 'x1 * x2 + x3 / 2')",
    "data.table", "d[, y := x1 * x2 + x3 / 2]", on = ALL },
  { "generate, a logarithm", "generate y = log(time) + x2", "d:generate('y', 'log(time) + x2')",
    "data.table", "d[, y := log(time) + x2]", on = ROWS },
  { "generate, a lag by family", "generate y = x1 - x1[_n-1], by(family)",
    "d:generate('y', 'x1 - x1[_n-1]', { by = 'family' })",
    "data.table", "d[, y := x1 - shift(x1), by = family]", on = ROWS },
  { "generate, part of a text key", "generate y = substr(code, 2, 6)", "d:generate('y', 'substr(code, 2, 6)')",
    "data.table", "d[, y := substr(code, 2, 7)]", on = ROWS },
  { "replace", "replace x1 = 0 if x2 > 0", "d:replace('x1', '0', { where = 'x2 > 0' })",
    "data.table", "d[x2 > 0, x1 := 0]", on = ROWS },
  { "egen, a mean by family", "egen y = mean(x1), by(family)", "d:egen('y', 'mean(x1)', { by = 'family' })",
    "data.table", "d[, y := mean(x1), by = family]", on = ROWS },
  { "duplicates drop", "duplicates drop family arm, force", "d:duplicates('drop', 'family arm', { force = true })",
    "unique", "unique(d, by = c('family', 'arm'))", on = ROWS },
  { "collapse to sites", "collapse x1-x10, by(site)", "d:collapse('x1-x10', { by = 'site' })",
    "data.table", "d[, lapply(.SD, mean, na.rm = TRUE), keyby = site, .SDcols = xs]", on = ROWS },
  { "collapse to families", "collapse (median) x1 (sum) x2 (count) id, by(family)",
    "d:collapse('(median) x1 (sum) x2 (count) id', { by = 'family' })",
    "data.table", "d[, .(median(x1), sum(x2), .N), keyby = family]", on = ROWS },
  { "reshape long", LONG[2], "d:reshape('long', 'x', { i = 'id', j = 'visit' })", "melt", MELT,
    on = ROWS, before = { LONG[1] } },
  { "reshape wide", "reshape wide x, i(id) j(visit)", "d:reshape('wide', 'x', { i = 'id', j = 'visit' })",
    "dcast", "dcast(long, id ~ visit)", on = ROWS, before = LONG, before_r = "long <- " .. MELT },
  { "summarize", "summarize x*", "d:summarize 'x*'", "data.table",
    "lapply(d[, .SD, .SDcols = patterns('^x')], function(v) c(mean(v, na.rm = TRUE), sd(v), min(v), max(v)))",
    on = ALL },
  { "describe", "describe", "d:describe()", "base R",
    "lapply(d, function(v) list(sum(is.na(v)), if (is.character(v)) sort(unique(v), method = 'radix')))", on = ALL },
  { "tabulate", "tabulate site arm", "d:tabulate 'site arm'",
    "data.table", "d[, .N, keyby = .(site, arm)]", on = ROWS },
  { "table1", "table1 x1-x10 event, by(arm)", "d:table1('x1-x10 event', { by = 'arm' })", "base R",
    "rows <- split(seq_len(nrow(d)), d$arm); lapply(c(xs, 'event'), function(x) "
      .. "lapply(c(list(d[[x]]), lapply(rows, function(r) d[[x]][r])), function(v) c(mean(v), sd(v))))", on = ROWS },
  { "stset", "stset time, failure(event)", "d:stset { time = 'time', event = 'event' }",
    "Surv", "Surv(d$time, d$event)", on = ROWS },
}

-- stylua: ignore
local ON_OUTCOME = {
  { "sts list", "sts list, by(arm)", "plateau.km(d, { by = 'arm' })",
    "survfit", "survfit(Surv(time, event) ~ arm, d)", on = ROWS },
  { "sts graph", "sts graph, by(arm) file($OUT.png) replace",
    "plateau.graph(plateau.km(d, { by = 'arm' }), { file = OUT .. '.png', replace = true })", "plot.survfit",
    "png(paste0(OUT, '.png'), 1400, 1000); plot(survfit(Surv(time, event) ~ arm, d), conf.int = TRUE); dev.off()",
    on = ROWS },
  { "stcox", COX, "plateau.fit(d, { latency = 'x1-x10', model = 'cox', cure = false })", "coxph", COX_R, on = ROWS },
  { "stcox, Efron, strata, weights", COX .. ", efron strata(site)",
    "plateau.fit(d, { latency = 'x1-x10', model = 'cox', cure = false, strata = 'site' })", "coxph",
    "coxph(reformulate(c(xs, 'strata(site)'), 'Surv(time, event)'), d, weights = w)", on = MODELS,
    before = { "generate w = 1 + mod(id, 7) / 4",
      "replace time = round(time, 0.001)", "stset time, failure(event) weight(w)" },
    before_r = "d <- transform(d, w = 1 + id %% 7 / 4, time = round(time, 3))" },
  { "stcrreg, first 5,000 rows", "stcrreg x1-x10", "plateau.fit(d, { latency = 'x1-x10', model = 'finegray' })", "crr",
    "cmprsk::crr(d$time, d$cause, d[, ..xs])", on = "small tall",
    before = list.concat({ "keep if _n <= 5000" }, COMPETING), before_r = "d <- head(d, 5000); " .. COMPETING_R },
  { "stcrreg", "stcrreg x1-x10", "plateau.fit(d, { latency = 'x1-x10', model = 'finegray' })",
    on = "tall", before = COMPETING },
  { "sts list, competing risks", "sts list, by(arm)", "plateau.km(d, { by = 'arm' })",
    "cuminc", "cmprsk::cuminc(d$time, d$cause, d$arm)", on = ROWS, before = COMPETING, before_r = COMPETING_R },
  { "estat phtest", "estat phtest, km", "plateau.phtest(fit, d)", "cox.zph", "cox.zph(fit)",
    on = MODELS, before = { COX }, before_r = "fit <- " .. COX_R },
  { "stsplit", "stsplit period, at(0.1 0.5)", "plateau.stsplit(d, { at = { 0.1, 0.5 } })",
    "survSplit", "survSplit(Surv(time, event) ~ ., d, cut = c(0.1, 0.5), episode = 'period')", on = MODELS },
  { "streg", "streg x1-x10, distribution(weibull)", "plateau.fit(d, { latency = 'x1-x10', cure = false })",
    "survreg", WEIBULL_R, on = ROWS },
  { "curefit", CURE, "plateau.fit(d, { incidence = 'x1-x10', latency = 'x1-x10' })", on = ROWS },
  { "curefit, Cox cure", CURE .. ", model(cox)",
    "plateau.fit(d, { incidence = 'x1-x10', latency = 'x1-x10', model = 'cox' })", on = MODELS, earlier = true },
  { "predict", "predict", "fit:predict(d, { intervals = false })", "survreg", "predict(fit, d)",
    on = ROWS, before = { CURE }, before_r = "fit <- " .. WEIBULL_R },
  { "predict with intervals", "predict c, cured intervals", "fit:predict(d, { intervals = true })",
    "survreg", "predict(fit, d, type = 'quantile', p = 0.5, se.fit = TRUE)",
    on = ROWS, before = { CURE }, before_r = "fit <- " .. WEIBULL_R },
  { "score", "score", "fit:score(d)", "concordance, C alone", "concordance(fit, newdata = d)",
    on = ROWS, before = { CURE }, before_r = "fit <- " .. WEIBULL_R },
  { "margins", "margins arm", "fit:margins(d, { by = 'arm' })", on = MODELS, before = { CURE .. " i.arm" } },
  { "subgroups", "subgroups half, treatment(arm)", "fit:subgroups(d, { by = 'half', treatment = 'arm' })",
    on = MODELS, before = { "generate half = x1 > 0", "curefit x1 x2 i.arm" } },
  { "families", "families x1 x2", "plateau.families(d, { incidence = 'x1 x2', latency = 'x1 x2' })", on = MODELS },
  { "knockoffs", "knockoffs x*", "plateau.knockoffs(d, { candidates = 'x*', threads = 1 })", on = GENES },
  { "curetest", "curetest", "plateau.curetest(d)", on = MODELS, earlier = true },
  { "stepwise", "stepwise x1-x10", "plateau.stepwise(d, { terms = 'x1-x10' })", on = MODELS, earlier = true },
  { "validate", "validate", "plateau.validate(fit, d)", on = MODELS, earlier = true,
    before = { CURE, "replace time = time * 1.01", "replace x1 = x1 + 0.01" } },
  { "analyze, clinical", "analyze, clinical(x1-x10) out($OUT) replace",
    "plateau.analyze(d, { clinical = 'x1-x10', out = OUT, replace = true, threads = 1 })",
    on = MODELS, earlier = true },
  { "curefit, lasso Cox", "curefit, candidates(x*) model(cox) nocure method(em)",
    "plateau.fit(d, { candidates = 'x*', model = 'cox', cure = false, method = 'em', threads = 1 })", "cv.glmnet",
    "glmnet::cv.glmnet(x, Surv(d$time, d$event), family = 'cox', nfolds = 5, nlambda = 50, lambda.min.ratio = 0.1)",
    on = GENES, before_r = "x <- as.matrix(d[, .SD, .SDcols = patterns('^x')])" },
  { "curefit, candidates", "curefit, candidates(x*)",
    "plateau.fit(d, { candidates = 'x*', threads = 1 })", on = GENES },
  { "cureselect", "cureselect x*", "plateau.select(d, { candidates = 'x*', threads = 1 })", on = GENES },
  { "scan", "scan x*", "plateau.scan(d, { candidates = 'x*', threads = 1 })", on = GENES },
  { "discover", "discover x*", "plateau.discover(d, { candidates = 'x*', threads = 1 })", on = GENES },
}

for _, job in ipairs(ON_OUTCOME) do
  job.on_outcome, ON_DATA[#ON_DATA + 1] = true, job
end
return ON_DATA
