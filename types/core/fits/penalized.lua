---@meta

---@class plateau.core
local core = {}

---A problem and what to fit to it; see include/plateau/penalized.h.
---@class plateau.PenalizedJob: plateau.Problem
---@field model plateau.Model
---@field penalty? "enet"|"mcp"|"scad"
---@field alpha? number
---@field gamma? number
---@field sign_penalty? number
---@field weights? table<plateau.Part, plateau.Vector>
---@field lambda? table<plateau.Part, plateau.Vector> without it, the path gives only `largest_lambda` and `noise`
---@field run_length? integer
---@field start? plateau.PenalizedPoint where an earlier grid of this job ended
---@field most_candidates? integer
---@field most_iterations? integer
---@field tolerance? number
---@field covariance? boolean
---@field scores_only? boolean leaves the estimates out of all points but the last

---@class plateau.PenalizedPoint
---@field converged boolean
---@field loglik number
---@field score number
---@field count integer of non-zero coefficients
---@field intercept? number
---@field coefficients table<plateau.Part, table<integer, number>>
---@field unidentified table<plateau.Part, table<integer, number>>
---@field baseline plateau.Vector its numbers, or the cumulative hazard at each event time
---@field covariance? plateau.Vector row by row: the intercept if there is one, then `covered`
---@field covered? { part: plateau.Part, column: integer }[]

---@class plateau.PenalizedPath
---@field points (plateau.PenalizedPoint|false)[] false where the fit saturated
---@field null plateau.PenalizedPoint the fit without candidates
---@field event_times? plateau.Vector
---@field largest_lambda table<plateau.Part, number> for a job without lambdas
---@field noise table<plateau.Part, number> likewise

---@param jobs plateau.PenalizedJob[]
---@param settings { threads: integer? }
---@return plateau.PenalizedPath[]
function core.penalized_paths(jobs, settings) end
