-- Reads lines, decides whether each is Lua or a Stata-style command, and runs it.

local blocks = require "plateau.shell.blocks"
local commands = require "plateau.commands"
local dialect = require "plateau.shell.dialect"
local errors = require "plateau.base.errors"
local failure = require "plateau.shell.failure"
local lines = require "plateau.shell.lines"
local literal = require "plateau.base.literal"
local macros = require "plateau.commands.language.macros"
local prefixes = require "plateau.commands.language.prefixes"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"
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

---Whether a line that is not a Lua statement is still meant as Lua, though it may begin like a command.
---@param line string
---@return boolean
local function looks_like_lua(line)
  local word, rest = line:match "^%s*([%a_][%w_]*)(.*)$"
  if word == "do" then
    local has_arguments = rest:find "^%s+[^=(\n]+$" and not dialect.is_unfinished(select(2, compile(line)))
    return not rest:find "^%s+[^%s=(]+%s*$" and not rest:find '^%s+"' and not has_arguments
  elseif not word or not compile("local " .. word) or rest:find "^%s*[{=]" or rest:find "^[^%s,]" then
    return true
  end
  return rawget(_G, word) ~= nil and compile("return " .. line) ~= nil
end

---@param typed string
---@return boolean
local function is_stata(typed)
  local family, rest, prefixed, word = translate.opening(typed)
  if next(prefixed) then
    return not compile(typed) or word ~= nil
  elseif word and family[1] and word ~= "do" and dialect.claims(family[1], word, rest) then
    return true
  elseif
    macros.appear_in(typed) and (typed:find "^%s*[`$]" or family[1] and rest:find "^%s+[^%s=({]" and word ~= "local")
  then
    return true
  end
  return not compile(typed) and not looks_like_lua(typed)
end

---@param typed string
---@return plateau.Statement
local function understand_command(typed)
  local prefixed, bare = translate.prefixes(typed)
  local translated, source, command = errors.attempt(translate.line, typed)
  if translated and source then
    return { source = source, command = command }
  elseif prefixed.capture and not prefixed.bysort then
    -- The line's own mistake must happen inside the capture.
    local before, after = translate.wrapping(prefixed)
    return { source = ("%sstata %s%s"):format(before, literal(bare), after) }
  elseif not translated then
    error(source, 0)
  end
  return failure.refuse_command(bare) --[[@as any]]
end

---@param typed string one line or several
---@param is_expanded? boolean its macros have been put in
---@return plateau.Statement? statement nil if more lines are needed
function interpreter.understand(typed, is_expanded)
  if is_stata(typed) then
    local first = typed:match "^%s*([%w_]*)"
    if macros.appear_in(typed) and not is_expanded then
      return { source = "stata " .. literal(words.trim(typed)) }
    elseif rawget(_G, first) == nil or translate.opening(typed)[1] or next((translate.prefixes(typed))) then
      return understand_command(typed)
    end
  end
  local is_statement, problem = compile(typed)
  if compile("return " .. typed) then
    return { source = typed, is_expression = true }
  elseif is_statement then
    -- Each line is a chunk of its own, so a local would be gone by the next.
    local global = typed:match "^%s*local%s+(.*)$"
    return { source = global and compile(global) and global or typed }
  end
  failure.unless_lacking(typed)
  if not dialect.is_unfinished(problem) then
    local in_block = #translate.opening(typed:match "[^\n]*$") > 0 and typed:find "\n"
    errors.raise("%s%s", problem, in_block and '; inside Lua code, write a command as a call: summarize "age"' or "")
  end
end

---Runs a statement, and prints the values that no command has printed.
---@param statement plateau.Statement
---@return string source Lua that does the same
local function execute(statement)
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
    return (source:find("--", 1, true) and "print(%s\n)" or "print(%s)"):format(source)
  end
  return source
end

---Runs a statement and adds it to the command log.
---@param statement plateau.Statement
function interpreter.run(statement)
  local source = execute(statement)
  local called = statement.command or commands.family(source:match "^%s*([%w_]*)")[1]
  if source:find "%S" and not (called and called.unlogged) then
    session.remember(source:find "^%s*%(" and ";" .. source or source)
  end
end

---Runs one line once its macros have been put in. An error then says what the line had become.
---@param line string
function interpreter.run_expanded(line)
  local expanded = is_stata(line) and macros.expand(line, compile(line) ~= nil) or line
  local succeeded, message = errors.attempt(function()
    if expanded:find "%S" then
      execute(interpreter.understand(expanded, true) or errors.raise "the line is unfinished" --[[@as any]])
    end
  end)
  if not succeeded then
    local place = (" (in: %s)"):format(text.shorten(text.plain(words.trim(expanded)), 80))
    error(tostring(message):find " %(in: .*%)$" and message or tostring(message) .. place, 0)
  end
end

---`input` and `program` take the lines up to `end`.
---@param typed string
---@param next_line fun(): string
---@return plateau.Statement? nil for any other line
local function read_to_end(typed, next_line)
  local family, rest = translate.opening(typed)
  local name = family[1] and family[1].name
  local command = (name == "input" or name == "program") and rest:find "^%s+[%a_]" and commands.choose(family, rest)
  if not command or command.name ~= name then
    return nil
  end
  local held, line = {}, next_line()
  while not line:find "^%s*end%s*$" do
    held[#held + 1], line = line:match "%S.*", next_line()
  end
  return { source = translate.line(typed, { lines = held }), command = command }
end

---The next statement, or nil at the end of the input.
---@param next_line fun(continuing: boolean): string?
---@return plateau.Statement?
function interpreter.read(next_line)
  local typed = macros.scope.pending and lines.more(next_line) or next_line(false)
  if not typed then
    return nil
  end
  local function next_whole()
    return lines.whole(lines.more(next_line), next_line)
  end
  local is_remark = typed:find "^%s*%*" or typed:find "^%s*/[/*]" or typed:find "^%s*#d%l*%s+[;c]"
  local may_be_block = typed:find "^%s*if[%s(!]" or typed:find "^%s*else" or typed:find "^%s*while[%s(]"
  if is_remark or macros.scope.delimiter or is_stata(typed) or may_be_block and not compile(typed) then
    local whole = lines.whole(typed, next_line)
    local header = blocks.header(whole)
    if header then
      return { source = blocks.translate(header, next_whole) }
    end
    local with_lines = read_to_end(whole, next_whole)
    if with_lines then
      return with_lines
    end
    typed = may_be_block and typed or whole
  end
  local statement = interpreter.understand(typed)
  while not statement do
    typed = typed .. "\n" .. lines.more(next_line)
    statement = interpreter.understand(typed)
  end
  return statement
end

---Runs lines up to the first error, whose message gains the line's number.
---@param source fun(): string?
---@param name string
---@param echo? boolean show each line before its output
function interpreter.run_here(source, name, echo)
  local number, first = 0, 0
  local function next_line(continuing)
    local line = source()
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
      interpreter.run(statement)
    end
  end, failure.describe)
  if not succeeded and not tostring(message):find(prefixes.EXIT, 1, true) then
    error(errors.is_interrupt(message) and message or ("%s:%d: %s"):format(name, first, message), 0)
  end
end

---The same with local macros of their own.
---@param source fun(): string?
---@param name string
---@param echo? boolean
---@param arguments? string[] for the macros 1, 2, 3...
function interpreter.run_lines(source, name, echo, arguments)
  local _scope <close> = macros.open(arguments)
  interpreter.run_here(source, name, echo)
end

---@param path string
---@return boolean
function interpreter.is_do_file(path)
  return path:lower():find "%.do$" ~= nil
end

---Runs a .do file line by line, and any other as a Lua script.
---@param path string
---@param arguments? string[]
function interpreter.run_file(path, arguments)
  local file <close>, problem = io.open(path)
  if not file then
    errors.raise("cannot open %s", problem)
  elseif interpreter.is_do_file(path) then
    return interpreter.run_lines(file:lines(), path, true, arguments)
  end
  local chunk, mistake = loadfile(path, "t")
  if not chunk then
    return errors.raise("%s%s", mistake, path:find "%.lua$" and "" or "; a script must be Lua, or end in .do")
  end
  chunk(table.unpack(arguments or {}))
end

return interpreter
