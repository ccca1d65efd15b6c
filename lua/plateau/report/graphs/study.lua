-- A study's means against what varies, with intervals of two Monte Carlo standard errors.

local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local metrics = require "plateau.report.wording.study_metrics"

local study = {}

local MOST_PANELS, MOST_TICKS = 12, 8
local AXIS_LABELS = { amplitude = "Signal amplitude", n = "Patients", p = "Candidates", cure = "Cure fraction" }

---Every picture of the study.
---@param subject plateau.Study
---@return { scenario: string, kind: string, groups: plateau.StudyGroup[], metrics: string[] }[]
function study.views(subject)
  local views = {}
  for _, scenario in ipairs(metrics.scenarios(subject)) do
    for _, family in ipairs(metrics.families(scenario.groups)) do
      views[#views + 1] =
        { scenario = scenario.name, kind = family.kind, groups = scenario.groups, metrics = family.metrics }
    end
  end
  return views
end

---@param subject plateau.Study
---@param scenario string?
---@return table[]
local function views_of(subject, scenario)
  local views = study.views(subject)
  local names = list.unique(list.map(subject.groups, function(group)
    return group.scenario
  end))
  if scenario and not list.positions(names)[scenario] then
    errors.raise("graph: the study has no scenario '%s'%s", scenario, errors.suggest(scenario, names))
  end
  return list.filter(views, function(view)
    return view.scenario == (scenario or views[1].scenario)
  end)
end

---@param subject plateau.Study
---@param settings table
---@return string[]
function study.kinds(subject, settings)
  return list.map(views_of(subject, settings.scenario), function(view)
    return view.kind
  end)
end

---The horizontal axis: the varied option with the most values. Other varied options split the lines.
---@param groups plateau.StudyGroup[]
---@return string? name
---@return any[] values
local function across(groups)
  local best, most = nil, { "" }
  for _, name in ipairs(list.keys(groups[1].point)) do
    local values = list.unique(list.map(groups, function(group)
      return group.point[name]
    end))
    if not best or #values > #most then
      best, most = name, values
    end
  end
  return best, most
end

---@param group plateau.StudyGroup
---@param x_name string?
---@return string
local function line_label(group, x_name)
  local label = group.method
  for _, name in ipairs(list.keys(group.point)) do
    label = name == x_name and label or ("%s, %s = %s"):format(label, name, group.point[name])
  end
  return label
end

---@param groups plateau.StudyGroup[]
---@param metric string
---@return plateau.Panel
local function panel(groups, metric)
  local x_name, values = across(groups)
  local numeric = #values > 1
    and #list.filter(values, function(value)
      return type(value) == "number"
    end) == #values
  local labels = list.unique(list.map(groups, function(group)
    return line_label(group, x_name)
  end))
  local place, line_of, lines, levels = list.positions(values), list.positions(labels), {}, {}
  local sorted = list.concat(groups)
  if numeric then
    table.sort(sorted, function(a, b)
      return a.point[x_name] < b.point[x_name]
    end)
  end
  for _, group in ipairs(sorted) do
    local found, k = group.metrics[metric], line_of[line_label(group, x_name)]
    if found then
      local line = lines[k] or { x = {}, y = {}, low = {}, high = {} }
      local value, i = group.point[x_name or ""], #line.x + 1
      lines[k], levels[k] = line, group.fdr
      line.x[i] = numeric and value or (place[value] or 1) + 0.7 * ((k - 0.5) / #labels - 0.5)
      line.y[i], line.low[i], line.high[i] =
        found.mean, found.mean - 2 * (found.mcse or 0), found.mean + 2 * (found.mcse or 0)
    end
  end
  local is_ratio, is_share = metric:find "^%a+_rme$" or metric:find "^%a+_err$", metric:find "power$"
  local drawn = {
    title = metrics.TITLES[metric] or metric,
    x = { label = AXIS_LABELS[x_name] or x_name },
    y = {
      log = is_ratio ~= nil,
      min = (is_share or metric:find "_fdp$") and -0.01 or nil,
      max = is_share and 1.02 or nil,
    },
    series = {},
    rules = {},
  }
  if not numeric then
    drawn.x.min, drawn.x.max = 0.5, #values + 0.5
  end
  if not numeric or #values <= MOST_TICKS then
    drawn.x.ticks = list.map(values, function(value, k)
      return { numeric and value or k, tostring(value) }
    end)
  end
  for _, k in ipairs(list.keys(lines)) do
    local line = lines[k]
    if is_ratio then
      line.low = list.map(line.low, function(low, i)
        return math.max(low, line.y[i] / 10)
      end)
    end
    list.append(drawn.series, {
      { style = "y_interval", x = line.x, y = line.y, low = line.low, high = line.high, group = k, thin = true },
      { style = numeric and "joined" or "points", x = line.x, y = line.y, group = k, label = labels[k] },
    })
    drawn.rules[#drawn.rules + 1] = metric:find "_fdp$" and levels[k] and { y = levels[k] } or nil
  end
  return drawn
end

---@param subject plateau.Study
---@param settings table
---@return plateau.Figure
function study.draw(subject, settings)
  local view = list.filter(views_of(subject, settings.scenario), function(candidate)
    return candidate.kind == settings.kind
  end)[1]
  -- The C-statistic's panels stand for Harrell's.
  local shown = list.filter(view.metrics, function(metric, k)
    return k <= MOST_PANELS and not (view.kind == "prediction" and metric:find "^harrell")
  end)
  local panels = list.map(shown[1] and shown or view.metrics, function(metric)
    return panel(view.groups, metric)
  end)
  return { panels = panels, columns = 2, width = #panels > 1 and 3.7 or 5, height = 2.8, shared_legend = true }
end

return study
