-- Evaluates expressions on a frame, a whole column at a time. Nothing in an expression can run as Lua.

local column = require "plateau.data.column"
local core = require "plateau.core"
local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local functions = require "plateau.data.expression.functions"
local list = require "plateau.base.list"
local parse = require "plateau.data.expression.parse"
local text = require "plateau.base.text"

---@class plateau.Operand
---@field type "number"|"text"|"date"
---@field cells any[] one for each row; NaN or "" is missing
---@field constant? number|string if it was written as one
---@field name? string if it is a variable
---@field value_labels? table<number, string>

local expression = {}

local MISSING = 0 / 0
local MOST_ARGUMENTS = 1000
local TYPES = { n = "number", t = "text", d = "date" }
local SPOKEN = { number = "a number", text = "text", date = "a date" }

---@type plateau.Option
expression.where = { name = "where", type = "string", help = "Only the rows in which this expression is true." }

---@param kind "number"|"text"|"date"
---@param value number|string
---@param rows integer[]
---@return plateau.Operand
local function constant(kind, value, rows)
  local cells = {}
  for i = 1, #rows do
    cells[i] = value
  end
  return { type = kind, cells = cells, constant = value }
end

---@param d plateau.Frame
---@param word string no variable's name
---@return string
local function hint_for(d, word)
  for _, name in ipairs(d.order) do
    for _, level in pairs(d.columns[name].levels or d.columns[name].value_labels or {}) do
      if level == word then
        return ("; it is a value of %s, so put it in quotes"):format(text.plain(name))
      end
    end
  end
  local nearest = errors.suggest(word, d.order)
  return (nearest ~= "" and nearest .. " Text" or "; text") .. " goes in quotes, and an unusual name in backticks"
end

---@param d plateau.Frame
---@param name string
---@param rows integer[]
---@return plateau.Operand
local function variable(d, name, rows)
  local source = d.columns[name]
  if not source and (name == "_n" or name == "_N") then
    return {
      type = "number",
      cells = list.map(rows, function(row)
        return 0.0 + (name == "_n" and row or d.size)
      end),
    }
  elseif not source then
    errors.raise("there is no variable '%s'%s", text.shorten(text.plain(name), 60), hint_for(d, name))
  end
  local cells = list.map(rows, function(row)
    return column.get(source, row)
  end)
  return { type = source.type, cells = cells, name = name, value_labels = source.value_labels }
end

---A constant in another operand's type: "." suits any, and text may name a date or a labelled code.
---@param operand plateau.Operand
---@param model { type: string, value_labels: table<number, string>? }
---@return plateau.Operand
local function adapted(operand, model)
  local value = operand.constant
  if operand.type == model.type or value == nil then
    return operand
  elseif value ~= value then
    return constant(model.type, model.type == "text" and "" or MISSING, operand.cells)
  elseif operand.type == "text" and model.type == "date" then
    local days = date.parse(value --[[@as string]], "YMD")
    return days and constant("date", days, operand.cells) or operand
  elseif operand.type == "text" and model.value_labels then
    local codes = list.keys(model.value_labels)
    local labels = list.map(codes, function(code)
      return model.value_labels[code]
    end)
    local code = codes[list.positions(labels)[value]]
    if not code then
      errors.raise("no value has the label '%s'; the labels are %s", text.plain(value), text.some(labels, 10))
    end
    return constant("number", code + 0.0, operand.cells)
  end
  return operand
end

---@param name string
---@param arguments plateau.Operand[]
local function adapt_constants(name, arguments)
  local compares, model = functions[name].compares, nil
  local first = name == "cond" and 2 or compares and 1 or #arguments + 1
  for k = first, #arguments do
    local value = arguments[k].constant
    if compares and (value ~= value or value == "") then
      errors.raise "a comparison with a missing value is never true; write missing(x) or !missing(x)"
    end
    model = (not model or model.constant) and value == value and arguments[k] or model
  end
  for k = first, model and #arguments or 0 do
    arguments[k] = adapted(arguments[k], model --[[@as plateau.Operand]])
  end
end

---@param name string
---@param arguments plateau.Operand[]
---@return "number"|"text"|"date"
local function result_type(name, arguments)
  local given, found, advice = "", {}, ""
  for k, argument in ipairs(arguments) do
    given = given .. argument.type:sub(1, 1)
    found[k] = SPOKEN[argument.type] .. (argument.name and (" (%s)"):format(argument.name) or "")
    advice = argument.type == "text" and argument.name and "; destring, real() and date() convert text" or advice
  end
  for pattern, result in functions[name].signatures:gmatch "(%S+)>(%a)" do
    if given:find("^" .. pattern .. "$") then
      return TYPES[result]
    end
  end
  local usual = functions[name].signatures:match("^[^>]+"):gsub("[ntd.][?+]?", function(letter)
    local suffix = ({ ["?"] = " if you wish", ["+"] = " or several" })[letter:sub(2)] or ""
    return ", " .. (SPOKEN[TYPES[letter:sub(1, 1)]] or "a value") .. suffix
  end)
  local takes = name:find "^%w+$" and ("; it takes %s"):format(usual:sub(3)) or ""
  local shown = found[1] and text.some(found) or "nothing"
  return errors.raise("%s cannot be applied to %s%s%s", name, shown, takes, advice) --[[@as any]]
end

---Text is ordered by its characters, which puts "9" after "10" and "3/1/1997" after "1/1/2000".
---@param name string
---@param arguments plateau.Operand[]
local function refuse_text_order(name, arguments)
  for _, argument in ipairs(name:find "^[<>]" and arguments or {}) do
    local measured = argument.type == "text" and list.filter(argument.cells, column.looks_measured) or {}
    if measured[1] and 2 * #measured > #list.without(argument.cells, { "" }) then
      local message = "%s would order '%s' as text, not by size or date; convert with destring, real() or date()"
      errors.raise(message, name, text.shorten(measured[1], 30))
    end
  end
end

---@param value any what a function returned
---@param kind string
---@return number|string
local function stored(value, kind)
  if kind == "text" then
    return value or ""
  elseif type(value) == "boolean" then
    return value and 1.0 or 0.0
  end
  return value and math.abs(value) < math.huge and value + 0.0 or MISSING
end

---@param name string
---@param arguments plateau.Operand[]
---@return plateau.Operand
local function call(name, arguments)
  local called = functions[name]
  if not called then
    local hint = errors.suggest(name, list.keys(functions))
    errors.raise("there is no function '%s'%s", text.shorten(name, 60), hint)
  elseif #arguments > MOST_ARGUMENTS then
    errors.raise("a function takes at most %d arguments", MOST_ARGUMENTS)
  end
  adapt_constants(name, arguments)
  local kind = result_type(name, arguments)
  refuse_text_order(name, arguments)
  if called.whole then
    return { type = kind, cells = called.whole(arguments[1].cells) }
  end
  local cells, values = {}, {}
  for i = 1, #arguments[1].cells do
    local known = true
    for k = 1, #arguments do
      values[k] = arguments[k].cells[i]
      known = known and values[k] == values[k]
    end
    cells[i] = stored(nil, kind)
    if known or called.lenient then
      cells[i] = stored(called.each(table.unpack(values)), kind)
    end
  end
  return { type = kind, cells = cells }
end

---@param d plateau.Frame
---@param source string|number
---@param rows integer[]
---@param target? plateau.Column the column that will take the result, which settles what a constant means
---@return plateau.Operand
function expression.evaluate(d, source, rows, target)
  if type(source) == "number" then
    source = math.abs(source) < math.huge and column.digits(source) or "."
  elseif type(source) ~= "string" then
    errors.raise('an expression is text such as "age > 60", not a %s', type(source))
  end
  local stack = {}
  for _, step in ipairs(parse(source)) do
    local operand
    if step.kind == "call" then
      local arguments = {}
      for k = step.count, 1, -1 do
        arguments[k] = table.remove(stack)
      end
      operand = call(step.value, arguments)
    else
      operand = step.kind == "name" and variable(d, step.value, rows)
        or constant(step.kind --[[@as any]], step.value, rows)
    end
    stack[#stack + 1] = operand
  end
  return target and adapted(stack[1], target) or stack[1]
end

---@param operand plateau.Operand
---@return plateau.Column
function expression.to_column(operand)
  return operand.type == "text" and column.texts(operand.cells)
    or { type = operand.type, values = core.vector(operand.cells), value_labels = operand.value_labels }
end

---The rows in which a condition is true.
---@param d plateau.Frame
---@param condition string? nil is true everywhere
---@return integer[] rows
---@return integer unknown how many rows a missing value leaves undecided
function expression.rows(d, condition)
  local all = list.range(d.size)
  if condition == nil then
    return all, 0
  end
  local truth, unknown = expression.evaluate(d, condition, all), 0
  if truth.type ~= "number" then
    errors.raise("a condition must be true or false, such as age > 60, but this one gives %s", SPOKEN[truth.type])
  end
  local rows = list.filter(all, function(row)
    local value = truth.cells[row]
    unknown = unknown + (value ~= value and 1 or 0)
    return value == value and value ~= 0
  end)
  return rows, unknown
end

return expression
