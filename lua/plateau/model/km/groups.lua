-- Splits the rows that have an outcome into the groups and strata of `km`.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

---@class plateau.KmSample
---@field labels string[]
---@field values number[] each group's, of the variable that makes them
---@field members plateau.Vector[] each group's rows in the frame
---@field parts plateau.Outcome[] each group's
---@field all plateau.Outcome of all their rows, with their strata
---@field group plateau.Vector each of those rows'
---@field is_sampled boolean there are weights or recurrent events, so counts do not give variances
---@field strata? string[]
---@field notes string[]

local grouping = {}

local MOST_GROUPS = 100

---@param d plateau.Frame
---@param rows plateau.Vector
---@param names string[]
---@return plateau.Vector rows those that have all the variables
---@return string[] notes
local function complete(d, rows, names)
  local notes = {}
  for _, name in ipairs(names) do
    local known = vector.where({ "untrue", { "missing", vector.at(d:find(name).values, rows) } }, #rows)
    if #known < #rows then
      notes[#notes + 1] = ("%s left out for a missing %s."):format(text.count(#rows - #known, "row"), name)
      rows = vector.at(rows, known)
    end
  end
  return rows, notes
end

---@param d plateau.Frame
---@param observed plateau.Outcomes
---@param settings { by: string?, strata: (string|string[])? }
---@return plateau.KmSample
function grouping.split(d, observed, settings)
  local strata, by = settings.strata and varlist.names(d, settings.strata), settings.by and d:find(settings.by)
  if #observed.rows == 0 then
    errors.raise "km: no row has an outcome"
  end
  local rows, notes = complete(d, core.vector(observed.rows), list.concat({ settings.by }, strata or {}))
  -- In order of time, so that no later step has to sort or to jump about in memory.
  rows = vector.at(rows, core.order_rows({ vector.at(observed.time, rows) }, #rows))
  local key = by and vector.at(column.sort_key(by), rows) or vector.of(1, #rows)
  local groups = core.group_rows({ key }, #rows)
  if groups.count == 0 or groups.count > MOST_GROUPS then
    local message = "km: '%s' has %d values, and `by` needs 1 to %d; group it first"
    errors.raise(message, settings.by, groups.count, MOST_GROUPS)
  end
  local all = outcome.in_rows(observed, core.array(rows))
  local sample = { all = all, group = groups.of, strata = strata, notes = notes }
  sample.is_sampled = all.weight ~= nil or (observed.recurrent or 0) > 0
  sample.labels, sample.values, sample.members, sample.parts = {}, {}, {}, {}
  for g = 1, groups.count do
    local places = vector.where({ "equal", groups.of, g }, #rows)
    sample.members[g], sample.parts[g] =
      vector.at(rows, places), groups.count > 1 and all:take(core.array(places)) or all
    sample.values[g] = by and by.values[rows[groups.first[g]]] or 1
    sample.labels[g] = by and column.show(by, sample.values[g]) or "All"
  end
  all.stratum = strata and groups.count > 1 and core.group_rows(core.gather(d:vectors(strata), d.size, rows), #rows).of
    or nil
  return sample
end

return grouping
