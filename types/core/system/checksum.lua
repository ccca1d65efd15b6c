---@meta

---@class plateau.core
local core = {}

---@return string checksum of the C and Lua sources that this module was built with
function core.checksum() end
