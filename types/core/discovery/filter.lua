---@meta
-- See include/plateau/filter.h.

---@class plateau.core
local core = {}

---A random key for each column, which depends on its standardized values alone.
---@param columns plateau.Vector[]
---@param settings { order: integer[], seed: integer, threads: integer? } every row
---@return plateau.Vector
function core.column_keys(columns, settings) end

---Columns are numbered through the versions, one after another.
---@param keys plateau.Vector[] of the genes, then of each set of knockoffs
---@param units integer[] each gene's
---@return integer[] arranged each gene's columns side by side, shuffled alike within a unit
---@return integer[] undecidable the units that have two equal copies
function core.shuffle_copies(keys, units) end

---@class plateau.Shuffle
---@field columns integer[] those that were fitted, numbered as `core.shuffle_copies` does
---@field unit_of integer[] for each gene
---@field units integer
---@field copies integer the genes themselves included
---@field undecidable integer[]

---@param importance plateau.Vector of each column
---@param effect plateau.Vector of each column
---@param shuffle plateau.Shuffle
---@return plateau.Vector importance of each unit's copies, the real one first; zero if the unit is undecidable
---@return plateau.Vector effect of each real gene; missing if it was not fitted
---@return plateau.Vector own each real gene's importance, likewise
function core.unshuffle(importance, effect, shuffle) end

---@param importance plateau.Vector 1 + knockoffs values for each unit, the real one first
---@param knockoffs integer
---@return plateau.Vector w
---@return integer[] leaders each unit's most important copy; 1 is the real one
function core.knockoff_statistics(importance, knockoffs) end

---@param w plateau.Vector
---@param knockoffs integer
---@param misplaced? plateau.Vector the chance that each unit leads and belongs on another list
---@return plateau.Vector fdr the smallest that selects each unit, or 1
function core.knockoff_filter(w, knockoffs, misplaced) end

---@param w plateau.Vector
---@param knockoffs integer
---@param level number
---@return plateau.Vector evalues
function core.knockoff_evalues(w, knockoffs, level) end

---@param directions plateau.ConditionalScores[] each of every test
---@param settings { tests: integer, group_of: integer[] }
---@return plateau.Vector w
---@return plateau.Vector fdr the smallest at which each test's W reaches the threshold, or 1
function core.averaged_filter(directions, settings) end
