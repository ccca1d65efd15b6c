-- The manuscript's do-file on the colon trial, whole and without its figures: plateau manuscript.lua FOLDER
local files = require "plateau.io.files"
local shell = require "tests.support.shell"

local RUNS = 5
local folder, whole = arg[1], files.read "examples/manuscript.do"
files.make_folder(folder)

local function absolute(path)
  return shell.quote(shell.run("realpath " .. shell.quote(path)):match "[^\n]+")
end

-- The least of a few runs, in CPU seconds with those of gnuplot.
local function seconds(source)
  files.write(folder .. "/timed.do", source, { replace = true })
  local command = ("cd %s && OMP_NUM_THREADS=1 %s timed.do %s docx >log && times"):format(
    absolute(folder),
    absolute(arg[-1]),
    absolute(shell.shared "data/trials/colon.csv")
  )
  local least = math.huge
  for _ = 1, RUNS do
    local output, status = shell.run(command)
    assert(status == 0, output)
    local user, system = output:match "0m([%d.]+)s 0m([%d.]+)s%s*$"
    least = math.min(least, user + system)
  end
  return least
end

local without = whole:gsub("[^\n]+", function(line)
  return (line:find "^graph" or line:find "^sts graph" or line:find "^marginsplot") and "" or line
end)
local all, rest = seconds(whole), seconds(without)
print "| Whole do-file | Its figures | The rest | Whole over figures |\n|---|---|---|---|"
print(("| %.2f s | %.2f s | %.2f s | %.1f |"):format(all, all - rest, rest, all / (all - rest)))
