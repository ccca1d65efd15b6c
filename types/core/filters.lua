---@meta

---@class plateau.core
local core = {}

---@param columns plateau.Vector[]
---@param n integer
---@return integer[] rows those with no missing value
---@return integer? column the place of the first infinite value, if there is one
---@return integer? row
function core.complete_rows(columns, n) end
