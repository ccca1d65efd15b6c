---@meta

---@class plateau.core
local core = {}

---@class plateau.GmifsSettings
---@field steps integer
---@field epsilon number
---@field tolerance number
---@field model plateau.Model
---@field threads? integer

---Each vector has one value a point, and point k follows k - 1 steps. See include/plateau/gmifs.h.
---@class plateau.GmifsPath: plateau.Path
---@field incidence { moves: plateau.Vector, forced: plateau.Vector[] }
---@field latency { moves: plateau.Vector, forced: plateau.Vector[] }
---@field intercept? plateau.Vector
---@field baseline plateau.Vector[] each of its numbers

---@param problems plateau.Problem[]
---@param settings plateau.GmifsSettings
---@return plateau.GmifsPath[]
function core.gmifs(problems, settings) end
