-- Uses every primitive on tiny data. Files go in the given folder.
local core = require "plateau.core"
local files = require "plateau.io.files"
local plateau = require "plateau"
local workbook = require "support.workbook"

local function read_and_write(d, folder)
  files.make_folder(folder .. "/made")
  files.list(folder)
  for _, name in ipairs { "a.csv", "a.dta" } do
    plateau.write(d, folder .. "/" .. name)
    plateau.read(folder .. "/" .. name)
  end
  plateau.read(folder .. "/a.csv", { encoding = "latin1" })
  files.write(folder .. "/a.xlsx", workbook.build(workbook.SAMPLE))
  plateau.read(folder .. "/a.xlsx")
  core.read_decimal("1,5", ",")
end

local function fit_and_score(d, folder)
  local fit = plateau.fit(d, { incidence = "z1", latency = "z1", candidates = "x*", max_steps = 5, folds = 2 })
  fit:save(folder .. "/fit.json")
  plateau.load(folder .. "/fit.json"):score(d)
  plateau.fit(d, { latency = "z1", candidates = "x*", method = "em", lambda = 0.1 })
  plateau.fit(d, { latency = "z1", candidates = "x*", model = "cox", lambdas = 3, folds = 2 })
  plateau.fit(d, { latency = "z1", model = "lognormal" }):predict(d, { times = 1 })
  plateau.validate(fit, d, { bootstrap = 0 })
  plateau.km(d, { by = "event" })
  plateau.curetest(d, { replicates = 100 })
end

return function(folder)
  local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
  read_and_write(d, folder)
  fit_and_score(d, folder)
  d:append(d):generate("e", "exp(x1)"):filter("e", { log_cpm = true, impute = "median", rank_normal = true })
  plateau.select(d, { latency = "z1", candidates = "x*", draws = 2, rounds = 2 })
  plateau.knockoffs(d, { candidates = "x*", forced = "z1", knockoffs = "shrinkage" })
  core.progress "Touring"
  core.uniform(3, 1)
  core.normal(3, 1)
  core.normal_cdf(core.normal_quantile(0.3))
  core.share_out(1, 1, function() end, function() end)
end
