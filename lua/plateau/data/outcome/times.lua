-- Each row's times on the scale of the analysis: from its origin, with rounding errors mended.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local times = {}

-- Times this close, as a share of their size, differ by the rounding of a subtraction and not in fact.
local ROUNDING = 1e-9

---A variable's numbers, or a constant for every row.
---@param d plateau.Frame
---@param name string|number
---@param owner string
---@param dates? boolean whether dates will do
---@return number[]
function times.numbers(d, name, owner, dates)
  if type(name) == "number" then
    return core.array(core.combine({}, d.size, core.vector {}, nil, name))
  end
  local source = d:find(name)
  local to_difference = "generate the time as the difference of two dates, or give the first as origin"
  if source.type == "date" and not dates then
    errors.raise("%s: '%s' holds dates; %s", owner, name, to_difference)
  elseif source.type ~= "text" then
    return core.array(source.values)
  end
  local values, strays = column.read_numbers(source)
  if strays[1] then
    local found = text.plain(column.get(source, strays[1]))
    local advice = found:find "^%d+[-/.]%w+[-/.]%d+" and to_difference or "correct it or use destring"
    errors.raise("%s: %s is '%s', not a number; %s", owner, d:cell(name, strays[1]), found, advice)
  end
  return core.array(values)
end

---@param d plateau.Frame
---@param declared plateau.DeclaredOutcome
---@param owner string
---@param used table<integer, any>|false the rows in which a fault is an error; by default all
---@return table<"time"|"entry"|"exit"|"left"|"right", number[]?>
function times.read(d, declared, owner, used)
  local origin = declared.origin and times.numbers(d, declared.origin, owner, true)
  local found = {}
  for _, field in ipairs { "time", "entry", "exit", "left", "right" } do
    local name = declared[field]
    local values = name and times.numbers(d, name, owner, origin ~= nil)
    -- Follow-up may begin before the origin, and a window of time may end before it.
    local may_precede = origin and (field == "entry" or field == "exit")
    for row = 1, values and d.size or 0 do
      local raw, start = values[row], origin and origin[row] or 0
      local time = raw - start
      if time < 0 and may_precede or math.abs(time) < ROUNDING * 1e-4 * math.abs(start) then
        time = 0
      elseif (time < 0 or time == math.huge and field ~= "right") and (not used or used[row]) then
        local place = type(name) == "string" and d:cell(name, row) or field
        local fault = origin and time < 0 and "before its origin" or column.digits(raw)
        local message = "%s: %s is %s, but a time cannot be negative or infinite; correct or drop the row"
        errors.raise(message, owner, place, fault)
      end
      values[row] = time / declared.scale
    end
    found[field] = values
  end
  return found
end

---Makes times that differ by rounding error equal, across all the arrays, which it changes.
---@param arrays number[][] of one length
---@return number? least the smallest positive time
function times.tie(arrays)
  local all = #arrays == 1 and arrays[1] or list.concat(table.unpack(arrays))
  local n, vector = #arrays[1], core.vector(all)
  local finite = list.filter(list.range(#all), function(k)
    return all[k] < math.huge
  end)
  local least, anchor = nil, 0
  for _, k in ipairs(core.sort_rows({ vector }, #all, finite)) do
    local time = all[k]
    if time - anchor > ROUNDING * time then
      anchor, least = time, least or time
    elseif time ~= anchor then
      arrays[(k - 1) // n + 1][(k - 1) % n + 1] = anchor
    end
  end
  return least
end

return times
