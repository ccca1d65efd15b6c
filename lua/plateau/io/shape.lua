-- Checks that data from a file have the shape that the code relies on.

local list = require "plateau.base.list"

local shape = {}

---Gives nothing if the value fits; otherwise the way to the first part that does not, such as ".terms[2].mean".
---@alias plateau.Shape fun(value: any): string?

---@param test fun(value: any): any
---@return plateau.Shape
function shape.where(test)
  return function(value)
    return not test(value) and "" or nil
  end
end

---@param name string
---@return plateau.Shape
local function of_type(name)
  return shape.where(function(value)
    return type(value) == name
  end)
end

shape.text, shape.boolean, shape.number = of_type "string", of_type "boolean", of_type "number"

---A finite number that is at least so large.
---@param least number
---@return plateau.Shape
function shape.at_least(least)
  return shape.where(function(value)
    return type(value) == "number" and value >= least and math.abs(value) < math.huge
  end)
end

shape.finite = shape.at_least(-math.huge)

shape.count = shape.where(function(value)
  return type(value) == "number" and value >= 0 and math.tointeger(value)
end)

---@param choices string[]
---@return plateau.Shape
function shape.one_of(choices)
  local allowed = list.positions(choices)
  return shape.where(function(value)
    return allowed[value]
  end)
end

---@param inner plateau.Shape
---@return plateau.Shape
function shape.optional(inner)
  return function(value)
    return value ~= nil and inner(value) or nil
  end
end

---@param item plateau.Shape
---@return plateau.Shape
function shape.array(item)
  return function(value)
    if type(value) ~= "table" or #value == 0 and next(value) then
      return ""
    end
    for k = 1, #value do
      local fault = item(value[k])
      if fault then
        return ("[%d]%s"):format(k, fault)
      end
    end
  end
end

---A table with these fields, and perhaps others.
---@param fields table<string, plateau.Shape>
---@param consistent? fun(value: table): any a test of the fields together
---@return plateau.Shape
function shape.record(fields, consistent)
  return function(value)
    if type(value) ~= "table" or #value > 0 then
      return ""
    end
    for _, name in ipairs(list.keys(fields)) do
      local fault = fields[name](value[name])
      if fault then
        return "." .. name .. fault
      end
    end
    return consistent and not consistent(value) and "" or nil
  end
end

---A record whose shape depends on one of its fields.
---@param field string
---@param cases table<string, plateau.Shape>
---@return plateau.Shape
function shape.by(field, cases)
  return function(value)
    local case = type(value) == "table" and cases[value[field]]
    return not case and "." .. field or case and case(value) or nil
  end
end

return shape
