-- What the table and the pictures of margins call their quantity.

local captions = require "plateau.data.captions"
local text = require "plateau.base.text"

local wording = {}

local NAMES =
  { cured = "Cure fraction", survival = "Survival", rmst = "Restricted mean", incidence = "Cumulative incidence" }
local RELATIVE = { survival = "Relative survival", rmst = "Restricted mean of relative survival" }

---@param found plateau.Margins
---@return string
function wording.name(found)
  return found.relative and RELATIVE[found.quantity] or NAMES[found.quantity]
end

---The name, and the time if there is only one.
---@param found plateau.Margins
---@return string
function wording.quantity(found)
  if found.quantity == "cured" or found.times[2] then
    return wording.name(found)
  end
  local time = text.number(found.times[1])
  time = not found.unit and "time " .. time or time .. " " .. (time == "1" and found.unit:sub(1, -2) or found.unit)
  return ("%s %s %s"):format(wording.name(found), found.quantity == "rmst" and "up to" or "at", time)
end

---@param found plateau.Margins
---@return string
function wording.title(found)
  return wording.quantity(found) .. (found.by and ", by " .. captions.term(found.labels, found.by) or "")
end

---@param found plateau.Margins
---@return string
function wording.method(found)
  return ("Standardized: the mean prediction of %s%s%s. Intervals are by %s%s."):format(
    text.count(found.n, "patient"),
    found.over and " within their groups" or "",
    (found.by or found.at[1]) and ", each given the row's values" or "",
    found.bootstrap and ("%d bootstrap samples"):format(found.bootstrap) or "the delta method",
    found.imputations and (", and pooled over %d imputations"):format(found.imputations) or ""
  )
end

return wording
