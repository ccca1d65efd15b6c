-- Runs gnuplot on a figure, and returns the picture's bytes.

local Writer = require "plateau.report.gnuplot.writer"
local core = require "plateau.core"
local files = require "plateau.io.files"
local options = require "plateau.base.options"
local process = require "plateau.base.process"
local script = require "plateau.report.gnuplot.script"

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---@param svg string
---@return string
local function for_browsers(svg)
  for character, stand_in in pairs(Writer.STAND_INS) do
    svg = svg:gsub(stand_in, ENTITIES[character])
  end
  -- Browsers would show these titles, which are gnuplot's own names, as tooltips.
  svg =
    svg:gsub("<title>.-</title>", ""):gsub("<desc>.-</desc>", ""):gsub("<image ", '<image image-rendering="pixelated" ')
  return (svg:gsub('font%-family="DejaVu Sans"', 'font-family="DejaVu Sans, Verdana, Arial, sans-serif"'))
end

---Gnuplot writes no TIFF, so Poppler makes it from the PDF.
---@param pdf string
---@param settings table
---@return string
local function tiff_of(pdf, settings)
  local stem = core.temporary_file()
  local _ <close> = setmetatable({}, {
    __close = function()
      os.remove(stem)
      os.remove(stem .. ".tif")
    end,
  })
  assert(os.rename(core.temporary_file(), stem .. ".tif")) -- so that it is private
  local size = settings.pixels and { "-scale-to-x", tostring(settings.pixels), "-scale-to-y", "-1" }
    or { "-r", tostring(settings.dpi) }
  local words = { "pdftocairo", "-tiff", "-tiffcompression", "lzw", "-singlefile", "-", stem, table.unpack(size) }
  words[#words + 1] = settings.greyscale and "-gray" or nil
  local done, complaint = process.run(words, pdf)
  return done and files.read(stem .. ".tif") or error("graph: a TIFF needs Poppler's pdftocairo: " .. complaint, 0)
end

---@param figure plateau.Figure
---@param settings table the options of `graph`
---@param format "png"|"svg"|"pdf"|"eps"|"tiff"|"text"
---@return string
return function(figure, settings, format)
  local commands = script.write(figure, options.merge(settings, { format = format == "tiff" and "pdf" or format }))
  local output, complaint = process.run({ "gnuplot", "--default-settings", "/dev/stdin" }, commands)
  if not output then
    error("graph: gnuplot failed: " .. (complaint:match ".*line %d+: (.*)" or complaint), 0)
  elseif format == "text" then
    return (output:gsub("\f", ""):gsub(" +\n", "\n"):gsub("^\n+", ""):gsub("\n\n\n+", "\n\n"):gsub("%s+$", ""))
  end
  return format == "svg" and for_browsers(output) or format == "tiff" and tiff_of(output, settings) or output
end
