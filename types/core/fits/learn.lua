---@meta

---@class plateau.core
local core = {}

---@alias plateau.ByPart table<plateau.Part, plateau.Vector>

---See include/plateau/learn.h.
---@class plateau.Learning: plateau.Problem
---@field model plateau.Model
---@field threads? integer

---@class plateau.OffsetFit
---@field loglik number
---@field intercept? number
---@field baseline plateau.Vector
---@field event_times? plateau.Vector
---@field incidence { forced: plateau.Vector, information: number }
---@field latency { forced: plateau.Vector, information: number }

---Fits the intercept, the baseline and the forced-in columns, with the scores added to the predictors.
---@param job plateau.Learning
---@param scores plateau.ByPart an absent one is zero
---@return plateau.OffsetFit
function core.fit_around(job, scores) end

---The dense model, averaged over its priors and their scales.
---@param job plateau.Learning
---@param priors { latency_share: number, correlation: number }[]
---@return { effect: plateau.ByPart, held_out: plateau.ByPart, parameters: number, log_bayes_factor: number }
function core.ridge(job, priors) end

---@alias plateau.Imitated { genes: integer[], score: plateau.Vector, weight: number }

---The standardized effects of the few genes that best imitate the scores.
---@param problem plateau.Problem
---@param target { most: integer, incidence: plateau.Imitated, latency: plateau.Imitated }
---@return plateau.ByPart
function core.imitate(problem, target) end

---One part's trees; see include/plateau/trees.h.
---@class plateau.Grown
---@field gene plateau.Vector
---@field value plateau.Vector
---@field importance plateau.Vector
---@field held_out plateau.Vector
---@field count integer

---Boosts if it is given folds, and otherwise grows a forest.
---@param job plateau.Learning
---@param settings { trees: integer, depth: integer, seed: integer, apart: boolean?, folds: integer?, fold_of: table? }
---@return table<plateau.Part, plateau.Grown>
function core.grow_trees(job, settings) end

---@param gene plateau.Vector
---@param value plateau.Vector
---@param columns plateau.Vector[]
---@param n integer
---@param means plateau.Vector
---@param sds plateau.Vector
---@return plateau.Vector
function core.tree_scores(gene, value, columns, n, means, sds) end
