---@meta

---@class plateau.core
local core = {}

---A seed for one purpose, unrelated to those for others: `core.derive_seed(seed, "split", 3)`.
---@param seed integer
---@param ... string|integer
---@return integer
function core.derive_seed(seed, ...) end

---@param count integer
---@param seed integer
---@return plateau.Vector
function core.uniform(count, seed) end

---@param count integer
---@param seed integer
---@return plateau.Vector
function core.normal(count, seed) end

---@param count integer
---@param seed integer
---@return integer[]
function core.permutation(count, seed) end
