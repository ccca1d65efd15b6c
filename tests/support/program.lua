-- Runs build/plateau as a user would.
local support = require "support"

local program = { root = support.run("pwd"):match "[^\n]+" }

-- What it printed on both streams, and its exit status. The arguments and the environment are shell text.
function program.run(arguments, folder, input, environment)
  folder = folder or support.folder()
  local source = input and support.write_file(support.folder() .. "/input", input) or "/dev/null"
  local command = ("cd %s && %s %s %s < %s"):format(
    support.quote(folder),
    environment or "",
    support.quote(program.root .. "/build/plateau"),
    arguments,
    support.quote(source)
  )
  return support.run(command)
end

-- The output of lines piped in, which must succeed.
function program.lines(lines, folder)
  local output, status = program.run("", folder, lines)
  require("luassert").equal(0, status, output)
  return output
end

return program
