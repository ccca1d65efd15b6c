-- Uses every primitive, and each of their main variants, on tiny data. Files go in the current folder.
local core = require "plateau.core"
local files = require "plateau.io.files"
local plateau = require "plateau"
local workbook = require "support.workbook"

local REPLACE = { replace = true } -- so that each call can be repeated

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
plateau.simulate { n = 30, p = 2, signals = 1, factors = 1, margin = "counts", distribution = "gengamma" }

files.make_folder "made"
files.list "."
files.write("mixed.csv", "coded,x,text\na,1.5,c\nb,,d\n", REPLACE)
local mixed = plateau.read("mixed.csv"):encode "coded"
for _, name in ipairs { "a.csv", "a.dta" } do
  plateau.write(mixed, name, REPLACE)
  plateau.read(name)
end
plateau.read("a.csv", { encoding = "latin1" })
files.write("genes.csv", "gene,a,b\nx,1,2\ny,3,4\n", REPLACE)
plateau.read("genes.csv", { transpose = true })
files.write("a.xlsx", workbook.build(workbook.SAMPLE), REPLACE)
plateau.read "a.xlsx"
core.read_decimal("1,5", ",")

local fit = plateau.fit(d, { incidence = "z1", latency = "z1", candidates = "x*", max_steps = 5, folds = 2 })
fit:save("fit.json", REPLACE)
plateau.load("fit.json"):score(d)
plateau.fit(d, { latency = "z1", candidates = "x*", method = "em", lambda = 0.1 })
plateau.fit(d, { latency = "z1", candidates = "x*", model = "cox", lambdas = 3, folds = 2 })
plateau.fit(d, { candidates = "x*", model = "scincrm", lambda = 0.2, sign_penalty = 0.01 })
plateau.fit(d, { latency = "z1", model = "lognormal" }):predict(d, { times = 1 })
plateau.validate(fit, d, { bootstrap = 0 })
plateau.km(d, { by = "event" })
plateau.curetest(d, { replicates = 100 })
d:append(d):generate("e", "exp(x1)"):filter("e", { log_cpm = true, impute = "median", rank_normal = true })

plateau.select(d, { latency = "z1", candidates = "x*", draws = 2, rounds = 2 })
plateau.select(d, { latency = "z1", candidates = "x*", steps = 5 })
plateau.knockoffs(d, { candidates = "x*", forced = "z1", knockoffs = "shrinkage" })
plateau.knockoffs(d, { candidates = "x*", knockoffs = "copula", groups = 0.1, copies = 2 })

core.progress "Touring"
core.largest_q()
core.uniform(3, 1)
core.normal(3, 1)
core.normal_cdf(core.normal_quantile(0.3))
core.share_out(1, 1, function() end, function() end)
