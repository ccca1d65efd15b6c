---@meta

---@class plateau.core
local core = {}

---The positions of the texts in the order of their bytes. For a genome's names it is far quicker than `table.sort`.
---@param texts string[]
---@return integer[]
function core.text_order(texts) end
