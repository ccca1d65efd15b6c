---@meta

---@class plateau.core
local core = {}

---P(Z <= z), accurate far into the lower tail.
---@param z number
---@return number
function core.normal_cdf(z) end

---@param p number
---@return number
function core.normal_quantile(p) end

---P(X > x) for a chi-square variable.
---@param x number
---@param df number
---@return number
function core.chi2_tail(x, df) end
