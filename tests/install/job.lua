-- The main job, small: from a file to a gene list and a scored model.
local plateau = require "plateau"

local simulated, truth = plateau.simulate { n = 300, p = 30, signals = 6, amplitude = 2 }
plateau.write(simulated, "cohort.csv", { replace = true })
local d = plateau.read("cohort.csv"):stset { time = "time", event = "event" }

local found = plateau.select(d, { incidence = "z*", latency = "z*", candidates = "x*", fdr = 0.2 })
assert(truth:discoveries(found).latency_power >= 0.5, tostring(found))
local fit = plateau.fit(d, { candidates = "x*", steps = 500 })
assert(fit:score(d).cure_c > 0.55, tostring(fit))
