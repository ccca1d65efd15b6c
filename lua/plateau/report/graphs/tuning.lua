-- The tuning curve of a model or a selection.

local list = require "plateau.base.list"
local names = require "plateau.report.wording.names"

local tuning = {}

local MOST_POINTS = 400

---Whether the points lie along one step count or one falling penalty, unlike a grid of several penalties.
---@param points plateau.Frame?
---@return boolean
function tuning.is_one_path(points)
  if not points or points.size < 2 then
    return false
  end
  local name = points:names()[1]
  local values = points:column(name)
  for k = 2, name == "step" and 0 or #values do
    if values[k] >= values[k - 1] or values[k] <= 0 then
      return false
    end
  end
  return true
end

---The horizontal axis of a path, which runs from the sparsest model to the densest.
---@param points plateau.Frame led by the step or the lambda
---@param chosen table<string, number>?
---@return plateau.Axis
---@return number[] positions
---@return number? mark the chosen point's
function tuning.axis(points, chosen)
  local name = points:names()[1]
  local values = points:column(name) --[[@as number[] ]]
  local first, last = values[1], values[#values]
  if name == "step" then
    return { label = "Step" }, values, chosen and chosen.step
  end
  if tuning.is_one_path(points) then
    return { label = "Penalty (" .. name .. ")", log = true, min = first * 1.05, max = last / 1.05 },
      values,
      chosen and chosen[name]
  end
  -- A grid of several penalties has no one scale, so its points are numbered.
  local matches = list.range(#values)
  for key, value in pairs(chosen or {}) do
    local column = points:column(key)
    matches = list.filter(matches, function(row)
      return column[row] == value
    end)
  end
  return { label = "Point of the grid" }, list.range(#values), chosen and matches[1]
end

---@param subject { tuning: plateau.Frame?, criterion: string? }
---@return boolean
function tuning.exists(subject)
  return subject.tuning ~= nil and subject.criterion ~= nil
end

---@param subject { tuning: plateau.Frame, criterion: string, chosen: table? }
---@return plateau.Figure
function tuning.figure(subject)
  local tried = subject.tuning
  local axis, positions, mark = tuning.axis(tried, subject.chosen)
  local scores = tried:column(tried.columns.score and "score" or subject.criterion)
  local errors = tried.columns.se and tried:column "se"
  local line = { style = "line", x = {}, y = {}, group = 1, label = errors and "Mean ± SE" or nil }
  local band = { style = "band", x = errors and line.x or {}, low = {}, high = {}, group = 1 }
  local best = { style = "points", x = {}, y = {}, group = 2, label = "Chosen" }
  for row, x in ipairs(positions) do
    if x == mark or row == tried.size or (row - 1) % math.ceil(tried.size / MOST_POINTS) == 0 then
      local k, error = #line.x + 1, errors and errors[row] or 0
      line.x[k], line.y[k], band.low[k], band.high[k] = x, scores[row], scores[row] - error, scores[row] + error
    end
    if x == mark then
      best.x[1], best.y[1] = x, scores[row]
    end
  end
  local panel = {
    x = axis,
    y = { label = names.capitalized(subject.criterion) .. (subject.criterion == "loglik" and " per patient" or "") },
    series = { band, line, best },
    rules = { mark and { x = mark } },
  }
  return { panels = { panel } }
end

return tuning
