-- Margins as text: the levels' means, then their differences and ratios.

local captions = require "plateau.data.captions"
local effects = require "plateau.report.effects"
local list = require "plateau.base.list"
local text = require "plateau.base.text"
local wording = require "plateau.report.margins_wording"

local CURVE_STRIDE = 10

---@param found plateau.Margins
---@param is_difference boolean
---@return string?
local function table_of(found, is_difference)
  local place, variables = list.positions(found.times), list.concat({ found.over }, found.at)
  local header = list.map(list.concat(variables, { found.by }), function(name)
    return captions.term(found.labels, name)
  end)
  local has_times, rows = #found.times > 1, {}
  table.insert(header, #variables + 1, has_times and found.time_name or "")
  header[#variables + 2] = header[#variables + 2] or ""
  local align = ("l"):rep(#header)
  list.append(
    header,
    { effects.heading(is_difference and "Difference" or wording.name(found), found.level), "Std. err." }
  )
  list.append(header, is_difference and { "P", effects.heading("Ratio", found.level) } or {})
  for _, row in ipairs(found.rows) do
    if row.is_difference == is_difference and not (found.is_curve and place[row.time] % CURVE_STRIDE > 0) then
      local cells = list.map(variables, function(name)
        return row.where[name]
      end)
      local mark = row.beyond and row.estimate and " *" or ""
      list.append(cells, { has_times and text.number(row.time) or "", row.name .. mark })
      list.append(cells, { effects.estimate(row), row.se and ("%#.3g"):format(row.se) or "" })
      rows[#rows + 1] =
        list.append(cells, is_difference and row.p and { text.p_value(row.p), effects.ratio(row) } or {})
    end
  end
  local function wanted(_, j)
    return (has_times or j ~= #variables + 1) and not (text.journal and header[j] == "Std. err.")
  end
  local shown = list.map(rows, function(cells)
    return list.filter(cells, wanted)
  end)
  return rows[1] and text.table(list.filter(header, wanted), shown, has_times and align or align:sub(2))
end

---@param found plateau.Margins
---@return string
return function(found)
  local blocks, differences = { wording.title(found) .. "\n" .. table_of(found, false) }, table_of(found, true)
  blocks[2] = differences and "Compared with the base\n" .. differences
  blocks[#blocks + 1] = text.wrap(wording.method(found))
  return table.concat(list.append(blocks, text.warnings(found.warnings)), "\n\n")
end
