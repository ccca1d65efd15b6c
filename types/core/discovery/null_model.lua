---@meta
-- See include/plateau/residuals.h.

---@class plateau.core
local core = {}

---@alias plateau.ResidualName "hazard"|"both"|"incidence"|"latency"|"plateau"|"cure"|"timing"

---@param outcome plateau.Outcome
---@param model { predictor: plateau.Vector?, horizon: number, uncured: number? }
---@return table<plateau.ResidualName, plateau.Vector>
---@return plateau.Vector chance of an event by the horizon
function core.null_residuals(outcome, model) end

---@param outcome plateau.Outcome
---@return number horizon
---@return number steady
function core.reliable_horizon(outcome) end
