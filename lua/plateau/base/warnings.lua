-- A warning is a record: a code such as "fit.omitted", and the data that it is about. Its words are in
-- report/warnings/, in the file that the first half of the code names.
--
-- There, {names} stands for a field of the record and {share:%.2f} formats one. Lua in backquotes, such as
-- `cure = false` or `plateau.select`, is respelled for users of the prompt.

local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local text = require "plateau.base.text"

---@class plateau.Warning
---@field code string
---@field [string] any

---@class plateau.Warned
---@field warnings string[]
---@field warning_records plateau.Warning[] one for each of `warnings`

local warnings = {}

local MOST_NAMED = 8
local COMMANDS = { fit = "curefit", select = "cureselect", km = "sts", load = "estimates use" }

local style = "lua"

---Words warnings as the prompt spells options and commands, until the value that this returns is closed.
---@param wanted? "flags" as a subcommand's flags instead
---@return table
function warnings.at_prompt(wanted)
  local before = style
  style = wanted or "prompt"
  return setmetatable({}, {
    __close = function()
      style = before
    end,
  })
end

---@param lua string a function, an option, or an option with its value
---@return string
local function spelled(lua)
  local called, name, value = lua:match "^plateau%.(.*)", lua:match "^([%w_]+) = (.*)"
  if style == "lua" or not (called or name) then
    return lua
  elseif called then
    return COMMANDS[called] or called
  end
  local bare, flag = value:gsub('"', ""):gsub("^{ (.*) }$", "%1"), name:gsub("_", "-")
  if style == "flags" then
    return value == "true" and "--" .. flag or value == "false" and "--no-" .. flag or ("--%s %s"):format(flag, bare)
  end
  return value == "true" and "the option " .. name or value == "false" and "no" .. name or ("%s(%s)"):format(name, bare)
end

---@param record plateau.Warning
---@return string
function warnings.words(record)
  local area, name = record.code:match "^([%w_]+)%.([%w_]+)$"
  local template = assert(result.report("warnings." .. area)[name], record.code)
  template = type(template) == "function" and template(record) or template
  local words = template:gsub("`(.-)`", spelled):gsub("{([%w_]+):?([^{}]*)}", function(field, format)
    local value = assert(record[field], field)
    return format ~= "" and format:format(value)
      or type(value) == "number" and text.number(value)
      or type(value) == "table" and (value.code and warnings.words(value) or text.some(value, MOST_NAMED))
      or text.plain(value)
  end)
  return words
end

---@param code string
---@param data? table
---@return plateau.Warning
function warnings.new(code, data)
  return options.merge(data or {}, { code = code })
end

---Gives a result these warnings, without repeats: in words as `warnings`, and as `warning_records`.
---@generic T: table
---@param target T
---@param ... plateau.Warning[]? lists, of which any may be nil
---@return T target
function warnings.attach(target, ...)
  local records = {}
  for k = 1, select("#", ...) do
    list.append(records, select(k, ...) or {})
  end
  local words = list.map(records, warnings.words)
  local first, warned = list.positions(words), target --[[@as plateau.Warned]]
  warned.warnings = list.unique(words)
  warned.warning_records = list.filter(records, function(_, k)
    return first[words[k]] == k
  end)
  return target
end

return warnings
