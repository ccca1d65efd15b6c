-- A column is a vector with a type. Columns never change, so frames share them.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"

---@class plateau.Column
---@field type "number"|"text"|"date"
---@field values plateau.Vector numbers, positions in `levels`, or days since 1970-01-01; NaN is missing in every type
---@field levels? string[] a text column's distinct values, in any order; some may be unused
---@field label? string a description of the variable
---@field value_labels? table<number, string> names for the codes in a number column

local column = {}

local MISSING = 0 / 0

---@param values plateau.Vector|number[]
---@return plateau.Column
function column.numbers(values)
  return { type = "number", values = type(values) == "table" and core.vector(values) or values }
end

---@param texts string[] the empty string is missing
---@return plateau.Column
function column.texts(texts)
  local levels = list.filter(list.unique(texts), function(text)
    return text ~= ""
  end)
  local positions = list.positions(levels)
  local codes = list.map(texts, function(text)
    return positions[text] or MISSING
  end)
  return { type = "text", values = core.vector(codes), levels = levels }
end

---A column from a column, a vector, or an array of numbers, booleans or strings.
---@param source any
---@param name string for messages
---@return plateau.Column
function column.from(source, name)
  if type(source) == "userdata" then
    return column.numbers(source)
  elseif type(source) ~= "table" then
    errors.raise("column '%s' must be an array of values, not a %s", name, type(source))
  elseif source.values then
    return source
  end
  local kind = type(source[1])
  for row = 1, #source do
    if type(source[row]) ~= kind or not (kind == "string" or kind == "number" or kind == "boolean") then
      errors.raise("column '%s' has a %s in row %d; give all numbers or all texts", name, type(source[row]), row)
    end
  end
  if kind == "string" then
    return column.texts(source)
  end
  return column.numbers(kind ~= "boolean" and source or list.map(source, function(value)
    return value and 1 or 0
  end))
end

---The same type and labels with other values.
---@param source plateau.Column
---@param values plateau.Vector
---@return plateau.Column
function column.with_values(source, values)
  return options.merge(source, { values = values })
end

---One cell: a string in a text column ("" if missing), otherwise a number (NaN if missing).
---@param source plateau.Column
---@param row integer
---@return number|string
function column.get(source, row)
  local value = source.values[row]
  if source.type == "text" then
    return source.levels[value] or ""
  end
  return value
end

return column
