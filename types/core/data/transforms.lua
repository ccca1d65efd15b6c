---@meta

---@class plateau.core
local core = {}

---@param columns plateau.Vector[]
---@param n integer
---@return integer[] rows those with no missing value
---@return integer? column the place of the first infinite value, if there is one
---@return integer? row
function core.complete_rows(columns, n) end

---The same, with the number of those rows in their place.
---@param columns plateau.Vector[]
---@param n integer
---@return integer count
---@return integer? column
---@return integer? row
function core.count_complete(columns, n) end

---@param columns plateau.Vector[]
---@param n integer
---@return integer[] counts of the values that are not missing
function core.count_present(columns, n) end

---@param columns plateau.Vector[]
---@param n integer
---@return plateau.Vector by_row how many values each row lacks
---@return plateau.Vector by_column
function core.count_missing(columns, n) end

---One entry a column, over its values that are not missing. `zeros` is their share.
---@alias plateau.Summaries table<"present"|"mean"|"sd"|"min"|"max"|"zeros", plateau.Vector>

---@param columns plateau.Vector[]
---@param n integer
---@param rows? integer[]|plateau.Vector by default all
---@return plateau.Summaries
function core.summarize(columns, n, rows) end

---@param columns plateau.Vector[]
---@param n integer
---@param rows? integer[]|plateau.Vector by default all
---@param shares plateau.Vector
---@return plateau.Vector[] quantiles for each column, one for each share
function core.column_quantiles(columns, n, rows, shares) end

---@param columns plateau.Vector[]
---@param n integer
---@return plateau.Vector totals of each row's values that are not missing
function core.row_totals(columns, n) end

---log2((x + offset) * scale[row]).
---@param columns plateau.Vector[]
---@param n integer
---@param offset number
---@param scale? plateau.Vector
---@return plateau.Vector[]
---@return integer? column the place of the first cell with no logarithm, which spoils the result
---@return integer? row
function core.log2(columns, n, offset, scale) end

---@param columns plateau.Vector[]
---@param n integer
---@param fills plateau.Vector one for each column
---@return plateau.Vector[]
function core.fill_missing(columns, n, fills) end

---@param columns plateau.Vector[]
---@param n integer
---@param shares plateau.Vector
---@param quantiles plateau.Vector[] as from `core.column_quantiles`
---@return plateau.Vector[]
function core.normal_scores(columns, n, shares, quantiles) end

---Each column followed by its partner.
---@param above plateau.Vector[]
---@param n integer
---@param below plateau.Vector[]
---@param more integer the length of those below
---@return plateau.Vector[]
function core.stack(above, n, below, more) end
