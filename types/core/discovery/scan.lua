---@meta
-- See include/plateau/scan.h and modules.h.

---@class plateau.core
local core = {}

---Genes as normal scores, with the forced-in columns taken out. Closing it frees its memory.
---@class plateau.ScoredGenes

---@class plateau.GeneSet
---@field members integer[]
---@field weights? plateau.Vector

---@param columns plateau.Vector[]
---@param forced plateau.Vector[]
---@param n integer
---@param settings { threads: integer? }
---@return plateau.ScoredGenes
function core.score_genes(columns, forced, n, settings) end

---@param genes plateau.ScoredGenes
---@param tests { residual: plateau.Vector, spread: plateau.Vector? }[]
---@param settings { threads: integer? }
---@return { z: plateau.Vector, square: plateau.Vector }[]
function core.scan(genes, tests, settings) end

---@param genes plateau.ScoredGenes
---@return plateau.Vector
function core.gene_steps(genes) end

---@class plateau.EffectsJob
---@field forced plateau.Vector[]
---@field start plateau.Vector
---@field z plateau.Vector
---@field patient? integer[]
---@field robust? boolean
---@field threads? integer

---@param genes plateau.ScoredGenes
---@param chosen integer[]
---@param outcome plateau.Outcome
---@param job plateau.EffectsJob
---@return plateau.Vector estimate
---@return plateau.Vector variance
function core.gene_effects(genes, chosen, outcome, job) end

---@param genes plateau.ScoredGenes
---@param sets plateau.GeneSet[]
---@param settings { threads: integer? }
---@return plateau.Vector[] scores for each set, one for each patient
function core.set_scores(genes, sets, settings) end

---@param genes plateau.ScoredGenes
---@param sets plateau.GeneSet[]
---@param squares plateau.Vector[]
---@param settings { z: plateau.Vector[]?, threads: integer? } given the z of each, it tests if sets stand out
---@return { associated: plateau.Vector, stands_out: plateau.Vector? }[] p for each vector of squares
function core.test_sets(genes, sets, squares, settings) end

---@param genes plateau.ScoredGenes
---@param search { hubs: integer[], most: integer, fewest: integer, correlation: number, threads: integer? }
---@return plateau.Vector module of each gene, or 0
---@return plateau.Vector correlation with its module's score
function core.find_modules(genes, search) end

---@param genes plateau.ScoredGenes
---@param count integer
---@return plateau.Vector[] components
---@return plateau.Vector shares of the variance
function core.leading_components(genes, count) end
