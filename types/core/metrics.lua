---@meta

---@class plateau.core
local core = {}

---@class plateau.ScoredCohort
---@field time plateau.Vector
---@field event plateau.Vector
---@field cutoff? number those censored after it count as cured
---@field risk? plateau.Vector the latency predictor, for both C statistics
---@field susceptible? plateau.Vector for cure_c and auc

---A metric is NaN if the cohort has no pair to compare. See include/plateau/metrics.h.
---@param cohort plateau.ScoredCohort without missing values
---@return { harrell_c: number?, cure_c: number?, auc: number? }
function core.metrics(cohort) end
