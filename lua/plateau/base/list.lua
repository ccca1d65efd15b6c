-- Arrays. Nothing here changes its arguments, except `append`.

local list = {}

---@generic T, U
---@param items T[]|plateau.Vector
---@param transform fun(item: T, position: integer): U
---@return U[]
function list.map(items, transform)
  local result = {}
  for i = 1, #items do
    result[i] = transform(items[i], i)
  end
  return result
end

---@generic T
---@param items T[]
---@param keep fun(item: T, position: integer): any
---@return T[]
function list.filter(items, keep)
  local result = {}
  for i = 1, #items do
    if keep(items[i], i) then
      result[#result + 1] = items[i]
    end
  end
  return result
end

---Adds the items to the end of `target`, and returns it.
---@generic T
---@param target T[]
---@param items T[]
---@return T[]
function list.append(target, items)
  return table.move(items, 1, #items, #target + 1, target)
end

---@generic T
---@param ... T[]
---@return T[]
function list.concat(...)
  local result = {}
  for _, items in ipairs { ... } do
    list.append(result, items)
  end
  return result
end

---The integers from 1 to count.
---@param count integer
---@return integer[]
function list.range(count)
  local result = {}
  for i = 1, count do
    result[i] = i
  end
  return result
end

---Each item's first position, which also serves as a set.
---@generic T
---@param items T[]
---@return table<T, integer>
function list.positions(items)
  local result = {}
  for i = #items, 1, -1 do
    result[items[i]] = i
  end
  return result
end

---The items without repeats, in order of first appearance.
---@generic T
---@param items T[]
---@return T[]
function list.unique(items)
  local first = list.positions(items)
  return list.filter(items, function(item, i)
    return first[item] == i
  end)
end

---A table's keys, sorted, since `pairs` has no stable order.
---@generic K
---@param map table<K, any>
---@return K[]
function list.keys(map)
  local result = {}
  for key in pairs(map) do
    result[#result + 1] = key
  end
  table.sort(result)
  return result
end

return list
