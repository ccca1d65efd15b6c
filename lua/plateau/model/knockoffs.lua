-- Knockoffs: stand-ins for the candidates that share their joint distribution but know nothing of the outcome.

local core = require "plateau.core"

local knockoffs = {}

---@class plateau.Sampler: plateau.KnockoffFacts
---@field model userdata
---@field threads? integer
local Sampler = {}
Sampler.__index = Sampler

---@param seed integer
---@return plateau.Vector[][] copies copy c of column j is `copies[c][j]`, on the column's own scale
function Sampler:draw(seed)
  return core.draw_knockoffs(self.model, { seed = seed, threads = self.threads })
end

---Does the costly part of a construction, which any number of draws can then share.
---@param columns plateau.Vector[]
---@param forced plateau.Vector[] the knockoffs are conditional on these
---@param n integer
---@param settings plateau.KnockoffSettings
---@return plateau.Sampler
function knockoffs.sampler(columns, forced, n, settings)
  local model, sampler = core.knockoff_sampler(columns, forced, n, settings)
  ---@cast sampler plateau.Sampler
  sampler.model, sampler.threads = model, settings.threads
  return setmetatable(sampler, Sampler)
end

return knockoffs
