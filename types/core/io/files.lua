---@meta

---@class plateau.core
local core = {}

---See pl_target in include/plateau/output.h.
---@class plateau.Target
---@field path string
---@field replace? boolean
---@field compress? boolean
---@field barred? integer permission bits that the file must not have
---@field group? integer the only group that may have it

---@param path string
---@return "file"|"folder"|"other"|nil
function core.file_kind(path) end

---@param path string
---@return string? identity the same under every name of one file
function core.file_identity(path) end

---@param path string
---@return { barred: integer, group: integer? }? privacy as in a target; nil unless it is a plain file
function core.file_privacy(path) end

---Takes from an existing file the permissions that the target does not allow.
---@param target plateau.Target
function core.restrict_file(target) end

---@return string path of a new, private file in TMPDIR, which the caller removes
function core.temporary_file() end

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
