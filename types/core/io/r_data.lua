---@meta

---@class plateau.core
local core = {}

---See pl_r_part in include/plateau/r_data.h.
---@class plateau.RPart
---@field kind string such as "dimension_names"
---@field columns plateau.Vector[] of numbers: one, or a matrix's
---@field texts string[] otherwise

---@param source plateau.Source
---@return plateau.RPart[]
function core.read_r_data(source) end

---@param columns plateau.Vector[]
---@param n integer their length
---@return plateau.Vector[] rows
function core.transpose(columns, n) end
