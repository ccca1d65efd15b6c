---@meta

---@class plateau.core
local core = {}

---See include/plateau/derivatives.h. Both are nil if a column is redundant or the likelihood is not finite.
---@param job plateau.MaximumJob with a `start`
---@return plateau.Vector? score
---@return plateau.Vector? information square
function core.derivatives(job) end
