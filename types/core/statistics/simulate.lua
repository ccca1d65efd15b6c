---@meta

---@class plateau.core
local core = {}

---@param design table the fields of pl_covariate_design in include/plateau/simulate.h, and `threads`
---@return plateau.Vector[]
function core.simulate_covariates(design) end

---@param incidence plateau.Vector log odds of being susceptible
---@param latency plateau.Vector log hazard ratios
---@param design table the options of `plateau.simulate` that concern the times, and `seed`
---@return plateau.Vector time
---@return plateau.Vector event
---@return plateau.Vector cured
---@return plateau.Vector entry
---@return plateau.Vector treated from this time
function core.simulate_outcomes(incidence, latency, design) end
