-- Fits the output to the terminal: its width, and colour where it is wanted.

local host = require "plateau.host"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"

local terminal = {}

local DEFAULT_WIDTH, NARROWEST = text.width, 40
local BOLD, DIM, RED, YELLOW = 1, 2, 31, 33

---@param stream "stdout"|"stderr"
---@return boolean
local function has_colour(stream)
  local refused = (os.getenv "NO_COLOR" or "") ~= "" or os.getenv "TERM" == "dumb"
  return not refused and session.state.settings.color ~= false and host.is_terminal(stream)
end

---@param style integer
---@param line string
---@return string
local function styled(style, line)
  return ("\27[%dm%s\27[0m"):format(style, line)
end

---Dims rules, brightens the headings above the first rule of a table, and marks warnings.
---@param output string
---@return string
local function paint(output)
  local lines, in_table = {}, false
  for line in (output .. "\n"):gmatch "([^\n]*)\n" do
    local is_rule = line:find "^%-%-%-+$"
    if is_rule and not in_table and #lines > 0 then
      lines[#lines] = styled(BOLD, lines[#lines])
    end
    in_table = is_rule ~= nil or in_table and line ~= ""
    lines[#lines + 1] = is_rule and styled(DIM, line) or line:find "^Warning" and styled(YELLOW, line) or line
  end
  return table.concat(lines, "\n")
end

---Call it before each command, since a window can change its size.
function terminal.adapt()
  text.width = session.state.settings.linesize or math.max(host.width() or DEFAULT_WIDTH, NARROWEST)
  session.paint = has_colour "stdout" and paint or nil
end

---@param message string
function terminal.complain(message)
  io.stdout:flush()
  session.record(message .. "\n")
  if session.interactive and not message:find "\n%s*%S" then
    message = text.wrap(message, "  ")
  end
  io.stderr:write(has_colour "stderr" and styled(RED, message) or message, "\n")
end

return terminal
