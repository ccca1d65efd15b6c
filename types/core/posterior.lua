---@meta

---@class plateau.core
local core = {}

---@class plateau.PosteriorSettings
---@field copies integer adjacent candidates that stand for one gene, itself included
---@field exponential? boolean
---@field rounds integer
---@field order integer[] every row once
---@field seed integer
---@field threads? integer

---For each candidate, the probability that its gene is in as that copy, and its mean standardized coefficient.
---See include/plateau/posterior.h.
---@param problem plateau.Problem
---@param settings plateau.PosteriorSettings
---@return table<plateau.Part, { probability: plateau.Vector, effect: plateau.Vector }>
function core.posterior(problem, settings) end
