-- The Lua script that repeats an analysis.

local literal = require "plateau.base.literal"
local process = require "plateau.base.process"
local version = require "plateau.base.version"

---@param analysis plateau.Analysis
---@param declared plateau.Option[]
---@return string
return function(analysis, declared)
  local here = assert(process.run { "pwd" }):sub(1, -2)
  local function path(name)
    return literal(name:find "^/" and name or here .. "/" .. name)
  end
  local settings, outcome = analysis.settings, assert(analysis.cohort.data.outcome)
  local lines = {
    "-- Repeats an analysis made by plateau " .. version .. ". The results do not depend on the number of threads.",
    "--   plateau analysis.lua [FOLDER [DATA]] [--replace]",
    'local plateau = require "plateau"',
    "",
    "local words = { table.unpack(arg or {}) }",
    'local replace = words[#words] == "--replace" and table.remove(words) ~= nil',
    "local out = words[1] or " .. path(settings.out .. "/repeated"),
    "local data = words[2] or "
      .. (analysis.source and path(analysis.source) or 'error("the data were a frame: save it, and name its file", 0)'),
    "",
    "print(plateau.analyze(data, {",
  }
  for _, option in ipairs(declared) do
    local name, value = option.name, settings[option.name]
    if name == "out" or name == "replace" then
      value = name == "out" and "out" or "replace or not words[1]"
    elseif value ~= nil or outcome[name] and not (name == "subset" and settings.where) then
      value = option.type == "file" and path(value) or literal(value == nil and outcome[name] or value)
    end
    lines[#lines + 1] = value and name ~= "threads" and ("  %s = %s,"):format(name, value) or nil
  end
  return table.concat(lines, "\n") .. "\n}))\n"
end
