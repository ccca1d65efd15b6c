-- The whole study on a SIMULATED cohort, where the truth is known: 500 patients to learn from, 300 to validate on, and
-- 1,000 genes of which 10 act on the chance of cure and 10 on the time to the event.
--   plateau examples/demo.lua [FOLDER]
local plateau = require "plateau"
local files = require "plateau.io.files"

local out = arg[1] or "build/demo"
files.make_folder(out)

local cohort, truth = plateau.simulate {
  n = 800,
  p = 1000,
  amplitude = 1.2,
  forced = 4,
  forced_effect = 0.8,
  cure = 0.35,
  shape = 2,
  rate = 0.8,
  follow_up = 25,
}
cohort = cohort:rename({ time = "years", event = "relapse" }):generate("row", "_n")
plateau.write(cohort:keep_if "row <= 500", out .. "/simulated_training.csv", { replace = true })
plateau.write(cohort:keep_if "row > 500", out .. "/simulated_validation.csv", { replace = true })

-- At the shell, this is: plateau analyze simulated_training.csv --time years --event relapse --clinical 'z*' ...
local study = plateau.analyze(out .. "/simulated_training.csv", {
  time = "years",
  event = "relapse",
  unit = "years",
  clinical = "z*",
  candidates = "x*",
  validation = out .. "/simulated_validation.csv",
  splits = 5,
  truth = truth.signals,
  title = "A simulated cohort, from Kaplan-Meier curve to validation",
  out = out,
  replace = true,
})

local figure = { kind = "groups", title = "Simulated validation cohort", dpi = 110, replace = true }
figure.file = out .. "/demo.png"
plateau.graph(study.validation, figure)
print(study)
