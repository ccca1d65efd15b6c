-- Commands and the shared data, for specs and benchmarks alike.
local shell = {}

function shell.shared(path)
  return (os.getenv "PLATEAU_SHARED" or "../shared") .. "/" .. path
end

function shell.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- Runs a shell command, and returns what it printed on both streams and its exit status.
function shell.run(command)
  local pipe = assert(io.popen("(" .. command .. ") 2>&1"))
  local output = pipe:read "a"
  return output, select(3, pipe:close())
end

-- The most memory that this process has held.
function shell.peak_megabytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmHWM:%s*(%d+)" * 1024 / 1e6
end

return shell
