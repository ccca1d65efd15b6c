-- A model's terms: one for a numeric variable, and one for each level of a factor but its base.
-- They are plain data, so a saved model can rebuild its columns on any frame.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@class plateau.Term
---@field name string "age", or "rx=Lev"
---@field variable string
---@field level? string as users see it: the text, the code's label or the number
---@field levels? string[] all of the factor's levels, the base first

local terms = {}

local MISSING = 0 / 0
local MOST_LEVELS = 100

---@param source plateau.Column
---@param variable plateau.Variable
---@param rows? integer[]
---@return string[] the base first
local function learn_levels(source, variable, rows)
  local name, base = variable.name, variable.base
  local levels = list.unique(list.map(column.distinct(source, rows), function(value)
    return column.show(source, value)
  end))
  if #levels > MOST_LEVELS then
    errors.raise("'%s' has %d levels, and a factor may have %d; group them or leave it out", name, #levels, MOST_LEVELS)
  elseif #levels < 2 then
    errors.raise("'%s' has %s in the rows used; leave it out", name, levels[1] and "only one level" or "no values")
  elseif not base then
    return levels
  end
  local known, code = list.positions(levels), source.type == "number" and column.parse_number(base --[[@as string]])
  base = not known[base] and code and column.show(source, code) or base
  if not known[base] then
    errors.raise("'%s' has no level '%s' to be the base; it has %s", name, text.plain(base), text.some(levels, 10))
  end
  return list.unique(list.concat({ base }, levels))
end

---@param d plateau.Frame
---@param variables plateau.Variable[]
---@param rows? integer[] the rows whose levels count; by default all
---@return plateau.Term[]
function terms.learn(d, variables, rows)
  local result, columns = {}, d.columns
  for j = 1, #variables do
    local variable = variables[j]
    local name = variable.name
    local source = columns[name] or d:find(name)
    if variable.factor or column.is_words(source) then
      local levels = learn_levels(source, variable, rows)
      for k = 2, #levels do
        result[#result + 1] = { name = name .. "=" .. levels[k], variable = name, level = levels[k], levels = levels }
      end
    else
      result[#result + 1] = { name = name, variable = name }
    end
  end
  return result
end

---A variable's numbers, also when it is stored as text.
---@param d plateau.Frame
---@param name string
---@param used? table<integer, any> the rows in which stray text is an error; by default all
---@return plateau.Vector
function terms.numbers(d, name, used)
  local source = d.columns[name] or d:find(name)
  if source.type ~= "text" then
    return source.values
  end
  local values, strays = column.read_numbers(source)
  for _, row in ipairs(strays) do
    if not used or used[row] then
      local message = "%s is '%s', not a number; correct it, use destring, or write i.%s for a factor"
      errors.raise(message, d:cell(name, row), text.shorten(text.plain(column.get(source, row)), 40), name)
    end
  end
  return values
end

---@param d plateau.Frame
---@param term plateau.Term
---@param used? table<integer, any>
---@return plateau.Vector
local function indicator(d, term, used)
  local source, known, shown = d:find(term.variable), list.positions(term.levels), {}
  return core.vector(list.map(source.values, function(value, row)
    if value ~= value or used and not used[row] then
      return MISSING
    end
    if not shown[value] then
      -- A label that two codes share is shown with its code, but an older model knows only the label.
      local level, label = column.show(source, value), source.value_labels and source.value_labels[value]
      shown[value] = not known[level] and known[label] and label or level
    end
    if not known[shown[value]] then
      local message = "%s is '%s', a level that the model has not seen; it knows %s"
      errors.raise(message, d:cell(term.variable, row), text.plain(shown[value]), text.some(term.levels, 10))
    end
    return shown[value] == term.level and 1 or 0
  end))
end

---@param d plateau.Frame
---@param name string
---@param row integer
local function refuse_infinite(d, name, row)
  errors.raise("%s is infinite; correct it or make it missing", d:cell(name, row))
end

---As `terms.columns`, for variables that `terms.complete_rows` has found to be finite.
---@param d plateau.Frame
---@param wanted plateau.Term[]
---@param rows? integer[]
---@return plateau.Vector[]
function terms.finite_columns(d, wanted, rows)
  local used, every_row = rows and list.positions(rows), not rows or #rows == d.size
  for i, row in ipairs(rows or {}) do
    every_row = every_row and row == i
  end
  local vectors = {}
  for j = 1, #wanted do
    local term = wanted[j]
    vectors[j] = term.level and indicator(d, term, used) or terms.numbers(d, term.variable, used)
  end
  return rows and not every_row and core.take(vectors, d.size, rows) or vectors
end

---Each term's values, missing where its variable is.
---@param d plateau.Frame
---@param wanted plateau.Term[]
---@param rows? integer[] gives only these rows, and looks at no others
---@return plateau.Vector[]
function terms.columns(d, wanted, rows)
  local vectors = terms.finite_columns(d, wanted, rows)
  local _, j, i = core.complete_rows(vectors, rows and #rows or d.size)
  if j and i then
    refuse_infinite(d, wanted[j].variable, rows and rows[i] or i)
  end
  return vectors
end

---The rows with no missing value in any of these variables.
---@param d plateau.Frame
---@param names string[]
---@return integer[]
function terms.complete_rows(d, names)
  local rows, j, i = core.complete_rows(d:vectors(names), d.size)
  if j and i then
    refuse_infinite(d, names[j], i)
  end
  return rows
end

return terms
