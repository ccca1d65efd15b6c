-- What is particular to the tables of some registries and databases, in whatever format they were saved.

local barcodes = require "plateau.data.barcodes"
local column = require "plateau.data.column"
local core = require "plateau.core"
local counts = require "plateau.io.formats.counts"
local list = require "plateau.base.list"

local exports = {}

local SEER_MONTHS = list.positions { "Survival months", "Survival.months", "srv_time_mon", "SRV_TIME_MON" }
local SEER_UNKNOWN = 9999

---@param d plateau.Frame
---@param notes string[]
---@return plateau.Frame
local function without_unknown_months(d, notes)
  for _, name in ipairs(list.keys(SEER_MONTHS)) do
    local months, unknown = d.columns[name], 0
    if months and months.type == "number" then
      local known = list.map(core.array(months.values), function(value)
        unknown = unknown + (value == SEER_UNKNOWN and 1 or 0)
        return value == SEER_UNKNOWN and 0 / 0 or value
      end)
      if unknown > 0 then
        d = d:with({ name }, { column.with_values(months, core.vector(known)) })
        notes[#notes + 1] = ("In '%s', SEER's code 9999 for unknown is missing; rows: %d."):format(name, unknown)
      end
    end
  end
  return d
end

---@param d plateau.Frame
---@return string?
local function redcap_note(d)
  local format = "REDCap gives a row for each visit or repeated form. For one row a patient, write something like"
    .. " 'collapse (firstnm) age (min) first = date (max) last = date event, by(%s)'."
  return (d.columns.redcap_event_name or d.columns.redcap_repeat_instrument) and format:format(d.order[1]) or nil
end

---The data without what is not data, with notes on what the user must still do.
---@param d plateau.Frame
---@param notes string[] added to
---@return plateau.Frame
function exports.tidy(d, notes)
  d = without_unknown_months(counts.without_totals(d, notes), notes)
  notes[#notes + 1] = redcap_note(d)
  notes[#notes + 1] = barcodes.note(d.columns[d.order[1]])
  return d
end

return exports
