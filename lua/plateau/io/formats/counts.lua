-- Read counts as HTSeq and STAR write them: without a header, and with rows for the reads that are in no gene.

local list = require "plateau.base.list"
local text = require "plateau.base.text"

local counts = {}

local NO_FEATURE = { "__no_feature", "no_feature", "N_noFeature" }
-- stylua: ignore
local TOTALS = list.positions(list.concat(NO_FEATURE, {
  "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique",
  "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique",
  "N_unmapped", "N_multimapping", "N_ambiguous",
}))
local STAR_NAMES = { "gene", "unstranded", "stranded_first", "stranded_second" }
local MOST_TOTALS = 5

---Those of the names that are such totals. "ambiguous" alone is not one.
---@param names string[]
---@return string[]
local function totals_among(names)
  local found, sure = {}, false
  for i = 1, #names do
    local name = names[i]
    if TOTALS[name] then
      found[#found + 1], sure = name, sure or TOTALS[name] <= #NO_FEATURE or name:find "^N?_" ~= nil
    end
  end
  return sure and found or {}
end

---The totals among the rows, which stand first or last.
---@param first? plateau.Column
---@return string[]
local function totals_in(first)
  local levels = first and first.levels or {}
  local ends = table.move(levels, math.max(1, #levels - MOST_TOTALS + 1), #levels, 1, {})
  return list.unique(totals_among(list.append(ends, list.first(levels, MOST_TOTALS))))
end

---Whether the supposed header is the first gene's row.
---@param cells string[]
---@param found? plateau.FileTable as read with that header
---@return boolean
function counts.lacks_header(cells, found)
  local first = cells[1] or ""
  if #cells < 2 or not cells[#cells]:find "^%d+$" then
    return false
  elseif first == "N_unmapped" or first:find "^ENS%u*[GT]%d%d%d%d%d%d" then
    return true
  end
  local is_heading = first == ""
    or first:lower():find "^gene%A*[ins]?%l*$"
    or list.positions({ "id", "name", "symbol", "feature" })[first:lower()]
  return found ~= nil and not is_heading and (totals_among(found.names)[1] or totals_in(found.columns[1])[1]) ~= nil
end

---Names for a file that has none. A single sample goes by the file's name.
---@param cells string[] its first row
---@param path string
---@param transposed? boolean
---@return string[]
function counts.names(cells, path, transposed)
  if cells[1] == "N_unmapped" and #cells == #STAR_NAMES then
    return list.concat(STAR_NAMES)
  end
  local single = not cells[#cells - 1]:find "^%d+$" or #cells == 2
  return list.map(cells, function(_, j)
    local sample = single and j == #cells and (transposed and path:match "([^/.]+)[^/]*$" or "count")
    return j == 1 and "gene" or sample or "v" .. j
  end)
end

---The data without the totals, be they rows or variables. As genes they would swell each sample's library.
---@param d plateau.Frame
---@param notes string[]
---@return plateau.Frame
function counts.without_totals(d, notes)
  local first = d.columns[d.order[1]]
  local variables, rows = totals_among(d.order), totals_in(first)
  if rows[1] then
    local is_total = list.positions(rows)
    d = d:take(list.filter(list.range(d.size), function(row)
      return not is_total[first.levels[first.values[row]]]
    end))
  elseif variables[1] then
    d = d:drop(variables)
  else
    return d
  end
  notes[#notes + 1] = ("Left out as counting reads that are in no gene: %s."):format(
    text.some(rows[1] and rows or variables)
  )
  return d
end

return counts
