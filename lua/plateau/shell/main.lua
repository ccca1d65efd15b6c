-- The executable's entry point: from the words of its command line to its exit status.

local host = require "plateau.host"

---@param message any
---@return string
local function explain(message)
  return os.getenv "PLATEAU_TRACE" and debug.traceback(tostring(message), 2) or tostring(message)
end

---@param chunk function?
---@param problem string?
local function run(chunk, problem, ...)
  if not chunk then
    error(problem, 0)
  end
  return chunk(...)
end

---@param words string[]
local function dispatch(words)
  rawset(_G, "plateau", require "plateau")
  _G.arg = table.move(words, 1, #words, 0, { [-1] = host.executable })
  if words[1] == "-e" then
    return run(load(words[2] or "", "=(command line)"))
  elseif words[1] then
    local chunk, problem = loadfile(words[1])
    return run(chunk, problem, table.unpack(words, 2))
  end
  local editor = host.editor(function() end)
  for line in editor.read, editor, ". " do
    editor:remember(line)
    print(select(2, xpcall(run, explain, load("return " .. line) or load(line))))
  end
end

---@param words string[]
---@return integer
return function(words)
  local succeeded, message = xpcall(dispatch, explain, words)
  if not succeeded then
    io.stdout:flush()
    io.stderr:write("plateau: ", message, "\n")
  end
  return succeeded and 0 or 1
end
