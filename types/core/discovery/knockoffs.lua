---@meta

---@class plateau.core
local core = {}

---@class plateau.KnockoffSettings
---@field knockoffs? "gaussian"|"shrinkage"|"copula"|"deep"
---@field copies? integer jointly exchangeable; 1 by default
---@field groups? number candidates whose mean absolute correlation reaches this form a group
---@field names? string[] with them, the order of the columns does not matter
---@field seed integer
---@field threads? integer

---@class plateau.KnockoffFacts
---@field factors integer
---@field links integer coefficients in the sparse precision
---@field shrinkage number
---@field constant integer[] positions of the columns that are their own knockoffs
---@field duplicates integer[] positions of the columns that copy another
---@field groups? integer[] each column's group, numbered in order of appearance
---@field machine? plateau.MachineFacts

---@alias plateau.MachineLoss table<"mmd_full"|"mmd_partial"|"moments"|"sizes"|"correlation", number>

---@class plateau.MachineFacts
---@field steps integer of training behind the weights that were kept; 0 if none improved on the copula
---@field held_out integer rows
---@field before plateau.MachineLoss on the held-out rows
---@field after plateau.MachineLoss

---@class plateau.SwapTest
---@field compared integer pairs that were not tied
---@field higher integer pairs in which the real column scored higher
---@field p number

---See include/plateau/knockoffs.h.
---@param columns plateau.Vector[]
---@param forced plateau.Vector[]?
---@param n integer
---@param settings plateau.KnockoffSettings
---@return userdata sampler
---@return plateau.KnockoffFacts
function core.knockoff_sampler(columns, forced, n, settings) end

---@param sampler userdata Gaussian or copula
---@param settings { copies: integer, threads: integer? }
---@return userdata sampler that shares its model
function core.sampler_with_copies(sampler, settings) end

---@param sampler userdata
---@param settings { seed: integer, threads: integer? }
---@return userdata drawing what its copies share
function core.begin_knockoffs(sampler, settings) end

---@param drawing userdata
---@param settings { copy: integer, overwrite: plateau.Vector[]?, threads: integer? } an earlier copy that is done with
---@return plateau.Vector[] copy
function core.knockoff_copy(drawing, settings) end

---@param columns plateau.Vector[]
---@param forced plateau.Vector[]?
---@param n integer
---@param settings { seed: integer, names: string[]?, groups: integer[]?, threads: integer? }
---@param knockoffs plateau.Vector[]
---@return plateau.Vector correlation
---@return plateau.SwapTest[] by margin, correlation and tails
function core.diagnose_knockoffs(columns, forced, n, settings, knockoffs) end

---@class plateau.ConditionalFacts
---@field factors integer
---@field constant integer[]
---@field duplicates integer[]
---@field group_of integer[] for each column, its group's test, or else its own
---@field unexplained plateau.Vector for each test, the share of its variance that the other columns leave

---See include/plateau/conditional.h.
---@param columns plateau.Vector[]
---@param forced plateau.Vector[]?
---@param n integer
---@param settings { groups: number, copula: boolean?, names: string[]?, threads: integer? }
---@return userdata model
---@return plateau.ConditionalFacts
function core.conditional_model(columns, forced, n, settings) end

---@alias plateau.ConditionalScores table<"centre"|"spread"|"z", plateau.Vector>

---@param model userdata
---@param residuals plateau.Vector[]
---@param tests integer[]
---@return plateau.ConditionalScores[]
function core.conditional_scores(model, residuals, tests) end
