-- Takes a list of TCGA gene symbols through a probe map to a GEO series, and fits it again there.
-- The series is of ovarian cancer and the genes are from leukemia, so this shows the mechanics and no finding.
local plateau = require "plateau"

local folder = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/"
local symbols = plateau.read(folder .. "aml/tcga_expression.csv"):drop("sample"):names()
local probe_map = plateau.read(folder .. "annotation/GPL570_probe2symbol.csv")
local cohort = plateau
  .read(folder .. "geo/GSE19161_series_matrix.txt.gz")
  :stset { time = "survival in months", event = "event indicator", event_values = "event" }

print(plateau.validate(symbols, cohort, { map = probe_map, random = 39 }))
