-- A Stata-style line as typed, which may hold comments and go on over several, as one line of text.

local errors = require "plateau.base.errors"
local macros = require "plateau.commands.language.macros"
local translate = require "plateau.shell.translate"
local words = require "plateau.commands.words"

local lines = {}

---@param line string
---@return string with whatever is quoted blanked out
local function unquoted_part(line)
  return (words.mask(translate.without_macros(line), true))
end

---A line without its comments, and whether it goes on: after /// or inside a /* comment.
---@param line string
---@return string
---@return boolean
local function strip_comments(line)
  while true do
    -- An apostrophe in a comment opens no quote, so the first mark outside quotes is all that can be trusted.
    local masked = unquoted_part(" " .. line)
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

---@param next_line fun(continuing: boolean): string?
---@return string
function lines.more(next_line)
  local scope = macros.scope
  local pending = scope.pending
  scope.pending = nil
  return pending or next_line(true) or errors.raise "the input ends in the middle of a command"
end

---The whole of a line that begins with this text, without comments. After `#delimit ;` it ends at a semicolon.
---@param typed string
---@param next_line fun(continuing: boolean): string?
---@return string
function lines.whole(typed, next_line)
  local scope, delimiter = macros.scope, typed:match "^%s*#d%l*%s+([;c])"
  if delimiter then
    scope.delimiter = delimiter == ";" and delimiter or nil
    return ""
  end
  local is_remark = typed:find "^%s*%*"
  while true do
    local goes_on
    if is_remark and not scope.delimiter then
      goes_on = typed:find "%s///[^\n]*$" ~= nil
      typed = ""
    else
      typed, goes_on = strip_comments(typed)
    end
    local ending = scope.delimiter and (is_remark and typed or unquoted_part(typed)):find ";"
    if ending then
      scope.pending = typed:sub(ending + 1):match "%S.*"
      return is_remark and "" or typed:sub(1, ending - 1)
    elseif not goes_on and not (scope.delimiter and typed:find "%S") then
      return typed
    end
    typed = typed .. " " .. lines.more(next_line)
  end
end

return lines
