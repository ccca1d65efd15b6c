-- Reads lines, decides whether each is Lua or a Stata-style command, and runs it.

local commands = require "plateau.commands"
local errors = require "plateau.base.errors"
local failure = require "plateau.shell.failure"
local session = require "plateau.commands.session"
local translate = require "plateau.shell.translate"
local words = require "plateau.commands.words"

local interpreter = {}

---@class plateau.Statement
---@field source string Lua
---@field is_expression? boolean whether its values are to be printed
---@field command? plateau.Command

---@param source string
---@return function?
---@return string?
local function compile(source)
  return load(source, "=" .. failure.TYPED, "t")
end

---Whether Lua that does not compile only lacks its end.
---@param problem string?
---@return boolean
local function is_unfinished(problem)
  return problem ~= nil and problem:sub(-5) == "<eof>" and not problem:find "unfinished string"
end

---Whether a line that is not a Lua statement is still meant as Lua, though it may begin like a command.
---@param line string
---@return boolean
local function looks_like_lua(line)
  local word, rest = line:match "^%s*([%a_][%w_]*)(.*)$"
  if word == "do" then
    return not rest:find "^%s+[^%s=(]+%s*$" and not rest:find '^%s+"'
  elseif not word or not compile("local " .. word) or rest:find "^%s*[{=]" or rest:find "^[^%s,]" then
    return true
  end
  return rawget(_G, word) ~= nil and compile("return " .. line) ~= nil
end

---@param line string
---@return boolean
local function uses_macro(line)
  local _, open = words.mask(line, true)
  return line:find("^`[%w_]+'", open or #line + 1) ~= nil
    or line:find '^%s*local%s+[%w_]+%s+[%w"]' ~= nil and not line:find "^%s*local%s+function"
end

---@param typed string one line or several
---@return plateau.Statement? statement nil if more lines are needed
function interpreter.understand(typed)
  local is_statement, problem = compile(typed)
  if not is_statement and uses_macro(typed) then
    errors.raise [[there are no macros; use Lua's variables, as in: name = "age", then summarize(name)]]
  elseif not is_statement and not looks_like_lua(typed) then
    local source, command = translate.line(typed)
    if source then
      return { source = source, command = command }
    end
    failure.unless_lua_name(typed)
  end
  if compile("return " .. typed) then
    return { source = typed, is_expression = true }
  elseif is_statement then
    -- Each line is a chunk of its own, so a local would be gone by the next.
    local global = typed:match "^%s*local%s+(.*)$"
    return { source = global and compile(global) and global or typed }
  elseif not is_unfinished(problem) then
    local in_block = #translate.opening(typed:match "[^\n]*$") > 0 and typed:find "\n"
    errors.raise("%s%s", problem, in_block and '; inside Lua code, write a command as a call: summarize "age"' or "")
  end
end

---Runs a statement, prints the values that no command has printed, and adds it to the command log.
---@param statement plateau.Statement
function interpreter.run(statement)
  local source, before = statement.source, session.state
  local chunk, problem = compile(statement.is_expression and "return " .. source or source)
  if not chunk then
    error(problem, 0)
  end
  if statement.command then
    local _spelled <close> = require("plateau.base.warnings").at_prompt()
    local succeeded, message = xpcall(chunk, failure.describe)
    if not succeeded then
      error(failure.in_stata_words(message, statement.command), 0)
    end
  end
  local values = statement.command and { n = 0 } or table.pack(chunk())
  local by_command = session.state ~= before and values.n == 1 and (values[1] == nil or values[1] == session.state.last)
  local is_file = values.n == 1 and io.type(values[1]) -- as io.write returns
  if values.n > 0 and not by_command and not is_file then
    print(table.unpack(values, 1, values.n))
    source = (source:find("--", 1, true) and "print(%s\n)" or "print(%s)"):format(source)
  end
  local called = statement.command or commands.family(source:match "^%s*([%w_]*)")[1]
  if source:find "%S" and not (called and called.unlogged) then
    session.remember(source:find "^%s*%(" and ";" .. source or source)
  end
end

---A Stata-style line without its comments, and whether it goes on: after /// or inside a /* comment.
---@param line string
---@return string
---@return boolean
local function strip_comments(line)
  while true do
    local masked = words.mask(" " .. line, true)
    local block, tail = masked:find "%s/%*", masked:find "%s//"
    if tail and not (block and block < tail) then
      return line:sub(1, tail - 1), line:find("^///", tail) ~= nil
    elseif not block then
      return line, false
    end
    local _, close = line:find("*/", block + 2, true)
    if not close then
      return line, true
    end
    line = line:sub(1, block - 1) .. line:sub(close + 1)
  end
end

---The next statement, or nil at the end of the input.
---@param next_line fun(continuing: boolean): string?
---@return plateau.Statement?
function interpreter.read(next_line)
  local typed = next_line(false)
  if not typed or typed:find "^%s*%*" then
    return typed and { source = "" }
  end
  while true do
    local goes_on = false
    if typed:find "^%s*/[/*]" or not compile(typed) and not looks_like_lua(typed) then
      typed, goes_on = strip_comments(typed)
    end
    local statement = not goes_on and interpreter.understand(typed)
    if statement then
      return statement
    end
    local more = next_line(true) or errors.raise "the input ends in the middle of a command"
    typed = typed .. (goes_on and " " or "\n") .. more
  end
end

---Runs lines up to the first error, whose message gains the line's number.
---@param lines fun(): string?
---@param name string
---@param echo? boolean show each line before its output
function interpreter.run_lines(lines, name, echo)
  local number, first = 0, 0
  local function next_line(continuing)
    local line = lines()
    number = number + 1
    first = continuing and first or number
    line = line and line:gsub("\r$", ""):gsub("^\u{FEFF}", "")
    if line and line:find "%S" then
      local shown = (continuing and "> " or "\n. ") .. line
      if echo then
        session.say(shown)
      else
        session.record(shown .. "\n")
      end
    end
    return line
  end
  local succeeded, message = xpcall(function()
    for statement in interpreter.read, next_line do
      if statement.command and statement.command.name == "exit" then
        return
      end
      interpreter.run(statement)
    end
  end, failure.describe)
  if not succeeded then
    error(errors.is_interrupt(message) and message or ("%s:%d: %s"):format(name, first, message), 0)
  end
end

---@param path string
---@return boolean
function interpreter.is_do_file(path)
  return path:lower():find "%.do$" ~= nil
end

---Runs a .do file line by line, and any other as a Lua script.
---@param path string
---@param arguments? string[] for a script
function interpreter.run_file(path, arguments)
  local file <close>, problem = io.open(path)
  if not file then
    errors.raise("cannot open %s", problem)
  elseif interpreter.is_do_file(path) then
    return interpreter.run_lines(file:lines(), path, true)
  end
  local chunk, mistake = loadfile(path, "t")
  if not chunk then
    return errors.raise("%s%s", mistake, path:find "%.lua$" and "" or "; a script must be Lua, or end in .do")
  end
  chunk(table.unpack(arguments or {}))
end

return interpreter
