---@meta

---@class plateau.core
local core = {}

---See pl_export_column in include/plateau/export.h.
---@class plateau.ExportColumn
---@field name string
---@field values plateau.Vector
---@field is_text? boolean
---@field levels? string[]
---@field label? string
---@field format? string
---@field codes? plateau.Vector
---@field value_labels? string[]

---@param target plateau.Target
---@param columns plateau.ExportColumn[]
---@param rows integer
---@param delimiter? string without one, the file is Stata's
function core.write_table(target, columns, rows, delimiter) end
