-- The executable's entry point: from the words of its command line to its exit status.

local errors = require "plateau.base.errors"
local failure = require "plateau.shell.failure"
local host = require "plateau.host"
local interpreter = require "plateau.shell.interpreter"
local session = require "plateau.commands.session"
local terminal = require "plateau.shell.terminal"

local USAGE = [[
Usage: plateau                              open the prompt
       plateau FILE.lua [ARGUMENT ...]      run a Lua script
       plateau FILE.do                      run a file of commands
       plateau -e CODE [-e CODE ...]        run Lua code or commands
       plateau analyze DATA --time T ...    run a whole study and write a report
       plateau study STUDY.lua --out DIR    run a simulation study, here or on Slurm
       plateau --help | --version

Mixture cure models, with gene selection at a controlled false discovery rate.
'plateau analyze --help' and 'plateau study --help' list their flags; 'plateau -e help' lists the commands.]]

local FAILED, INTERRUPTED = 1, 130

---Makes the library and the commands global, and has logs record what scripts print.
local function prepare_globals()
  local commands = require "plateau.commands"
  table.insert(commands.modules, "plateau.shell.commands")
  setmetatable(_G, {
    __index = function(_, name)
      return commands.global(name)
    end,
  })
  rawset(_G, "plateau", require "plateau")
  rawset(_G, "stata", require "plateau.shell.stata")
  session.folder = host.folder
  rawset(_G, "dataset", session.data)
  rawset(_G, "last", function()
    return session.state.last
  end)
  rawset(_G, "print", function(...)
    local shown = table.pack(...)
    for i = 1, shown.n do
      shown[i] = tostring(shown[i])
    end
    session.say(table.concat(shown, "\t"))
  end)
  local write = io.write
  rawset(io, "write", function(...)
    if session.log and io.output() == io.stdout then
      session.record(table.concat { ... })
    end
    return write(...)
  end)
end

---@param code string?
local function run_code(code)
  if not code then
    return errors.raise "-e must be followed by code"
  end
  -- Several lines of Lua are one chunk, so that they share their locals.
  local is_commands = require("plateau.shell.translate").opening(code)[1]
    or code:find "^%s*%*"
    or code:find "^%s*for[ev]"
  if code:find "\n" and (load(code) or not is_commands) then
    return assert(load(code, "=" .. failure.TYPED))()
  end
  local lines = (code .. "\n"):gmatch "([^\n]*)\n"
  for statement in interpreter.read, lines do
    interpreter.run(statement)
  end
end

---@param words string[]
local function dispatch(words)
  local first, subcommands = words[1], require "plateau.shell.subcommands"
  prepare_globals()
  terminal.adapt()
  rawset(_G, "arg", table.move(words, 1, #words, 0, { [-1] = host.executable }))
  if first == "--help" or first == "-h" then
    print(USAGE)
  elseif first == "--version" or first == "-v" then
    print("plateau " .. require "plateau.base.version")
  elseif first == "-e" then
    for i = 1, #words, 2 do
      if words[i] ~= "-e" then
        errors.raise("'%s' follows the code; put the code in quotes", words[i])
      end
      run_code(words[i + 1])
    end
  elseif subcommands[first] then
    subcommands[first](table.move(words, 2, #words, 1, {}))
  elseif not first and host.is_terminal "stdin" then
    require "plateau.shell.prompt"()
  elseif not first or first == "-" then
    interpreter.run_lines(io.lines(), "stdin")
  elseif first:find "^%-" then
    errors.raise("unknown flag '%s'; see 'plateau --help'", first)
  elseif not first:find "[./]" and not host.files(first)[1] then
    local hint = errors.suggest(first, { "analyze", "study" })
    errors.raise("'%s' is neither a file nor a subcommand%s", first, hint ~= "" and hint or "; see 'plateau --help'")
  else
    interpreter.run_file(first, table.move(words, 2, #words, 1, {}))
  end
  assert(io.stdout:flush())
end

---@param words string[]
---@return integer
return function(words)
  local succeeded, message = xpcall(dispatch, failure.describe, words)
  if succeeded then
    return 0
  end
  terminal.complain("plateau: " .. message)
  return errors.is_interrupt(message) and INTERRUPTED or FAILED
end
