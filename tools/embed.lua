-- Writes the C table of compiled Lua modules that the executable carries:
--     lua5.4 tools/embed.lua lua/plateau/init.lua ...
-- Every release of Lua 5.4 runs the same bytecode.

---@param bytes string
---@return string
local function c_string(bytes)
  -- A question mark is escaped because two of them could start a trigraph.
  local escaped = bytes:gsub('[\0-\31"\\?\127-\255]', function(character)
    return ("\\%03o"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

print '#include "cli/cli.h"'
print '#pragma GCC diagnostic ignored "-Woverlength-strings"'
print "const cli_module cli_modules[] = {"
for _, path in ipairs(arg) do
  local module = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
  local code = string.dump((assert(loadfile(path))))
  print(("{%s, %d, %s},"):format(c_string(module), #code, c_string(code)))
end
print "{NULL, 0, NULL}};"
