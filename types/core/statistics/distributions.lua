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

---P(X > x) for an F variable. A two-sided t test is `f_tail(t ^ 2, 1, df)`.
---@param x number
---@param df1 number
---@param df2 number may be infinite
---@return number
function core.f_tail(x, df1, df2) end

---Of Student's distribution.
---@param p number
---@param df number may be infinite
---@return number
function core.t_quantile(p, df) end

---Fisher's test of a table of any shape, by random tables with its margins. They are the same in every run.
---@param counts plateau.Vector row by row
---@param rows integer
---@param draws integer
---@return number p
function core.simulate_fisher(counts, rows, draws) end
