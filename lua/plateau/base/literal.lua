-- Plain data as Lua source on one line. A table is an array, or has strings as keys.

local list = require "plateau.base.list"

---@param value any a string, a number, a boolean or a table of them
---@return string
local function literal(value)
  if type(value) == "string" then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  elseif type(value) ~= "table" then
    local short = tostring(value)
    return tonumber(short) == value and short or ("%q"):format(value)
  end
  local items = list.map(value, literal)
  for _, key in ipairs(#items == 0 and list.keys(value) or {}) do
    local is_name = key:find "^[%a_][%w_]*$" and load("local " .. key)
    items[#items + 1] = (is_name and key or "[" .. literal(key) .. "]") .. " = " .. literal(value[key])
  end
  return #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
end

return literal
