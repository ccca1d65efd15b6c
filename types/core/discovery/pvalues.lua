---@meta
-- See include/plateau/pvalues.h.

---@class plateau.core
local core = {}

---@param z plateau.Vector
---@return plateau.Vector p
function core.two_sided(z) end

---@param p plateau.Vector[]
---@param count integer the length of each
---@param weights plateau.Vector
---@return plateau.Vector
function core.combine_p(p, count, weights) end

---@param p plateau.Vector
---@return plateau.Vector
function core.q_values(p) end
