-- plateau.graph: a result's pictures, drawn by gnuplot. report/graphs/<kind>.lua describes each kind's.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local process = require "plateau.base.process"
local result = require "plateau.base.result"
local script = require "plateau.report.gnuplot.script"

---@class plateau.Grapher
---@field kinds fun(subject: any, settings: table): string[] the pictures that this result has, the default first
---@field draw fun(subject: any, settings: table): plateau.Figure `settings.kind` is one of them

local graph = {}

---@type plateau.Option[]
graph.options = {
  { name = "file", type = "file", help = "A .png, .svg or .pdf file to write; without one, the picture is text." },
  {
    name = "kind",
    type = "string",
    help = "Which of the result's pictures to draw, such as km, forest, path or tuning.",
  },
  files.replace,
  { name = "title", type = "string", help = "A title above the picture." },
  { name = "xlabel", type = "string", help = "The label of the horizontal axis." },
  { name = "ylabel", type = "string", help = "The label of the vertical axis." },
  { name = "width", type = "number", min = 2, max = 40, help = "Width in inches." },
  { name = "height", type = "number", min = 2, max = 40, help = "Height in inches." },
  { name = "dpi", type = "integer", min = 30, max = 1200, default = 300, help = "Dots per inch of a PNG file." },
  { name = "data", type = "table", help = "For a model's km picture: the patients whose curve it is set against." },
  { name = "by", type = "variable", help = "For a model's km picture: draw a curve for each value of this variable." },
  { name = "scenario", type = "string", help = "For a study: the scenario to draw; the first by default." },
}

local DRAWN = { "km", "fit", "selection", "comparison", "validation", "study" }
local FORMATS = { png = true, svg = true, pdf = true }
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---@param subject any
---@return plateau.Grapher?
local function grapher_of(subject)
  local kind = result.kind(subject)
  return list.positions(DRAWN)[kind or ""] and require("plateau.report.graphs." .. kind) or nil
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
    local sources = "km, fit, select, compare, validate or study"
    errors.raise("graph: a %s has no picture; give a result of %s", name, sources)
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
  local figure = grapher.draw(subject, options.merge(settings, { kind = kind }))
  figure.title = settings.title
  for _, panel in ipairs(figure.panels) do
    panel.x = options.merge(panel.x, { label = settings.xlabel })
    panel.y = options.merge(panel.y, { label = settings.ylabel })
  end
  return figure
end

---@param subject any
---@param settings table
---@param format string
---@return string
local function render(subject, settings, format)
  local commands = script.write(figure_of(subject, settings), options.merge(settings, { format = format }))
  local output, complaint = process.run({ "gnuplot", "--default-settings", "/dev/stdin" }, commands)
  if not output then
    error("graph: gnuplot failed: " .. (complaint:match ".*line %d+: (.*)" or complaint), 0)
  elseif format == "svg" then
    for character, stand_in in pairs(script.STAND_INS) do
      output = output:gsub(stand_in, ENTITIES[character])
    end
    -- Browsers would show these titles, which are gnuplot's own names, as tooltips.
    output = output:gsub("<title>.-</title>", ""):gsub("<desc>.-</desc>", "")
    return (output:gsub('font%-family="DejaVu Sans"', 'font-family="DejaVu Sans, Verdana, Arial, sans-serif"'))
  elseif format == "text" then
    return (output:gsub("\f", ""):gsub(" +\n", "\n"):gsub("^\n+", ""):gsub("\n\n\n+", "\n\n"):gsub("%s+$", ""))
  end
  return output
end

---A picture as one <svg> element that scales to its container, for a web page.
---@param subject any
---@param given? table see `graph.options`
---@return string
function graph.svg(subject, given)
  return render(subject, options.check(graph.options, given, "graph"), "svg"):match "<svg.*</svg>"
end

---@param subject any a result
---@param given? table see `graph.options`
---@return string picture as text, or else the name of the file written
function graph.run(subject, given)
  local settings = options.check(graph.options, given, "graph")
  if not settings.file then
    return render(subject, settings, "text")
  end
  local format = settings.file:lower():match "%.(%a+)$"
  if not FORMATS[format] then
    errors.raise("graph: the file's name must end in .png, .svg or .pdf, unlike '%s'", settings.file)
  end
  files.write(settings.file, render(subject, settings, format), { replace = settings.replace })
  return settings.file
end

return graph
