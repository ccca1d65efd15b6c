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

---One field of each item.
---@param items table[]
---@param field string|integer
---@return any[]
function list.pluck(items, field)
  local result = {}
  for i = 1, #items do
    result[i] = items[i][field]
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

---@generic T
---@param items T[]
---@param unwanted T[]
---@return T[]
function list.without(items, unwanted)
  local is_unwanted = list.positions(unwanted)
  return list.filter(items, function(item)
    return not is_unwanted[item]
  end)
end

---The item at each of these places, which may be any keys.
---@param items table|plateau.Vector
---@param places any[]|plateau.Vector
---@return any[]
function list.at(items, places)
  local result = {}
  for i = 1, #places do
    result[i] = items[places[i]]
  end
  return result
end

---The items from the largest size down. Ties go by the items themselves, so their order does not matter.
---@generic T
---@param items T[]
---@param size_of table<T, number>
---@return T[]
function list.ranked(items, size_of)
  local result = list.concat(items)
  table.sort(result, function(a, b)
    return size_of[a] > size_of[b] or size_of[a] == size_of[b] and a < b
  end)
  return result
end

---At most so many items, from the start.
---@generic T
---@param items T[]
---@param count integer
---@return T[]
function list.first(items, count)
  return table.move(items, 1, math.min(count, #items), 1, {})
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

---How many items are at most this value.
---@param sorted number[] increasing
---@param value number
---@return integer
function list.count_up_to(sorted, value)
  local low, high = 0, #sorted
  while low < high do
    local middle = (low + high + 1) // 2
    if sorted[middle] <= value then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---The parts of a text between its spaces.
---@param source string
---@return string[]
function list.words(source)
  local words = {}
  for word in source:gmatch "%S+" do
    words[#words + 1] = word
  end
  return words
end

return list
