-- Runs each command's examples, in a new session and folder, and prints only what goes wrong and the count.
local commands = require "plateau.commands"
local export = require "plateau.report.export"
local files = require "plateau.io.files"
local host = require "plateau.host"
local interpreter = require "plateau.shell.interpreter"
local list = require "plateau.base.list"
local session = require "plateau.commands.session"

local home, fresh, call = arg[1] or host.folder(), session.state, commands.call
local called

session.say = function() end
commands.call = function(command, ...)
  local started = os.clock()
  local value = call(command, ...)
  called[command] = math.max(called[command] or 0, os.clock() - started)
  return value
end

for number, command in ipairs(commands.all()) do
  files.make_folder(home .. "/" .. number)
  assert(host.change_folder(home .. "/" .. number))
  session.state, session.history, session.log, session.command_log, called = fresh, {}, nil, nil, {}
  local lines = table.concat(list.concat({ "sysuse cohort" }, command.examples), "\n")
  local succeeded, message = pcall(interpreter.run_lines, lines:gmatch "[^\n]+", command.name)
  local excused = not succeeded and tostring(message):find "was built without" and os.getenv "CI" ~= "true"
  if not excused and (not succeeded or not called[command] and command.name ~= "exit") then
    io.write(message or "no example calls " .. command.name, "\n")
  elseif arg[2] == "times" then
    io.write(command.name, "\t", called[command] or 0, "\n")
  end
  for _, found in ipairs(session.state.results) do -- every kind of result exports
    export.run(found, found.kind .. ".md", { replace = true })
    assert(not files.read(found.kind .. ".md"):find "\0", found.kind)
  end
  require("plateau.commands.help").about(command.name)
end
io.write(#commands.all(), " commands\n")
