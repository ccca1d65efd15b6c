-- Each family's survival beyond the end of follow-up, over the observed curve.

local list = require "plateau.base.list"
local names = require "plateau.report.wording.names"

local families = {}

local MOST_NAMED, FINEST = 5, 0.001

---@return string[]
function families.kinds()
  return { "extrapolation" }
end

---@param found plateau.Families
---@return plateau.Figure
function families.draw(found)
  local named, series = {}, {}
  for k, row in ipairs(found.rows) do
    local line = { style = "line", x = found.grid, y = row.curve }
    if k <= MOST_NAMED and row.plausible then
      line.group, line.label = k, names.capitalized(row.model) .. ", " .. (row.cured and row.cure or "no cure")
    else
      line.thin, line.label = true, not series[1] and "Other models" or nil
    end
    table.insert(line.thin and series or named, line)
  end
  list.append(series, named)
  if found.observed then
    local x, y = { 0 }, { 1 }
    for k, time in ipairs(found.observed.time) do
      if y[#y] - found.observed.survival[k] > FINEST or k == #found.observed.time then
        list.append(x, { time, time })
        list.append(y, { y[#y], found.observed.survival[k] })
      end
    end
    series[#series + 1] = { style = "line", x = x, y = y, group = 7, dashed = false, label = "Observed" }
  end
  local panel = {
    x = { label = found.time_title, min = 0, max = found.grid[#found.grid] },
    y = { label = found.best.outcome.background and "Relative survival" or "Survival", min = 0, max = 1 },
    series = series,
    rules = { { x = found.best.longest_time } },
  }
  return { panels = { panel } }
end

return families
