-- Which language a line is in, where it could be read as both. Lua wins whenever it uses something that only Lua has.

local display = require "plateau.commands.language.display"
local functions = require "plateau.data.expression.functions"
local list = require "plateau.base.list"
local macros = require "plateau.commands.language.macros"
local parse = require "plateau.data.expression.parse"
local session = require "plateau.commands.session"
local stored = require "plateau.commands.language.stored"

local dialect = {}

local CONSTANTS = list.positions { "true", "false", "nil" }

---Whether Lua that does not compile only lacks its end.
---@param problem string?
---@return boolean
function dialect.is_unfinished(problem)
  return problem ~= nil and problem:sub(-5) == "<eof>" and not problem:find "unfinished string"
end

---@param step plateau.Instruction
---@return boolean
local function is_luas(step)
  local data, name = session.state.data, step.value
  if step.kind == "call" then
    local is_log_with_base = name == "log" and step.count == 2
    return is_log_with_base or not functions[name] and (_G[name:match "^[^.]*"] or rawget(math, name)) ~= nil
  elseif step.kind ~= "name" and step.kind ~= "subscript" then
    return false
  end
  local is_variable = data and data.columns[name]
  return macros.is_lua_value(name) or not is_variable and (CONSTANTS[name] or rawget(_G, name:match "^[^.]*")) ~= nil
end

---@param source string
---@return boolean
local function is_stata_expression(source)
  local parsed, steps = pcall(parse, stored.substitute(source, true))
  return parsed and not list.filter(steps, is_luas)[1] and not source:find "\\"
end

---Whether the text after `display`, or after the = of `local`, is Lua.
---@param source string
---@return boolean
function dialect.is_lua_value(source)
  local compiled, problem = load("return " .. source)
  if not compiled and not (dialect.is_unfinished(problem) and source:find "^%s*[{f]") then
    return false
  end
  local items = display.items(source)
  for _, item in ipairs(items or {}) do
    if item.expression and not is_stata_expression(item.expression) then
      return true
    end
  end
  return not items
end

---Lines that compile as Lua, but are a command's.
---@type table<string, fun(rest: string): any>
local CLAIMS = {
  collapse = function(rest)
    return rest:find "^%s*%(%s*%l%w*%s*%)%s*[%a_]"
  end,
  rename = function(rest)
    return rest:find "^%s*%b()%s*%("
  end,
  assert = function(rest)
    return not dialect.is_lua_value(rest)
  end,
  display = function(rest)
    return not rest:find "^[({]" and not dialect.is_lua_value(rest)
      or rest:find "^%b()%s*%S" and not load("display" .. rest)
  end,
  notes = function()
    return not rawget(_G, "notes")
  end,
  program = function(rest)
    return rest:find "^%s+[%a_]"
  end,
  ["return list"] = function(rest)
    return rest:find "^%s+list?%s*$" or rest:find "^%s+scalar%s+[%w_]+%s*=" or rest:find "^%s+local%s"
  end,
  ["local"] = function(rest)
    local name, after = rest:match "^%s+([%w_]+)%s*(.*)$"
    if not name or name == "function" or after:find "^[,<]" or rest:find "\n" then
      return rest:find "^%s+[-+]"
    end
    local has_more = after:find "^;"
      or after:find "^=" and (after:find "%s%-%-%s" or not load("return " .. after:sub(2)))
    if has_more and load("local" .. rest) then
      return false -- another statement or a comment of Lua's follows
    end
    -- In `local half = 9 // 2`, the slashes divide.
    local remark = after:match "^=.-%s//%s*(.*)$"
    local divides = remark
      and load("return " .. after:sub(2))
      and (remark:find "^[%d(#]" or rawget(_G, remark:match "^[%w_]*"))
    return not after:find "^=" or not divides and not dialect.is_lua_value((after:sub(2):gsub("%s//.*", "")))
  end,
}

---Whether a line that begins with a command is that command's, although Lua could read it or its beginning.
---@param command plateau.Command
---@param word string as typed
---@param rest string
---@return boolean
function dialect.claims(command, word, rest)
  if rest:find "^%s*[={]" and command.name ~= "local" then
    return false
  elseif CLAIMS[command.name] and (word == command.name:match "%S+" or not rawget(_G, word)) then
    return CLAIMS[command.name](rest) and true or word ~= command.name:match "%S+"
  end
  -- Lua has no abbreviations, and a macro named like a command is not meant to hide it.
  local is_full = word == command.name:match "%S+"
  return not is_full and not rawget(_G, word) or is_full and macros.has_set(word) and not rest:find "%S"
end

return dialect
