---@meta
-- See include/plateau/filter.h.

---@class plateau.core
local core = {}

---A random number for each column that depends on its standardized values alone.
---@param columns plateau.Vector[]
---@param order integer[] every row once
---@param seed integer
---@return plateau.Vector
function core.fingerprints(columns, order, seed) end

---@param importance plateau.Vector 1 + knockoffs values for each unit, the real one first
---@param knockoffs integer
---@return plateau.Vector w
function core.knockoff_statistics(importance, knockoffs) end

---@param w plateau.Vector
---@param knockoffs integer
---@return plateau.Vector fdr the smallest that selects each unit, or 1
function core.knockoff_filter(w, knockoffs) end

---@param w plateau.Vector
---@param knockoffs integer
---@param level number
---@return plateau.Vector evalues
function core.knockoff_evalues(w, knockoffs, level) end
