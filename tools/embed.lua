-- Writes the C table of Lua sources that the executable carries: lua5.4 tools/embed.lua lua/plateau/init.lua ...

---@param line string
---@return string
local function c_string(line)
  -- A question mark is escaped because two of them could start a trigraph.
  local escaped = line:gsub('[\0-\31"\\?\127-\255]', function(character)
    return ("\\%03o"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

print '#include "cli/cli.h"'
print '#pragma GCC diagnostic ignored "-Woverlength-strings"'
print "const cli_source cli_sources[] = {"
for _, path in ipairs(arg) do
  local module = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
  print(('{%s, %s, ""'):format(c_string(module), c_string("@" .. path)))
  for line in io.lines(path, "L") do
    print(c_string(line))
  end
  print "},"
end
print "{NULL, NULL, NULL}};"
