-- Splits the rows that have an outcome into the groups and strata of `km`.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local outcome = require "plateau.data.outcome"
local summary = require "plateau.data.summary"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

---@class plateau.KmSample
---@field labels string[]
---@field members integer[][] each group's rows in the frame
---@field parts plateau.Outcome[] each group's
---@field rows integer[] those of all groups, one after another
---@field all plateau.Outcome of those rows, with their strata
---@field group integer[] each one's
---@field strata? string[]
---@field notes string[]

local grouping = {}

local MOST_GROUPS = 100

---@param d plateau.Frame
---@param names string[]
---@param rows integer[]
---@return plateau.Vector codes from 1, one for each combination of values
local function stratum_codes(d, names, rows)
  local codes = list.map(rows, function()
    return 1
  end)
  for _, values in ipairs(core.take(d:vectors(names), d.size, rows)) do
    local known, count = {}, 0
    for i, value in ipairs(core.array(values)) do
      known[codes[i]] = known[codes[i]] or {}
      local within = known[codes[i]]
      count = within[value] and count or count + 1
      within[value] = within[value] or count
      codes[i] = within[value]
    end
  end
  return core.vector(codes)
end

---@param d plateau.Frame
---@param observed plateau.Outcomes
---@param settings { by: string?, strata: (string|string[])? }
---@return plateau.KmSample
function grouping.split(d, observed, settings)
  local strata = settings.strata and varlist.names(d, settings.strata)
  local rows, notes = observed.rows, {}
  if #rows == 0 then
    errors.raise "km: no row has an outcome"
  end
  for _, name in ipairs(list.concat({ settings.by }, strata or {})) do
    local values, before = core.array(d:find(name).values), #rows
    rows = list.filter(rows, function(row)
      return values[row] == values[row]
    end)
    local left_out = #rows < before and text.count(before - #rows, "row")
    notes[#notes + 1] = left_out and ("%s left out for a missing %s."):format(left_out, name) or nil
  end
  local labels, members = { "All" }, { rows }
  if settings.by then
    labels, members = summary.groups(d:find(settings.by), rows)
  end
  if #labels == 0 or #labels > MOST_GROUPS then
    errors.raise("km: '%s' has %d values, and `by` needs 1 to %d; group it first", settings.by, #labels, MOST_GROUPS)
  end
  local sample =
    { labels = labels, members = members, parts = {}, rows = {}, group = {}, strata = strata, notes = notes }
  for g, some in ipairs(members) do
    sample.parts[g] = outcome.in_rows(observed, some)
    list.append(sample.rows, some)
    for i = #sample.group + 1, #sample.rows do
      sample.group[i] = g
    end
  end
  sample.all = #members > 1 and outcome.in_rows(observed, sample.rows) or sample.parts[1]
  sample.all.stratum = strata and #members > 1 and stratum_codes(d, strata, sample.rows) or nil
  return sample
end

return grouping
