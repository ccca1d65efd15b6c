---@meta

---@class plateau.core
local core = {}

---@param value any
---@param indented? boolean
---@return string
function core.encode_json(value, indented) end

---@param text string
---@return any
function core.decode_json(text) end
