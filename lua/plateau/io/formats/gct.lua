-- GCT, the format of GSEA and the Connectivity Map: a version, the sizes, and a table with one gene a row. In version
-- 1.3, more columns describe the genes, and rows above the genes describe the samples.

local core = require "plateau.core"
local delimited = require "plateau.io.formats.delimited"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

local gct = {}

local MOST_DESCRIBING = 100000

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function gct.read(source, settings)
  local version, sizes = core.load_source(source, 1 << 20):match "#1%.([23])[^\r\n]*[\r\n]+([^\r\n]*)"
  local counts = list.map(list.words((sizes or ""):sub(1, 80):gsub('[,;|"]', " ")), function(word)
    return math.tointeger(tonumber(word)) or -1
  end)
  local genes, samples, on_genes, on_samples = counts[1], counts[2], counts[3], counts[4]
  if version == "2" then
    on_genes, on_samples = 1, 0
  end
  if
    not (samples and on_samples)
    or math.min(genes, samples, on_genes, on_samples) < 0
    or on_genes > MOST_DESCRIBING
  then
    errors.raise("%s, line 2: a GCT file gives its counts of rows and columns here; get the file again", source.path)
  end
  local found = delimited.read(
    source,
    options.merge(settings, {
      transpose = true,
      header = 3,
      describing = list.range(1 + on_genes),
      missing = list.concat(settings.missing or {}, version == "3" and { "na", -666 } or {}),
    })
  )
  local rows, columns = #found.names - 1 - on_samples, #found.columns[1].values
  if rows < genes or columns < samples then
    local format = "%s: line 2 promises %d genes and %d samples, but there are %d and %d, so the file may be cut short"
    errors.raise(
      format .. "; get it again, or correct that line",
      source.path,
      genes,
      samples,
      math.max(rows, 0),
      columns
    )
  elseif rows > 0 then
    local format = "The genes are the %d variables from %s to %s."
    table.insert(found.notes, format:format(rows, found.names[2 + on_samples], found.names[#found.names]))
  end
  return found
end

return gct
