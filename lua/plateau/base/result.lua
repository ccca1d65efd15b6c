-- Results are plain data. Printing one hands it to its namesake in report/, which alone formats.

local result = {}

---A metatable, and a home for methods, for results that `plateau.report.<kind>` turns into text.
---@param kind string
---@return table
function result.class(kind)
  local class = { kind = kind }
  class.__index = class
  function class.__tostring(self)
    return require("plateau.report." .. kind)(self)
  end
  return class
end

---The kind of a result, or nil for any other value.
---@param value any
---@return string?
function result.kind(value)
  local class = getmetatable(value)
  return type(value) == "table" and type(class) == "table" and rawget(class, "kind") or nil
end

return result
