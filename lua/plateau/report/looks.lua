-- The options that change how any figure looks, and the combining of several figures into one.

local axes = require "plateau.report.gnuplot.axes"
local errors = require "plateau.base.errors"
local legend = require "plateau.report.gnuplot.legend"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local looks = {}

local MOST_TICKS = 100

---@param name "x"|"y"
---@param which string
---@return plateau.Option[]
local function axis_options(name, which)
  local function option(suffix, types, help)
    return { name = name .. suffix, type = types, help = help:format(which) }
  end
  return {
    option("title", "string", "The title of the %s axis."),
    option(
      "label",
      { "string", "numbers", "table" },
      "The ticks of the %s axis, as numbers or { number, text } pairs; a text is its title."
    ),
    option("range", "numbers", "The two ends of the %s axis."),
    option("include", "numbers", "Widen the %s axis to hold these values."),
  }
end

---@type plateau.Option[]
looks.options = list.concat(
  { { name = "title", type = "string", help = "A title above the picture." } },
  axis_options("x", "horizontal"),
  axis_options("y", "vertical"),
  {
    { name = "bands", type = "boolean", help = "Whether to shade the confidence intervals of curves." },
    { name = "marks", type = "boolean", help = "Whether to mark the censored times." },
    {
      name = "risktable",
      type = "boolean",
      help = "Whether to show the numbers at risk, which stand under the ticks.",
    },
    {
      name = "legend",
      type = "string",
      choices = list.concat({ "off", "above" }, legend.CORNERS),
      help = "Where the legend goes; by default, where it hides nothing.",
    },
    {
      name = "labels",
      type = "values",
      help = "Names for the legend's entries, in order; an empty one keeps its own.",
    },
    { name = "greyscale", type = "boolean", help = "Use no colour." },
    {
      name = "font_size",
      type = "number",
      min = 5,
      max = 24,
      help = "In points: 9, or 8 in a panel under 4 inches wide.",
    },
    { name = "columns", type = "integer", min = 1, max = 10, help = "Panels in a row." },
  }
)

---Numbers get the fewest decimals that serve them all.
---@param given (number|table)[]
---@param option string
---@return plateau.Tick[]
local function ticks_of(given, option)
  local values = list.map(given, function(tick)
    local value = type(tick) == "table" and type(tick[2]) == "string" and tick[1] or tick
    if type(value) ~= "number" or value - value ~= 0 or #given > MOST_TICKS then
      errors.raise("graph: option '%s' takes up to %d numbers, or pairs such as { 0, 'start' }", option, MOST_TICKS)
    end
    return value
  end)
  local decimals = 0
  for _, value in ipairs(values) do
    decimals = math.max(decimals, #(("%.8f"):format(value):match "%.(%d-)0*$"))
  end
  return list.map(values, function(value, k)
    return { value, type(given[k]) == "table" and given[k][2] or ("%." .. decimals .. "f"):format(value) }
  end)
end

---@param panel plateau.Panel
---@param name "x"|"y"
---@param settings table
---@return plateau.Axis
local function adjusted_axis(panel, name, settings)
  local axis, label, range = options.merge(panel[name]), settings[name .. "label"], settings[name .. "range"]
  local included, is_named =
    list.concat(settings[name .. "include"] or {}), axis.ticks and not axes.are_numbers(axis.ticks)
  axis.label = settings[name .. "title"] or type(label) == "string" and label or axis.label
  if is_named and (type(label) == "table" or range) then
    errors.raise("graph: the %s axis of this picture has names, not numbers, so it takes no ticks or range", name)
  elseif range and not (#range == 2 and range[1] < range[2] and range[2] - range[1] < math.huge) then
    errors.raise("graph: option '%srange' takes two numbers, the lower first", name)
  elseif type(label) == "table" then
    axis.ticks, axis.fixed = ticks_of(label, name .. "label"), true
    list.append(included, list.pluck(axis.ticks, 1 --[[@as string]]))
  elseif (range or included[1]) and not (is_named or axis.fixed) then
    axis.ticks = nil
  end
  local low, high = axes.range(panel, name)
  for _, value in ipairs(list.concat(included, range or {})) do
    if axis.log and value <= 0 or value - value ~= 0 then
      errors.raise(
        "graph: the %s axis of this picture cannot show %g%s",
        name,
        value,
        axis.log and ": its scale is logarithmic" or ""
      )
    end
    axis.min, axis.max = math.min(axis.min or low, value), math.max(axis.max or high, value)
  end
  if range then
    axis.min, axis.max = range[1], range[2]
  end
  return axis
end

---Renames the entries of the legend, and the rows of the tables that belong to them.
---@param figure plateau.Figure
---@param labels (string|number)[]
local function relabel(figure, labels)
  local entries = {}
  for _, panel in ipairs(figure.panels) do
    for _, series in ipairs(panel.series) do
      entries[#entries + 1] = series.label
    end
  end
  entries = list.unique(entries)
  if #labels > #entries then
    errors.raise("graph: the legend has %d entries, and %d labels are given", #entries, #labels)
  end
  local place = list.positions(entries)
  for _, panel in ipairs(figure.panels) do
    local of_group = {}
    panel.series = list.map(panel.series, function(series)
      local label = tostring(labels[place[series.label or false] or 0] or "")
      if label == "" then
        return series
      end
      of_group[series.group or 0] = of_group[series.group or 0] or label
      return options.merge(series, { label = label })
    end)
    for _, row in ipairs(panel.below and panel.below.rows or {}) do
      row.label = of_group[row.group] or row.label
    end
  end
end

---@param figure plateau.Figure is changed
---@param settings table see `looks.options`
---@return plateau.Figure
function looks.apply(figure, settings)
  local hidden = { band = settings.bands == false, marks = settings.marks == false }
  figure.title, figure.columns = settings.title, settings.columns or figure.columns
  for _, panel in ipairs(figure.panels) do
    panel.series = list.filter(panel.series, function(series)
      return not hidden[series.style]
    end)
    panel.x, panel.y = adjusted_axis(panel, "x", settings), adjusted_axis(panel, "y", settings)
    panel.below = settings.risktable ~= false and panel.below or nil
    panel.legend = settings.legend or panel.legend
  end
  relabel(figure, settings.labels or {})
  return figure
end

local MOST_PANELS = 26

---The panels of several figures as one, lettered in order.
---@param figures plateau.Figure[]
---@return plateau.Figure
function looks.combine(figures)
  local panels = {}
  for _, figure in ipairs(figures) do
    for _, panel in ipairs(figure.panels) do
      local title = figure.title
        and (panel.title and #figure.panels > 1 and figure.title .. ": " .. panel.title or figure.title)
      panel.title, panel.letter = title or panel.title, string.char(("A"):byte() + #panels % MOST_PANELS)
      panels[#panels + 1] = panel
    end
  end
  if #panels > MOST_PANELS then
    errors.raise("graph: these pictures have %d panels, and one figure holds at most %d", #panels, MOST_PANELS)
  end
  return { panels = panels, columns = math.ceil(math.sqrt(#panels)), width = 3.5, height = 3.3 }
end

return looks
