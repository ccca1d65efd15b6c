---@meta
-- See include/plateau/survival.h.

---@class plateau.core
local core = {}

---@param time plateau.Vector
---@param event plateau.Vector
---@return table<"time"|"at_risk"|"events"|"censored"|"survival"|"greenwood", plateau.Vector>
function core.kaplan_meier(time, event) end

---@param time plateau.Vector
---@param event plateau.Vector
---@return number median of the times of events
---@return number last
function core.event_times(time, event) end

---@param time plateau.Vector
---@param event plateau.Vector
---@param group integer[] from 1 to `groups`
---@param groups integer
---@return { chi2: number, df: integer, observed: plateau.Vector, expected: plateau.Vector }
function core.logrank(time, event, group, groups) end

---@param time plateau.Vector
---@param event plateau.Vector
---@param null { shape: number, rate: number, replicates: integer, seed: integer }
---@return number p
function core.plateau_test(time, event, null) end
