-- Checks options against their declaration. The same declaration drives help, completion and command-line flags.

local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local result = require "plateau.base.result"

---@alias plateau.OptionType
---| "number"
---| "integer"
---| "boolean"
---| "string"
---| "file"
---| "variable" # one variable's name
---| "varlist" # a string with wildcards and ranges, or an array of exact names
---| "numbers" # one number or an array of them
---| "values" # one number or string, or an array of them
---| "table"

---@class plateau.Option
---@field name string
---@field type plateau.OptionType|plateau.OptionType[] several mean any of them
---@field help string one sentence
---@field default? any
---@field required? boolean
---@field choices? string[] the strings allowed
---@field min? number smallest allowed; also `max`, and the exclusive `above` and `below`
---@field max? number
---@field above? number
---@field below? number

local options = {}

---@type plateau.Option
options.seed = { name = "seed", type = "integer", default = 1, help = "Seed of the random numbers." }

---@type plateau.Option
options.threads = {
  name = "threads",
  type = "integer",
  min = 1,
  max = 1024,
  help = "Threads to use; by default every core. Results do not depend on it.",
}

---@param value any
---@return boolean
local function is_number(value)
  return type(value) == "number" and value == value
end

---@param value any
---@return boolean
local function is_string(value)
  return type(value) == "string"
end

---A test for one item or an array of them.
---@param is_item fun(value: any): boolean
---@return fun(value: any): boolean
local function one_or_many(is_item)
  return function(value)
    if type(value) ~= "table" then
      return is_item(value)
    end
    local count = 0
    for _, item in pairs(value) do
      if not is_item(item) then
        return false
      end
      count = count + 1
    end
    return count == #value
  end
end

---@type table<plateau.OptionType, { wanted: string, accepts: fun(value: any): boolean }>
local TYPES = {
  number = { wanted = "a number", accepts = is_number },
  integer = {
    wanted = "a whole number",
    accepts = function(value)
      return is_number(value) and math.tointeger(value) ~= nil
    end,
  },
  boolean = {
    wanted = "true or false",
    accepts = function(value)
      return type(value) == "boolean"
    end,
  },
  string = { wanted = "text", accepts = is_string },
  file = { wanted = "a file name", accepts = is_string },
  variable = { wanted = "a variable's name", accepts = is_string },
  varlist = { wanted = "a list of variables", accepts = one_or_many(is_string) },
  numbers = { wanted = "one or more numbers", accepts = one_or_many(is_number) },
  values = {
    wanted = "one or more numbers or texts",
    accepts = one_or_many(function(value)
      return is_number(value) or is_string(value)
    end),
  },
  table = {
    wanted = "a table",
    accepts = function(value)
      return type(value) == "table"
    end,
  },
}

---@param option plateau.Option
---@return plateau.OptionType[]
function options.types(option)
  local declared = option.type
  return type(declared) == "table" and declared or { declared }
end

---@param option plateau.Option
---@param value any
---@return string? wanted what the value should have been
local function broken_limit(option, value)
  if type(value) == "string" and option.choices and not list.positions(option.choices)[value] then
    return "one of " .. table.concat(option.choices, ", ")
  elseif type(value) ~= "number" then
    return nil
  elseif option.min and value < option.min then
    return "at least " .. option.min
  elseif option.max and value > option.max then
    return "at most " .. option.max
  elseif option.above and value <= option.above then
    return "above " .. option.above
  elseif option.below and value >= option.below then
    return "below " .. option.below
  end
end

---@param option plateau.Option
---@param value any
---@param owner string
---@return any
local function checked(option, value, owner)
  local function refuse(wanted, found)
    local shown = type(found) == "table" and "this table" or is_string(found) and "'" .. found .. "'" or tostring(found)
    local hint = is_string(found) and option.choices and errors.suggest(found, option.choices) or ""
    errors.raise("%s: option '%s' must be %s, not %s%s", owner, option.name, wanted, shown, hint)
  end
  local types = options.types(option)
  for _, name in ipairs(types) do
    if TYPES[name].accepts(value) then
      local many = name == "numbers" or name == "values"
      local items = many and type(value) == "table" and value or { value }
      for _, item in ipairs(items) do
        local wanted = broken_limit(option, item)
        if wanted then
          refuse(wanted, item)
        end
      end
      return many and items or name == "integer" and math.tointeger(value) or value
    end
  end
  local wanted = list.map(types, function(name)
    return TYPES[name].wanted
  end)
  refuse(table.concat(wanted, " or "), value)
end

---The options with defaults filled in, as a new table. "numbers" and "values" always come back as arrays.
---@param declared plateau.Option[]
---@param given table?
---@param owner string the function or command, for messages
---@return table
function options.check(declared, given, owner)
  if given ~= nil and type(given) ~= "table" then
    errors.raise("%s: options must be a table such as { name = value }, not a %s", owner, type(given))
  end
  if result.kind(given) == "truth" then
    errors.raise("%s: simulate also returns the truth, which was taken for options; put it in parentheses", owner)
  end
  given = given or {}
  local names = list.pluck(declared, "name")
  local known, unknown = list.positions(names), {}
  for name in pairs(given) do
    if not known[name] then
      unknown[#unknown + 1] = tostring(name)
    end
  end
  if #unknown > 0 then
    table.sort(unknown)
    local hint = errors.suggest(unknown[1], names)
    hint = hint ~= "" and hint or #names > 0 and "; the options are " .. table.concat(names, ", ") or "; it takes none"
    errors.raise("%s: unknown option '%s'%s", owner, unknown[1], hint)
  end
  local values = {}
  for _, option in ipairs(declared) do
    local value = given[option.name]
    if value ~= nil then
      values[option.name] = checked(option, value, owner)
    elseif option.required then
      errors.raise("%s: option '%s' is required. %s", owner, option.name, option.help)
    else
      values[option.name] = option.default
    end
  end
  return values
end

---A new table with the fields of each argument, later ones winning.
---@param ... table
---@return table
function options.merge(...)
  local values = {}
  for _, source in ipairs { ... } do
    for name, value in pairs(source) do
      values[name] = value
    end
  end
  return values
end

---Only those of the given options that a declaration names, for handing on to its owner.
---@param declared plateau.Option[]
---@param given table
---@return table
function options.pick(declared, given)
  local values = {}
  for _, option in ipairs(declared) do
    values[option.name] = given[option.name]
  end
  return values
end

return options
