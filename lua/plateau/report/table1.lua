-- Patient characteristics. Calling the module gives the printed table, and `frame` the same cells for a file or a page.

local date = require "plateau.data.date"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local table1 = {}

---@param count integer
---@param whole integer
---@return string
local function share(count, whole)
  return whole > 0 and ("%d (%.1f%%)"):format(count, 100 * count / whole) or "."
end

---Enough decimals to give the spread two digits, and at least one.
---@param variable plateau.Characteristic
---@return fun(value: number): string
local function formatter(variable)
  local sd = variable.sd[1]
  local decimals = sd > 0 and math.min(10, math.max(1, 1 - math.log(sd, 10) // 1)) or 1
  return function(value)
    return variable.kind == "date" and value == value and date.format(value // 1)
      or text.fixed(value, math.floor(decimals))
  end
end

---@param found plateau.Table1
---@param variable plateau.Characteristic
---@return string[][]
local function variable_rows(found, variable)
  local title, rows = variable.label or variable.name, {}
  local function add(name, cell)
    rows[#rows + 1] = list.concat({ name }, list.map(found.groups, cell))
  end
  if variable.kind == "factor" then
    add(title .. ", no. (%)", function()
      return ""
    end)
  end
  for _, level in ipairs(variable.levels or {}) do
    add(variable.kind == "binary" and title .. ", no. (%)" or "  " .. level.name, function(_, g)
      return share(level.counts[g], variable.present[g])
    end)
  end
  if not variable.levels then
    local show, by_mean = formatter(variable), found.statistic == "mean" and variable.kind ~= "date"
    add(title .. (by_mean and ", mean (SD)" or ", median (quartiles)"), function(_, g)
      local quartiles = list.map(variable.quartiles[g], show)
      return by_mean and ("%s (%s)"):format(show(variable.mean[g]), show(variable.sd[g]))
        or ("%s (%s, %s)"):format(quartiles[2], quartiles[1], quartiles[3])
    end)
  end
  if variable.present[1] < found.groups[1].n then
    add("  missing", function(group, g)
      return tostring(group.n - variable.present[g])
    end)
  end
  return rows
end

---@param found plateau.Table1
---@return string[] header
---@return string[][] rows
local function cells(found)
  local header = list.map(found.groups, function(group, g)
    return ("%s%s, N=%d"):format(g > 1 and found.by .. "=" or "", group.name, group.n)
  end)
  local rows = {}
  for _, variable in ipairs(found.variables) do
    list.append(rows, variable_rows(found, variable))
  end
  return list.concat({ "Variable" }, header), rows
end

---@param found plateau.Table1
---@return plateau.Frame
function table1.frame(found)
  local header, rows = cells(found)
  local columns = list.map(header, function(_, j)
    return list.map(rows, function(row)
      return row[j]
    end)
  end)
  return frame.new(header, columns)
end

return setmetatable(table1, {
  __call = function(_, found)
    return text.table(cells(found))
  end,
})
