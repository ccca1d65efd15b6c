---@meta
-- See include/plateau/forecast.h.

---@class plateau.core
local core = {}

---An outcome with one row a patient, and predictions without missing values.
---@class plateau.ScoredCohort
---@field time plateau.Vector
---@field event plateau.Vector
---@field entry? plateau.Vector
---@field lower? plateau.Vector
---@field cause? plateau.Vector
---@field weight? plateau.Vector
---@field predicted? plateau.Vector the chance of an event by the horizon
---@field clinical? plateau.Vector another model's
---@field horizon? number
---@field risk? plateau.Vector the latency predictor, for both C statistics
---@field susceptible? plateau.Vector for cure_c and auc
---@field cutoff? number those censored after it count as cured
---@field subdistribution? boolean

---The names are ipcw_auc, brier, clinical_auc, clinical_brier, observed, expected, harrell_c, cure_c, auc and
---auc_permuted.
---@param cohort plateau.ScoredCohort
---@param bootstrap? { samples: integer, seed: integer }
---@return table<string, any> metrics those that the cohort and its predictions give
---@return table<string, plateau.Vector> resampled NaN where a sample gives none
function core.metrics(cohort, bootstrap) end

---@class plateau.Roc
---@field observed number the share with an event by the horizon
---@field false_positive plateau.Vector empty without both a case and a control
---@field true_positive plateau.Vector
---@field threshold plateau.Vector the least prediction that counts as positive at each point

---@param cohort plateau.ScoredCohort
---@return plateau.Roc
function core.roc(cohort) end
