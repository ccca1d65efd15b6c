-- The interactive prompt.

local complete = require "plateau.shell.complete"
local errors = require "plateau.base.errors"
local failure = require "plateau.shell.failure"
local host = require "plateau.host"
local interpreter = require "plateau.shell.interpreter"
local session = require "plateau.commands.session"
local terminal = require "plateau.shell.terminal"
local version = require "plateau.base.version"

local WELCOME = [[
plateau %s: mixture cure models
Type 'help' for the commands, 'sysuse cohort' for example data, 'exit' to leave.
]]

---@return string?
local function history_path()
  local path = os.getenv "PLATEAU_HISTORY" or os.getenv "HOME" and os.getenv "HOME" .. "/.plateau_history"
  return path ~= "" and path or nil
end

---@return fun(continuing: boolean): string?
local function line_reader()
  local editor, path = host.editor(complete), history_path()
  if path then
    editor:load_history(path)
  end
  return function(continuing)
    local mark = continuing and "> " or ". "
    local line = editor:read(mark)
    line = line and line:gsub("\n$", "")
    if line and line:find "%S" then
      session.record(mark .. line .. "\n")
      editor:remember(line)
      if path then
        editor:append_history(path, line)
      end
    end
    return line
  end
end

return function()
  local next_line, warned = line_reader(), false

  ---@return boolean finished
  local function step()
    local statement = interpreter.read(next_line)
    if statement then
      warned = false
      terminal.adapt()
      interpreter.run(statement)
      if statement.source:find "%S" then
        session.say ""
      end
      return false
    end
    io.stdout:write "\n"
    if session.has_unsaved_data() and not warned then
      warned = true
      errors.raise "the data in memory have unsaved changes; 'save FILE' first, or press Ctrl-D again to leave"
    end
    return true
  end

  session.interactive = true
  print(WELCOME:format(version))
  host.outlast_interrupts(function()
    repeat
      local succeeded, outcome = xpcall(step, failure.describe)
      if not succeeded then
        io.stdout:write(errors.is_interrupt(outcome) and "\n" or "")
        terminal.complain(outcome --[[@as string]])
        session.say ""
      end
    until succeeded and outcome
  end)
end
