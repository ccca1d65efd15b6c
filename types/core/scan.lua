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
