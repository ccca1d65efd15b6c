-- Arrays of rows or names: leaving some out, and putting them in order.

local list = require "plateau.base.list"

local sequence = {}

---@generic T
---@param items T[]
---@param unwanted T[]
---@return T[]
function sequence.without(items, unwanted)
  local is_unwanted = list.positions(unwanted)
  return list.filter(items, function(item)
    return not is_unwanted[item]
  end)
end

---The rows sorted by the first key, ties by the next, and so on. Full ties go by row number.
---@param rows integer[]
---@param keys (number[]|plateau.Vector)[] with no missing value in these rows
---@return integer[]
function sequence.sorted(rows, keys)
  local order = list.concat(rows)
  table.sort(order, function(a, b)
    for _, key in ipairs(keys) do
      if key[a] ~= key[b] then
        return key[a] < key[b]
      end
    end
    return a < b
  end)
  return order
end

return sequence
