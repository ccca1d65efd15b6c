-- plateau.graph: a result's pictures, drawn by gnuplot. report/graphs/<kind>.lua describes each kind's.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local looks = require "plateau.report.looks"
local options = require "plateau.base.options"
local render = require "plateau.report.gnuplot.render"
local result = require "plateau.base.result"

---@class plateau.Grapher
---@field kinds fun(subject: any, settings: table): string[] the pictures that this result has, the default first
---@field draw fun(subject: any, settings: table): plateau.Figure `settings.kind` is one of them

local graph = {}

---@type plateau.Option[]
graph.options = list.concat(
  {
    {
      name = "file",
      type = "file",
      help = "A .png, .svg, .pdf, .eps or .tif file to write; without one, the picture is text.",
    },
    {
      name = "kind",
      type = "string",
      help = "Which of the result's pictures to draw, such as km, forest, path or tuning.",
    },
    files.replace,
  },
  looks.options,
  {
    { name = "width", type = "number", min = 2, max = 40, help = "Width in inches." },
    { name = "height", type = "number", min = 2, max = 40, help = "Height in inches." },
    {
      name = "dpi",
      type = "integer",
      min = 30,
      max = 1200,
      default = 300,
      help = "Dots per inch of a PNG or TIFF file.",
    },
    { name = "pixels", type = "integer", min = 100, max = 12000, help = "Its width in pixels, in place of dpi." },
    { name = "data", type = "table", help = "For a model's km picture: the patients whose curve it is set against." },
    {
      name = "by",
      type = "variable",
      help = "For a model's km picture: draw a curve for each value of this variable.",
    },
    { name = "scenario", type = "string", help = "For a study: the scenario to draw; the first by default." },
  }
)

local FORMATS = { png = "png", svg = "svg", pdf = "pdf", eps = "eps", tif = "tiff", tiff = "tiff" }

---@param subject any
---@return plateau.Grapher?
local function grapher_of(subject)
  local kind = tostring(result.kind(subject))
  for _, searcher in ipairs(package.searchers) do
    if type((searcher("plateau.report.graphs." .. kind))) == "function" then
      return (require("plateau.report.graphs." .. kind))
    end
  end
end

---The names of the pictures that a result has, the default first. It is empty if there are none.
---@param subject any
---@param given? table the options that would be given to `graph.run`
---@return string[]
function graph.kinds(subject, given)
  local grapher = grapher_of(subject)
  return grapher and grapher.kinds(subject, given or {}) or {}
end

---@param subject any
---@param settings table
---@return plateau.Figure
local function figure_of(subject, settings)
  local grapher, name = grapher_of(subject), result.kind(subject) or type(subject)
  if not grapher then
    errors.raise("graph: a %s has no picture; give a result such as that of km, fit, discover or validate", name)
  end
  ---@cast grapher -?
  local kinds = grapher.kinds(subject, settings)
  if settings.kind == "km" and name == "fit" and not settings.data then
    errors.raise "graph: a model holds no patients, so its km picture needs the option 'data'"
  elseif #kinds == 0 then
    errors.raise("graph: this %s has nothing to draw%s", name, name == "fit" and " alone; give the option 'data'" or "")
  elseif settings.kind and not list.positions(kinds)[settings.kind] then
    errors.raise("graph: this %s has no picture '%s'; it has %s", name, settings.kind, table.concat(kinds, ", "))
  end
  local kind = settings.kind or kinds[1]
  local applies = { data = name == "fit", by = name == "fit" and kind == "km", scenario = name == "study" }
  for _, option in ipairs(list.keys(applies)) do
    if settings[option] and not applies[option] then
      errors.raise("graph: option '%s' does not apply to this picture (%s of a %s)", option, kind, name)
    end
  end
  return looks.apply(grapher.draw(subject, options.merge(settings, { kind = kind })), settings)
end

---An array holds results, or tables such as { fit, kind = "forest" } with their own options.
---@param subject any
---@param settings table
---@return plateau.Figure
local function whole_figure(subject, settings)
  if type(subject) ~= "table" or result.kind(subject) or not subject[1] then
    return figure_of(subject, settings)
  end
  local shared = options.merge(settings)
  shared.title = nil
  local figure = looks.combine(list.map(subject, function(part)
    local own = type(part) == "table" and not result.kind(part) and options.merge(part) or { part }
    local drawn = table.remove(own, 1)
    return figure_of(drawn, options.merge(shared, options.check(graph.options, own, "graph")))
  end))
  figure.title, figure.columns = settings.title, settings.columns or figure.columns
  return figure
end

---A picture for a web page and for print, from one description of it.
---@param subject any
---@param given? table see `graph.options`
---@return string svg one element that scales to its container
---@return fun(): string pdf
function graph.for_page(subject, given)
  local settings = options.check(graph.options, given, "graph")
  local figure = whole_figure(subject, settings)
  return render(figure, settings, "svg"):match "<svg.*</svg>",
    function()
      return render(figure, settings, "pdf")
    end
end

---@param subject any
---@param given? table see `graph.options`
---@return string
function graph.svg(subject, given)
  return (graph.for_page(subject, given))
end

---@param subject any a result, or an array of them to combine
---@param given? table see `graph.options`
---@return string picture as text, or else the name of the file written
function graph.run(subject, given)
  local settings = options.check(graph.options, given, "graph")
  if not settings.file then
    return render(whole_figure(subject, settings), settings, "text")
  end
  local format = FORMATS[settings.file:lower():match "%.(%a+)$" or ""]
  if not format then
    errors.raise("graph: the file's name must end in .png, .svg, .pdf, .eps or .tif, unlike '%s'", settings.file)
  end
  files.write(settings.file, render(whole_figure(subject, settings), settings, format), { replace = settings.replace })
  return settings.file
end

return graph
