-- librdata and FreeXL trust the lengths in a file, so a damaged one can crash them, and the loaded data would be lost.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"

---Parses the file in a child process first, and here only if that has ended well.
---@generic T
---@param parse fun(source: plateau.Source): T
---@param source plateau.Source
---@return T
return function(parse, source)
  local loaded = files.loaded(source)
  core.share_out(1, 1, function()
    parse(loaded)
  end, function(_, death)
    if death then
      errors.raise("%s is damaged, or too large for the memory; get it again, or save it as .csv", source.path)
    end
  end)
  return parse(loaded)
end
