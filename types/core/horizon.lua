---@meta

---@class plateau.core
local core = {}

---@class plateau.ForecastScores
---@field auc number NaN without both a case and a control, as are the next two
---@field brier number
---@field observed number the share with an event by the horizon
---@field false_positive plateau.Vector
---@field true_positive plateau.Vector

---Censoring-weighted scores; see include/plateau/horizon.h.
---@param time plateau.Vector
---@param event plateau.Vector
---@param predicted plateau.Vector the chance of an event by the horizon
---@param horizon number
---@return plateau.ForecastScores
function core.score_forecast(time, event, predicted, horizon) end
