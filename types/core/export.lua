---@meta

---@class plateau.core
local core = {}

---See pl_export_column in include/plateau/export.h.
---@class plateau.ExportColumn
---@field name string
---@field values plateau.Vector
---@field type? "number"|"text"|"date"
---@field levels? string[]
---@field label? string
---@field format? string
---@field label_set? string
---@field codes? plateau.Vector
---@field value_labels? string[]

---Stata's .a to .z: a NaN that carries the letter.
---@param letter string
---@return number
function core.lettered_missing(letter) end

---@param target plateau.Target
---@param columns plateau.ExportColumn[]
---@param rows integer
---@param delimiter? string without one, the file is Stata's
function core.write_table(target, columns, rows, delimiter) end
