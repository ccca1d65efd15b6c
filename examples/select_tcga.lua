-- From raw files to a selection: overall survival in TCGA's AML cohort, with 500 genes that are not yet on a log scale.
local plateau = require "plateau"

local folder = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/aml/"

local clinical = plateau
  .read(folder .. "tcga_clinical.csv")
  :replace("RISK_CYTO", ".", { where = "RISK_CYTO == 'N.D.'" })
  :encode("RISK_CYTO", { levels = { "Good", "Intermediate", "Poor" } })
  :generate("log_wbc", "log2(WBC)")
print(clinical:table1("AGE SEX RISK_CYTO WBC", { statistic = "median" }))

local expression = plateau.read(folder .. "tcga_expression.csv")
print(table.concat(expression.notes, "\n"))
local d = clinical:merge(expression, { on = "sample" }):stset { time = "OS_MONTHS", event = "OS_STATUS", scale = 12 }
print(table.concat(d.notes, "\n"))

print(plateau.select(d, {
  incidence = "AGE i.RISK_CYTO",
  latency = "AGE log_wbc",
  candidates = expression:drop("sample"):names(),
  recipe = { min_mean = 5, log2 = true },
}))
