---@meta

---@class plateau.core
local core = {}

---@class plateau.KnockoffSettings
---@field knockoffs? "gaussian"|"shrinkage"|"copula"|"deep"
---@field copies? integer jointly exchangeable; 1 by default
---@field names? string[] with them, the order of the columns does not matter
---@field seed integer
---@field threads? integer

---@class plateau.KnockoffFacts
---@field factors integer
---@field links integer coefficients in the sparse precision
---@field shrinkage number
---@field constant integer[] positions of the columns that are their own knockoffs
---@field duplicates integer[] positions of the columns that copy another

---See include/plateau/knockoffs.h.
---@param columns plateau.Vector[]
---@param forced plateau.Vector[]?
---@param n integer
---@param settings plateau.KnockoffSettings
---@return userdata sampler
---@return plateau.KnockoffFacts
function core.knockoff_sampler(columns, forced, n, settings) end

---@param sampler userdata
---@param settings { seed: integer, threads: integer? }
---@return plateau.Vector[][] copies
function core.draw_knockoffs(sampler, settings) end
