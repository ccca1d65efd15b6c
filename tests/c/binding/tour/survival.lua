local plateau = require "plateau"

local d = plateau.simulate { n = 30, p = 4, block_size = 2, signals = 1, forced = 1 }
plateau.km(d, { by = "event" })
plateau.curetest(d, { replicates = 100 })
plateau.km(d:generate("arm", "x1 > 0"), { by = "arm", rmst = true })

local life = plateau.frame({ "age", "mx" }, { { 0, 50 }, { 0.01, 0.05 } })
local aged = d:generate("age", "55 + x1"):stset { time = "time", event = "event", unit = "years" }
plateau.km(require("plateau.model.population").attach(aged, life, { age = "age", extend = true }))

local cox = plateau.fit(d, { model = "cox", cure = false, latency = "x1 x2", robust = true })
plateau.phtest(cox, d)
plateau.fit(d, { model = "cox", cure = false, latency = "x1", firth = true })
plateau.stsplit(d:generate("graft", "time / 2"), { after = "graft" })
