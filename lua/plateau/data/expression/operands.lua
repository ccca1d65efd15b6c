-- Constants, and bringing operands to one another's terms.

local column = require "plateau.data.column"
local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local operands = { SPOKEN = { number = "a number", text = "text", date = "a date" } }

local MISSING = 0 / 0

---@param kind "number"|"text"|"date"
---@param value number|string
---@return plateau.Operand
function operands.constant(kind, value)
  if kind == "text" then
    return {
      type = kind,
      formula = value == "" and MISSING or 1,
      levels = { value ~= "" and value or nil },
      constant = value,
    }
  end
  return { type = kind, formula = value, constant = value }
end

---Whether an operand was written as `.` or as "".
---@param operand plateau.Operand
---@return boolean
function operands.is_blank(operand)
  return operand.constant == "" or operand.constant ~= operand.constant
end

---The number or text of an operand that is the same in every row.
---@param operand plateau.Operand
---@return number|string|nil
function operands.fixed(operand)
  local formula = operand.formula
  return type(formula) == "number" and (operand.levels and (operand.levels[formula] or "") or formula + 0.0) or nil
end

---A constant in another operand's type: "." suits any, and text may name a date or a labelled code.
---@param operand plateau.Operand
---@param model { type: string, value_labels: table<number, string>? }
---@return plateau.Operand
function operands.adapted(operand, model)
  local value = operand.constant
  if operand.type == model.type or value == nil then
    return operand
  elseif value ~= value or value == "" and model.type == "date" then
    return operands.constant(model.type, model.type == "text" and "" or MISSING)
  elseif operand.type == "text" and model.type == "date" then
    local days = date.parse(value --[[@as string]], "YMD")
    return days and operands.constant("date", days) or operand
  elseif operand.type == "text" and model.value_labels then
    local codes = list.keys(model.value_labels)
    local labels = list.map(codes, function(code)
      return column.show(model --[[@as plateau.Column]], code)
    end)
    local code = codes[list.positions(labels)[value]]
    if not code then
      errors.raise("no value has the label '%s'; the labels are %s", text.plain(value), text.some(labels, 10))
    end
    return operands.constant("number", code + 0.0)
  end
  return operand
end

---The operands' values; those of text as positions in the same levels.
---@param scope plateau.Scope
---@param some plateau.Operand[] of one type
---@return plateau.Formula[]
---@return string[]? levels
function operands.together(scope, some)
  if some[1].type ~= "text" then
    return list.pluck(some, "formula")
  end
  local levels = {}
  for _, operand in ipairs(some) do
    levels = #operand.levels > #levels and operand.levels or levels
  end
  local longest = levels
  local formulas = list.map(some, function(operand)
    if operand.levels == longest then
      return operand.formula
    end
    local is_fixed = type(operand.formula) == "number"
    local values = is_fixed and column.numbers({ operand.formula }).values or scope:vector(operand.formula)
    values, levels = column.recoded(values, operand.levels, levels)
    return is_fixed and values[1] or values
  end)
  return formulas, levels
end

return operands
