-- From raw files to a selection: 128 patients with acute lymphoblastic leukemia (Chiaretti et al. 2004), whose clinical
-- table has dates and slips, and whose 12,625 probes come one to a row.
local plateau = require "plateau"

local folder = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/all/"

-- Relapse-free time runs from the remission to the last visit. Three cells there are no dates, and become missing.
local unreadable = { "not known", "00/09/01", "00/09/20+T12501" }
local clinical = plateau
  .read(folder .. "clinical.csv", { missing = unreadable })
  :keep_if("remission == 'CR'")
  :generate("days", "`date last seen` - date.cr")
  :generate("failed", "relapse | strpos(f.u, 'DEATH')", { label = "Relapse or death" })
  :generate("lineage", "substr(BT, 1, 1)")
print(clinical:table1("age sex t(9;22) failed", { by = "lineage" }))

local expression = plateau.read(folder .. "expression.tsv.gz", { transpose = true })
local d = clinical:merge(expression, { on = "sample", other_on = "id" })
print(table.concat(d.notes, "\n"))
d = d:stset { time = "days", event = "failed", scale = 365.25 }
print(table.concat(d.notes, "\n"))

print(plateau.select(d, { incidence = "age", candidates = "*_at", recipe = { min_mean = 5, top = 500 } }))
