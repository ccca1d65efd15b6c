---@meta

---@class plateau.core
local core = {}

---The names of those that this build has, such as "rdata freexl".
---@return string
function core.optional_libraries() end
