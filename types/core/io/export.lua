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

---See pl_sheet_cell in include/plateau/documents.h, but rows and columns count from 1.
---@class plateau.SheetCell
---@field row integer
---@field column integer
---@field span? integer
---@field text? string
---@field number? number
---@field format? string
---@field height? number
---@field side? "left"|"center"|"right"
---@field indent? integer
---@field bold? boolean
---@field rule_above? boolean
---@field rule_below? boolean

---@param path string
---@param sheets table[] each a plateau.WrittenSheet whose widths are a vector
function core.write_workbook(path, sheets) end

---The bytes of a zip archive.
---@param parts { names: string[], contents: string[] }
---@return string
function core.zip(parts) end
