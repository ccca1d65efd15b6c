-- A model's pictures: its effects, its coefficient paths, its tuning, and its curve against Kaplan-Meier's.

local captions = require "plateau.data.captions"
local fitted_curves = require "plateau.model.fitted_curves"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local km = require "plateau.report.graphs.km"
local learned = require "plateau.report.graphs.learned"
local list = require "plateau.base.list"
local text = require "plateau.base.text"
local tuning = require "plateau.report.graphs.tuning"

local PARTS = require "plateau.model.parts"

local fit = {}

local TITLES = { incidence = "Incidence", latency = "Latency" }
local RATIOS = {
  causes = "Hazard ratio of all patients",
  odds = "Odds ratio of not being cured",
  hazard = "Hazard ratio if not cured",
  time = "Time ratio if not cured",
}
local MOST_ROWS, MOST_NAMED_PATHS, PATH_POINTS = 25, 7, 200

---@param model plateau.Fit
---@param part plateau.Part
---@return table[] each with a `term` and a `status`, and any ratio with its limits
local function forest_rows(model, part)
  if not model.penalized then
    return list.filter(inference.lines(model), function(line)
      return line.part == part and line.term ~= "_cons"
    end)
  end
  local terms = list.filter(model.terms[part], function(term)
    return term.coefficient ~= 0
  end)
  table.sort(terms, function(a, b)
    local first, second = math.abs(a.coefficient), math.abs(b.coefficient)
    return first > second or first == second and a.name < b.name
  end)
  return list.map(table.move(terms, 1, MOST_ROWS, 1, {}), function(term)
    return { term = term.name, status = "estimated", ratio = inference.ratio_per_sd(model, part, term) }
  end)
end

---@param value number
---@return string
local function ratio_text(value)
  return value >= 0.1 and value < 100 and text.fixed(value, 2) or text.number(value, 3)
end

---@param model plateau.Fit
---@param part plateau.Part
---@param group integer
---@return plateau.Panel?
local function forest_panel(model, part, group)
  local rows = forest_rows(model, part)
  if #rows == 0 then
    return nil
  end
  local estimates =
    { style = model.inference and "x_interval" or "points", x = {}, y = {}, low = {}, high = {}, group = group }
  local bases, ticks, right = { style = "points", x = {}, y = {} }, {}, {}
  for k, row in ipairs(rows) do
    local shown = row.status == "base" and "reference" or row.of_spline and "spline" or row.status
    local drawn = row.status == "base" and bases or row.ratio and estimates
    if drawn then
      table.insert(drawn.x, row.ratio or 1)
      table.insert(drawn.y, -k)
    end
    if row.ratio then
      estimates.low[#estimates.x], estimates.high[#estimates.x] = row.ratio_lower, row.ratio_upper
      shown = ratio_text(row.ratio)
        .. (row.ratio_lower and (" (%s to %s)"):format(ratio_text(row.ratio_lower), ratio_text(row.ratio_upper)) or "")
    end
    ticks[k], right[k] = { -k, captions.term(model.labels, row.term) }, { y = -k, text = shown }
  end
  local label = RATIOS[inference.ratio_kind(model, part)]
  label = model.spec.cure == true and label or label:gsub(" if not cured", "")
  local omitted = model.penalized and #model.terms[part] > MOST_ROWS
  return {
    title = TITLES[part] .. (omitted and (": the %d largest of %d"):format(MOST_ROWS, #model.terms[part]) or ""),
    x = {
      label = label .. (model.penalized and ", per SD (penalized)" or model.inference and ", 95% interval" or ""),
      log = true,
    },
    y = { min = -#rows - 0.6, max = -0.4, ticks = ticks },
    series = { bases, estimates },
    rules = { { x = 1 } },
    right = right,
    height = 1.05 + (model.penalized and 0.16 or 0.24) * #rows,
  }
end

---@param model plateau.Fit
---@param part plateau.Part
---@return plateau.Panel?
local function path_panel(model, part)
  if model.offered[part] == 0 then
    return nil
  end
  local path = require("plateau.model.fit").path(model, part, { points = PATH_POINTS })
  local axis, x, mark = tuning.axis(model.tuning, model.chosen)
  local rows = list.map(list.range(path.size), function(row)
    return x[1 + (row - 1) * (#x - 1) // math.max(1, path.size - 1)]
  end)
  local leading, kept, lines = list.positions(list.keys(model.chosen)), model:coef(part, { standardized = true }), {}
  for _, name in ipairs(path:names()) do
    lines[#lines + 1] = not leading[name]
        and { name = name, style = "line", x = rows, y = path:column(name), thin = true, dashed = false }
      or nil
  end
  table.sort(lines, function(a, b)
    local first, second = math.abs(kept[a.name] or 0), math.abs(kept[b.name] or 0)
    return first < second or first == second and a.name < b.name
  end)
  local right = {}
  for rank = 1, math.min(MOST_NAMED_PATHS, #lines) do
    local line = lines[#lines + 1 - rank]
    if kept[line.name] then
      line.group, line.thin = rank, false
      right[#right + 1] = { y = line.y[#line.y], text = line.name, group = rank }
    end
  end
  return {
    title = TITLES[part],
    x = axis,
    y = { label = "Coefficient per SD" },
    series = lines,
    rules = { mark and { x = mark } },
    right = right,
  }
end

---@param model plateau.Fit
---@param settings table
---@return plateau.Figure
local function km_figure(model, settings)
  frame.check(settings.data, "graph")
  local observed, by = fitted_curves(model, settings.data, settings.by), settings.by
  local figure = km.draw(observed)
  local panel = figure.panels[1]
  local series = panel.series
  panel.remark = nil
  if observed.causes and not observed.groups[1].curve.rising then
    panel.y.label = "Survival, if nothing competed"
  end
  for _, line in ipairs(series) do
    if line.style == "line" then
      line.dashed, line.label = false, line.label or "Observed"
    end
  end
  for g, group in ipairs(observed.groups) do
    local curve = group --[[@as table]].fitted
    series[#series + 1] = { style = "line", x = curve.time, y = curve.height, dashed = true, group = by and g or 2 }
  end
  series[#series + 1] =
    { style = "line", x = { -1 }, y = { -1 }, dashed = true, group = by and 7 or 2, label = "Fitted" }
  return figure
end

---@param model plateau.Fit
---@param settings table
---@return string[]
function fit.kinds(model, settings)
  local has_terms = forest_rows(model, "incidence")[1] or forest_rows(model, "latency")[1]
  local kinds = { settings.data and "km" or false, has_terms and "forest" or false }
  list.append(kinds, learned.kinds(model))
  list.append(kinds, {
    tuning.is_one_path(model.tuning) and "path",
    tuning.exists(model --[[@as table]]) and "tuning",
  })
  return list.filter(kinds, function(kind)
    return kind
  end)
end

---@param model plateau.Fit
---@param settings table
---@return plateau.Figure
function fit.draw(model, settings)
  if settings.kind == "km" then
    return km_figure(model, settings)
  elseif list.positions(learned.kinds(model))[settings.kind] then
    return learned.draw(model)
  elseif settings.kind == "tuning" then
    return tuning.figure(model --[[@as table]])
  end
  local panels, is_forest = {}, settings.kind == "forest"
  for group, part in ipairs(PARTS) do
    panels[#panels + 1] = (is_forest and forest_panel or path_panel)(model, part, group)
  end
  local stacked = is_forest and not model.penalized
  return { panels = panels, columns = stacked and 1 or 2, width = stacked and 6.2 or 4.6 }
end

return fit
