---@meta

---@class plateau.core
local core = {}

---See pl_target in include/plateau/output.h.
---@class plateau.Target
---@field path string
---@field replace? boolean
---@field compress? boolean

---@param path string
---@return "file"|"folder"|"other"|nil
function core.file_kind(path) end

---@param path string
---@return boolean? made
---@return string? cause
function core.make_folder(path) end

---@param path string
---@return string[]? names in any order
---@return string? cause
function core.list_folder(path) end

---@param target plateau.Target
---@param content string
function core.write_file(target, content) end
