-- Errors as users see them: one line, with the place in their own script and a suggestion.

local errors = require "plateau.base.errors"
local instead = require "plateau.commands.language.instead"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"

local failure = {}

---The name of chunks typed at the prompt, whose positions tell the user nothing.
failure.TYPED = "(typed)"

local LONGEST_MESSAGE = 1000

---@param word string
---@return string
local function suggest_command(word)
  return errors.suggest(word, require("plateau.commands").names())
end

---Raises if the line begins with a command of Stata's that we lack.
---@param line string
function failure.unless_lacking(line)
  local word, rest = line:match "^%s*([%a_][%w_]*)(.*)$"
  local lacking = word and not rest:find "^%s*[=.{]" and not rest:find "\n" and instead(word)
    or line:find "^%s*!" and instead "shell"
  if lacking and not (rawget(_G, word or "") and rest:find "^[(:]") then
    errors.raise("%s", lacking)
  end
end

---Raises that a line's first word is no command.
---@param line string
function failure.refuse_command(line)
  failure.unless_lacking(line)
  local word, data = line:match "[%w_]+" or line, session.state.data
  local hint = data and data.columns[word] and ("; to see that variable, type 'summarize %s'"):format(word)
    or suggest_command(word)
  errors.raise("unknown command '%s'%s", word, hint ~= "" and hint or "; 'help' lists the commands")
end

---The library words its advice as Lua, `cure = false`. After a Stata-style line it should read `nocure`.
---@param message string
---@param command plateau.Command
---@return string
function failure.in_stata_words(message, command)
  for _, option in ipairs(require("plateau.commands").options(command)) do
    local assigned = "%f[%w_](" .. option.name .. ") = "
    message = message:gsub(assigned .. "true", "the option %1"):gsub(assigned .. "false", "no%1")
    message = message:gsub(assigned .. '"([^"]*)"', "%1(%2)"):gsub(assigned .. "(%d[%d.]*%d)", "%1(%2)")
    message = message:gsub(assigned .. "(%d)", "%1(%2)"):gsub(assigned .. "{ ?([^{}=]-) ?}", "%1(%2)")
  end
  local event = message:match "'(.-)' holds .* with event_values$"
  if event then
    message = message:gsub("with event_values$", "")
      .. ("as in failure(%s==VALUE), with quotes around text"):format(event)
  end
  message = message:gsub("; use select$", "; use cureselect")
  return (message:gsub("^fit:", command.name .. ":"):gsub("^select:", command.name .. ":"):gsub("^km:", "sts:"))
end

---"file:line: " of the innermost call in a user's script.
---@return string
local function place_in_script()
  for level = 3, 200 do
    local call = debug.getinfo(level, "Sl")
    if not call then
      break
    elseif call.source:find "^@" and not call.source:find "^@lua/plateau/" then
      return ("%s:%d: "):format(call.short_src, call.currentline)
    end
  end
  return ""
end

---A message handler for xpcall.
---@param caught any
---@return string
function failure.describe(caught)
  if errors.is_interrupt(caught) then
    return "interrupted"
  end
  local message = tostring(caught)
  if session.state.settings.trace or os.getenv "PLATEAU_TRACE" then
    return message:find "\nstack traceback:" and message or debug.traceback(message, 2)
  end
  message = message:gsub("^%(typed%):%d+: ", "")
  local unknown = message:match "attempt to %a+ a nil value %(global '([%w_]+)'%)$"
  local is_stata_result = unknown == "r" or unknown == "e"
  local hint = is_stata_result and '; in Lua, write stata.value "r(mean)", or last().loglik'
    or unknown and suggest_command(unknown)
  message = message .. (hint or "")
  local place = place_in_script()
  local is_placed = message:find(place:match "^(.*:)%d" or "", 1, true) == 1
  return text.shorten(text.plain((is_placed and "" or place) .. message), LONGEST_MESSAGE)
end

return failure
