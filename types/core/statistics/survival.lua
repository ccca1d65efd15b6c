---@meta
-- See include/plateau/survival.h.

---@class plateau.core
local core = {}

---Turnbull's curve if the outcome has intervals; else the cause's cumulative incidence, or without one Kaplan-Meier's.
---@param outcome plateau.Outcome
---@param z number how many standard errors the limits lie away
---@param cause? integer
---@return table<"time"|"at_risk"|"events"|"censored"|"estimate"|"se"|"hazard"|"lower"|"upper", plateau.Vector>
function core.survival_curve(outcome, z, cause) end

---@param outcome plateau.Outcome
---@param horizon number
---@return number mean
---@return number se
function core.restricted_mean(outcome, horizon) end

---@param time plateau.Vector
---@param event plateau.Vector
---@return number median of the times of events
---@return number last
function core.event_times(time, event) end

---@class plateau.GroupTest
---@field chi2 number
---@field df integer
---@field degrees number
---@field observed plateau.Vector
---@field expected plateau.Vector
---@field variance plateau.Vector

---The log-rank test, also for intervals; with a cause, Gray's.
---@param outcome plateau.Outcome
---@param group integer[] from 1 to `groups`
---@param groups integer
---@param cause? integer
---@return plateau.GroupTest
function core.group_test(outcome, group, groups, cause) end

---@param outcome plateau.Outcome
---@param null { survival: plateau.Vector, late_events: number, replicates: integer, seed: integer }
---@return number p_plateau
---@return number p_late
function core.plateau_tests(outcome, null) end

---@param outcome plateau.Outcome
---@param cuts plateau.Vector ascending
---@param most integer
---@param start? plateau.Vector each row's time from which they count; missing if it is never cut
---@return table<"row"|"passed"|"entry"|"time", plateau.Vector>? pieces nil if there would be more than the most
function core.cut_spells(outcome, cuts, most, start) end

---See include/plateau/population.h.
---@class plateau.Population
---@field ages plateau.Vector of the table, as are `years` and `hazards`
---@field years plateau.Vector
---@field hazards plateau.Vector
---@field sex plateau.Vector of each row, as are `age` and `year`
---@field age plateau.Vector
---@field year plateau.Vector
---@field years_a_unit number

---@param time plateau.Vector one for each row
---@param population plateau.Population
---@return plateau.Vector hazard
---@return plateau.Vector survival
function core.expected(time, population) end

---@param outcome plateau.Outcome
---@param population plateau.Population
---@param z number
---@return table<string, plateau.Vector> curve as from `core.survival_curve`
---@return number steady_until
function core.net_curve(outcome, population, z) end
