-- A Stata-style line, `command arguments if condition in range using file, option(value)`, as the Lua call that it
-- stands for. Nothing is run here.

local commands = require "plateau.commands"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local literal = require "plateau.base.literal"
local options = require "plateau.base.options"
local session = require "plateau.commands.session"
local words = require "plateau.commands.words"

local translate = {}

local CLAUSES = { ["if"] = "where", ["in"] = "range", using = "using" }

---The parts before the comma: the argument, and the text after each of if, in and using.
---@param head string
---@param owner string
---@return table<string, string>
local function clauses(head, owner)
  head = " " .. head .. " "
  local parts, name, first = {}, "argument", 1
  for at, word, after in words.mask(head):gmatch "%s()(%l+)()%f[%s(]" do
    if CLAUSES[word] then
      parts[name] = words.trim(head:sub(first, at - 1))
      name, first = word, after
      if parts[name] then
        errors.raise("%s: '%s' appears twice; put a variable of that name in quotes", owner, word)
      end
    end
  end
  parts[name] = words.trim(head:sub(first))
  return parts
end

---Adds what comes before the comma to the options, and returns the argument.
---@param command plateau.Command
---@param head string
---@param given table
---@return any
local function read_head(command, head, given)
  local parts = clauses(head, command.name)
  local takes_file = command.argument and options.types(command.argument)[1] == "file"
  if takes_file and parts.using and parts.argument == "" then
    parts.argument, parts.using = parts.using, nil
  end
  local takes = { ["if"] = command.takes_rows, ["in"] = command.takes_rows }
  for _, option in ipairs(commands.options(command)) do
    takes.using = takes.using or option.name == "using"
  end
  for _, word in ipairs(list.keys(CLAUSES)) do
    if parts[word] and not takes[word] then
      errors.raise("%s does not take '%s'; see 'help %s'", command.name, word, command.name)
    elseif parts[word] == "" then
      errors.raise("%s: nothing follows '%s'", command.name, word)
    elseif parts[word] then
      given[CLAUSES[word]] = word == "using" and words.unquote(parts[word]) or parts[word]
    end
  end
  if parts.argument ~= "" then
    return command.argument and words.value(command.argument, parts.argument) or parts.argument
  end
end

---The options after the comma. A variable among them shows the habit of putting commas in a list.
---@param command plateau.Command
---@param tail string
---@return table
local function read_options(command, tail)
  local declared = commands.spelled_options(command)
  local read, given = errors.attempt(words.options, declared, tail, command.name)
  if read then
    return given
  end
  local word, data = tail:match "^%s*([^%s,]+)", session.state.data
  local is_variable = word and data and data.columns[word:gsub("^[ic]%.", "")]
  if is_variable and not errors.attempt(words.option, declared, word, command.name) then
    errors.raise("%s: '%s' follows the comma, where options begin; separate variables with spaces", command.name, word)
  end
  error(given, 0)
end

---@param command plateau.Command
---@return string
local function callee(command)
  local first, second = commands.parts(command)
  -- A Lua variable may have taken the command's name.
  if rawget(_G, first) ~= nil then
    first = ('require("plateau.commands").global(%q)'):format(first)
  end
  return second and first .. "." .. second or first
end

---An expression in which exp(x) and the like are Lua's math.exp(x).
---@param expression string
---@return string
local function with_math(expression)
  local masked = words.mask(expression, true)
  return (
    expression:gsub("%f[%w_.:]()(%l+)%(", function(at, name)
      local known = name == "ln" and "log" or name
      return masked:sub(at, at) ~= "_" and rawget(_G, name) == nil and rawget(math, known) and "math." .. known .. "("
        or nil
    end)
  )
end

---The line up to its // comment.
---@param line string
---@return string
function translate.uncomment(line)
  return line:sub(1, (words.mask(" " .. line, true):find "%s//" or #line + 1) - 1)
end

---The commands that a line may begin with, and the text after that word. `do` is Stata's name for `run`.
---@param line string
---@return plateau.Command[]
---@return string rest
---@return table<string, boolean> prefixes
function translate.opening(line)
  local prefixes = {}
  for _, name in ipairs { "capture", "quietly" } do
    local prefix, after = line:match "^%s*(%l%l%l+)[%s:]+(%a.*)$"
    if prefix and name:sub(1, #prefix) == prefix then
      prefixes[name], line = true, after
    end
  end
  local word, rest = line:match "^%s*([%a_][%w_]*)(.*)$"
  if not word or rest:find "^[^%s,]" then
    return {}, "", prefixes
  end
  return commands.family(word == "do" and "run" or word), rest, prefixes
end

---@param line string
---@return string? source nil unless the line begins with a command
---@return plateau.Command?
function translate.line(line)
  local family, rest, prefixes = translate.opening(translate.uncomment(line))
  if #family == 0 then
    return nil
  end
  local command, body = commands.choose(family, rest)
  if command.takes_lua then
    return ("%s(%s)"):format(callee(command), with_math(words.trim(body))), command
  end
  local masked, open = words.mask(body)
  if open then
    errors.raise("%s: the %s in '%s' is never closed", command.name, body:sub(open, open), words.trim(body:sub(open)))
  end
  local comma = masked:find(",", 1, true) or #body + 1
  local given = read_options(command, body:sub(comma + 1))
  local argument = read_head(command, body:sub(1, comma - 1), given)
  given = options.merge(given, prefixes)
  local arguments = { argument ~= nil and literal(argument) or nil }
  if next(given) or type(argument) == "table" then
    arguments[#arguments + 1] = literal(given)
  end
  local bare = #arguments == 1 and arguments[1]:find '^["{]'
  return (bare and "%s %s" or "%s(%s)"):format(callee(command), table.concat(arguments, ", ")), command
end

return translate
