---@meta

---@class plateau.core
local core = {}

---See include/plateau/statistical.h.
---@class plateau.StatisticalFile
---@field columns plateau.Column[]
---@field variables { name: string, label: string?, format: string?, label_set: string? }[]
---@field label_sets table<string, table<number, string>>
---@field missing_label_sets table<string, table<string, string>> by letter
---@field deleted integer
---@field declared_missing integer

---@param source plateau.Source
---@param kind "dta"|"sav"|"sas7bdat"|"xpt"|"sas7bcat"
---@param encoding? string
---@return plateau.StatisticalFile
function core.read_statistical(source, kind, encoding) end
