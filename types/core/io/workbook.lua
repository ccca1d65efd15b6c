---@meta

---@class plateau.core
local core = {}

---Each element is a table of its attributes, with its own name in `tag` and its parent's in `parent`.
---@param source plateau.Source with content
---@param wanted { part: string, names: string[] }
---@return table<string, string>[]
function core.workbook_elements(source, wanted) end

---See pl_workbook_sheet in include/plateau/workbook.h.
---@param source plateau.Source with content
---@param sheet { part: string, strings_part: string?, from_1904: boolean?, decimal_comma: boolean? }
---@param styles plateau.Vector
---@return string text
---@return integer merged
function core.workbook_sheet(source, sheet, styles) end

---See pl_sheet_number.
---@param value number
---@param style integer what the cell's style means
---@param sheet { from_1904: boolean?, decimal_comma: boolean? }
---@return string
function core.sheet_number(value, style, sheet) end

---For each worksheet of an .xls file, its `name`, and its texts at 256 * row + column, which count from 0.
---@param source plateau.Source with content
---@return table<integer|"name", string>[]
function core.xls_texts(source) end
