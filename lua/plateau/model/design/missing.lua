-- Candidates with gaps. A scattered gap takes its column's mean in the training rows, which never sees the outcome.
-- A column or a row that is mostly gaps is left out.

local core = require "plateau.core"
local list = require "plateau.base.list"

local missing = {}

local MOSTLY = 0.5
-- A model that never met a gap in training tolerates only this share of its candidates missing in a new patient.
local SCATTERED = 0.05

---@param vectors plateau.Vector[]
---@param n integer
---@param training? integer[] the rows whose means fill the gaps; by default all
---@return plateau.Vector[]
function missing.filled(vectors, n, training)
  local _, gaps = core.count_missing(vectors, n)
  local places = list.filter(list.range(#vectors), function(j)
    return gaps[j] > 0
  end)
  local some, filled = list.map(places, function(j)
    return vectors[j]
  end), list.concat(vectors)
  local means = list.map(core.summarize(some, n, training).mean, function(mean)
    return mean == mean and mean or 0
  end)
  for k, vector in ipairs(core.fill_missing(some, n, core.vector(means))) do
    filled[places[k]] = vector
  end
  return filled
end

---@class plateau.Imputed
---@field cells integer values that were filled
---@field variables integer that had them
---@field dropped string[] candidates that were mostly missing

---Which candidates and rows have enough values to stay.
---@param d plateau.Frame
---@param rows integer[]
---@param names string[]
---@return integer[] rows
---@return plateau.Imputed
function missing.triage(d, rows, names)
  local function count()
    local vectors = d:vectors(names)
    return core.count_missing(#rows < d.size and core.gather(vectors, d.size, rows) or vectors, #rows)
  end
  local function keep_rows(most)
    local gaps = count()
    rows = list.filter(rows, function(_, i)
      return gaps[i] <= most
    end)
  end
  -- Patients who were never measured must not count against the variables.
  keep_rows(#names - 1)
  local _, gaps = count()
  local dropped = list.filter(names, function(_, j)
    return gaps[j] > MOSTLY * #rows
  end)
  names = list.without(names, dropped)
  keep_rows(MOSTLY * #names)
  rows = names[1] and rows or {}
  local imputed = { cells = 0, variables = 0, dropped = dropped }
  for _, cells in ipairs((select(2, count()))) do
    imputed.cells, imputed.variables = imputed.cells + math.floor(cells), imputed.variables + (cells > 0 and 1 or 0)
  end
  return rows, imputed
end

---Fills the gaps in new patients' candidates with the training means.
---@param model plateau.Fit
---@param columns plateau.Columns the values of its terms, which this changes
---@param n integer
---@return plateau.Vector? lacking NaN in the rows that lack too many to be predicted, and otherwise 0
---@return integer rows how many were filled
function missing.fill_new(model, columns, n)
  local distinct, seen = {}, {}
  for part, terms in pairs(model.imputed and model.terms or {}) do
    for j, term in ipairs(terms) do
      if not (term.forced or seen[term.variable]) then
        distinct[#distinct + 1], seen[term.variable] = columns[part][j], true
      end
    end
  end
  if core.count_complete(distinct, n) == n then
    return nil, 0
  end
  for part, terms in pairs(model.terms) do
    columns[part] = core.fill_missing(
      columns[part],
      n,
      core.vector(list.map(terms, function(term)
        return term.forced and 0 / 0 or term.mean
      end))
    )
  end
  local most, filled = #distinct * (model.imputed.cells > 0 and MOSTLY or SCATTERED), 0
  local lacking = list.map((core.count_missing(distinct, n)), function(gaps)
    filled = filled + (gaps > 0 and gaps <= most and 1 or 0)
    return gaps > most and 0 / 0 or 0
  end)
  return core.vector(lacking), filled
end

return missing
