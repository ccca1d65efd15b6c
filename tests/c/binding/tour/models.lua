local plateau = require "plateau"

local REPLACE = { replace = true } -- so that each call can be repeated

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
local fit = plateau.fit(d, { incidence = "z1", latency = "z1", candidates = "x*", max_steps = 5, folds = 2 })
fit:save("fit.json", REPLACE)
plateau.load("fit.json"):score(d)
plateau.fit(d, { latency = "z1", candidates = "x*", method = "em", lambda = 0.1 })
plateau.fit(d, { latency = "z1", candidates = "x*", model = "cox", method = "em", lambdas = 3, folds = 2 })
plateau.fit(d, { candidates = "x*", model = "scincrm", lambda = 0.2, sign_penalty = 0.01 })
plateau.fit(d, { latency = "z1", model = "lognormal" }):predict(d, { times = 1 })
