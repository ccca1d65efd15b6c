---@meta
-- See include/plateau/covariate.h.

---@class plateau.core
local core = {}

---@param response plateau.Vector
---@param columns plateau.Vector[]
---@param weight plateau.Vector
---@param logistic? boolean
---@return plateau.Vector predictor
function core.regress_covariate(response, columns, weight, logistic) end
