---@meta

---@class plateau.core
local core = {}

---@param columns plateau.Vector[]
---@param n integer
---@return plateau.Vector by_row how many values each row lacks
---@return plateau.Vector by_column
function core.count_missing(columns, n) end
