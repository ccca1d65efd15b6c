---@meta

---@class plateau.core
local core = {}

---@class plateau.ForecastScores
---@field auc number NaN without both a case and a control, as are the next two
---@field brier number
---@field observed number the share with an event by the horizon
---@field false_positive plateau.Vector
---@field true_positive plateau.Vector
---@field threshold plateau.Vector the least prediction that counts as positive at each point

---Censoring-weighted scores; see include/plateau/horizon.h.
---@param time plateau.Vector
---@param event plateau.Vector
---@param predicted plateau.Vector the chance of an event by the horizon
---@param horizon number
---@return plateau.ForecastScores
function core.score_forecast(time, event, predicted, horizon) end

---Of Student's distribution.
---@param p number
---@param df number
---@return number
function core.t_quantile(p, df) end
