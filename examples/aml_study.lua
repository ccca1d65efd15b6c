-- The whole study on 306 patients with AML and 320 transcripts (Archer et al. 2024), validated frozen on 40 others.
--   plateau examples/aml_study.lua [FOLDER]
local plateau = require "plateau"

local data = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/aml/"

print(plateau.analyze(data .. "train.csv", {
  time = "cryr",
  event = "relapse.death",
  candidates = "ENSG*",
  unit = "years",
  validation = data .. "test.csv",
  title = "Relapse-free survival in normal-karyotype AML",
  out = arg[1] or "build/aml_study",
  replace = true,
}))
