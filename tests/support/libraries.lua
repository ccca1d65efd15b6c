-- The libraries that a build may lack.
local core = require "plateau.core"
local list = require "plateau.base.list"

local libraries = {}

function libraries.has(name)
  return list.positions(list.words(core.optional_libraries()))[name] ~= nil
end

-- local it_excel = libraries.needs("xlsxwriter", it, pending): tests that are pending without it, but fail in CI.
function libraries.needs(name, it, pending)
  return (libraries.has(name) or os.getenv "CI" == "true") and it
    or function(title)
      pending(("%s (needs lib%s)"):format(title, name))
    end
end

return libraries
