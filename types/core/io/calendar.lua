---@meta

---@class plateau.core
local core = {}

---The texts as days since 1970, in each order of day, month and year that reads them all. See pl_date_readings.
---@param texts string[]
---@param gaps table<string, any> texts that are missing; there must be another
---@param last_year? integer
---@return { DMY: plateau.Vector?, MDY: plateau.Vector?, YMD: plateau.Vector? }
function core.read_dates(texts, gaps, last_year) end

---(count + plus) * times / over, for another origin and unit of time. A missing value keeps its letter.
---@param counts plateau.Vector
---@param change { plus: number?, times: number?, over: number?, round: boolean? }
---@return plateau.Vector
---@return boolean whole whether no result has a fraction
function core.recount(counts, change) end
