---@meta

---@class plateau.core
local core = {}

---@class plateau.MleJob
---@field problem plateau.Problem
---@field family string see include/plateau/latency.h
---@field cure boolean

---See include/plateau/mle.h.
---@class plateau.MleResult
---@field outcome "maximum"|"no_cure"|"unbounded"|"stalled"
---@field loglik number
---@field loglik_without_cure? number
---@field estimate plateau.Vector intercept, incidence columns, log(rate), log(shape), latency columns, q
---@field estimated boolean[]
---@field covariance plateau.Vector

---@param jobs plateau.MleJob[]
---@param threads? integer
---@return plateau.MleResult[]
function core.mle(jobs, threads) end

---The log survival of the susceptible at u = shape * log(rate * t) + risk.
---@param family string
---@param u number
---@param q? number
---@return number value
---@return number slope in u
function core.latency_log_survival(family, u, q) end

---No fit of the generalized gamma has a q beyond this, and `latency_log_survival` refuses one.
---@return integer
function core.largest_q() end
