---@meta

---@class plateau.core
local core = {}

---@param values number[]
---@return plateau.Vector
function core.vector(values) end

---@param values table<integer, number> by position; the others are zero
---@param length integer
---@return plateau.Vector
function core.sparse_vector(values, length) end

---@param vector plateau.Vector
---@return number[]
function core.array(vector) end

---The rows sorted by the first key, ties by the next, and so on. Full ties go by row number.
---@param keys plateau.Vector[] with no missing value in these rows
---@param n integer the length of each key
---@param rows integer[]
---@return integer[]
function core.sort_rows(keys, n, rows) end

---@param columns plateau.Vector[] without missing values
---@param n integer
---@return plateau.Vector means
---@return plateau.Vector sds divisor n - 1; zero for a constant column
function core.moments(columns, n) end

---intercept + sum of weight * (column - centre). Each row's result depends on that row alone.
---@param columns plateau.Vector[]
---@param n integer
---@param weights plateau.Vector
---@param centres? plateau.Vector
---@param intercept? number
---@return plateau.Vector
function core.combine(columns, n, weights, centres, intercept) end

---Curves of any lengths at one length: a curve that ended early carries its last value.
---@param curves plateau.Vector[]
---@param points integer
---@return plateau.Vector[] carried
---@return plateau.Vector mean at each point
---@return plateau.Vector se its standard error; NaN for one curve
function core.average_curves(curves, points) end
