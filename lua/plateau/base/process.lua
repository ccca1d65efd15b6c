-- Other programs, run with words that the shell never interprets.

local core = require "plateau.core"
local list = require "plateau.base.list"

local process = {}

---@param word string
---@return string
function process.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param words string[]
---@return string
function process.command(words)
  return table.concat(list.map(words, process.quote), " ")
end

---@param path string
---@return string
local function contents(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local NOT_FOUND, SIGINT = 127, 2

---Runs a program to its end.
---@param words string[]
---@param input? string its standard input
---@param unset? string[] environment variables that it must not see
---@return string? output nil if it failed
---@return string complaint its standard error, on one line
function process.run(words, input, unset)
  local scratch <close> = setmetatable({ core.temporary_file(), core.temporary_file() }, {
    __close = function(paths)
      os.remove(paths[1])
      os.remove(paths[2])
    end,
  })
  local file <close> = assert(io.open(scratch[1], "wb"))
  assert(file:write(input or ""))
  assert(file:flush())
  local command = ("unset -v %s; exec %s <%s 2>%s"):format(
    process.command(unset or {}),
    process.command(words),
    process.quote(scratch[1]),
    process.quote(scratch[2])
  )
  local pipe <close> = assert(io.popen(command))
  local output = pipe:read "a"
  local succeeded, how, status = pipe:close()
  if how == "signal" and status == SIGINT then
    error("interrupted", 0)
  elseif how == "exit" and status == NOT_FOUND then
    return nil, ("the program %s is not installed, or not on the PATH"):format(words[1])
  end
  return succeeded and output or nil, (contents(scratch[2]):gsub("%s+", " "):match "^ ?(.-) ?$")
end

return process
