---@meta

---@class plateau.core
local core = {}

---See include/plateau/sketch.h.
---@param columns plateau.Vector[]
---@param n integer
---@param settings { bits: integer, stride: integer, buckets: integer }
---@return plateau.Vector sums
---@return integer distinct
---@return integer repeated
function core.sketch_rows(columns, n, settings) end
