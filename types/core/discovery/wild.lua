---@meta

---@class plateau.core
local core = {}

---Moves each wild value to the nearest value of its column that is not wild. See include/plateau/wild.h.
---@param columns plateau.Vector[] without missing values
---@param n integer
---@param settings { threads: integer? }
---@return plateau.Vector[] columns the same vector where nothing changed
---@return integer[] changed positions of the columns
---@return integer cells
function core.winsorize_wild(columns, n, settings) end
