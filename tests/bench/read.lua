-- Reading beside data.table::fread on one thread, as a Markdown table: plateau read.lua FOLDER [large]
-- FOLDER keeps the inputs (0.6 GB; large adds 1.3). Each figure is the median of three fresh processes.
local plateau = require "plateau"
local files = require "plateau.io.files"
local shell = require "tests.support.shell"

local ROWS, COLUMNS, RUNS = 450, 35000, 3

if arg[1] == "--time" then
  local before = os.clock()
  local d = plateau.read(arg[2], { transpose = arg[3] == "true" })
  print(os.clock() - before, shell.peak_megabytes(), d:nrow() * (#d:names() - 1))
  return
end

local folder = assert(arg[1], "name a folder for the inputs")
files.make_folder(folder)

-- Log expression of varying length, as write.csv leaves it. Cells are drawn from a pool, which is much faster.
local function input(rows, columns, digits)
  local path = ("%s/read-%dx%d-%d.csv"):format(folder, rows, columns, digits)
  if files.exists(path) then
    return path
  end
  math.randomseed(1)
  local pool, cells = {}, { "id" }
  for k = 1, 100000 do
    pool[k] = ("%." .. digits .. "g"):format(18 * math.random() - 3)
  end
  local file <close> = assert(io.open(path .. ".part", "w"))
  for row = 0, rows do
    cells[1] = row == 0 and "id" or "R" .. row
    for j = 1, columns do
      cells[j + 1] = row == 0 and "C" .. j or pool[math.random(#pool)]
    end
    assert(file:write(table.concat(cells, ","), "\n"))
  end
  assert(file:flush() and os.rename(path .. ".part", path))
  return path
end

local function median_run(...)
  local words, runs = { ... }, {}
  for i, word in ipairs(words) do
    words[i] = shell.quote(word)
  end
  for run = 1, RUNS do
    local output, status = shell.run("OPENBLAS_NUM_THREADS=1 " .. table.concat(words, " "))
    assert(status == 0, output)
    local cpu, megabytes, cells = output:match "([%d.]+)%s+([%d.]+)%s+(%d+)%s*$"
    runs[run] = { cpu = tonumber(cpu), megabytes = tonumber(megabytes), cells = tonumber(cells) }
  end
  table.sort(runs, function(a, b)
    return a.cpu < b.cpu
  end)
  return runs[(RUNS + 1) // 2]
end

local FREAD = [=[
suppressMessages(library(data.table))
spent <- system.time(d <- fread(commandArgs(TRUE)[1], nThread = 1, showProgress = FALSE))
peak <- as.numeric(gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) * 1024 / 1e6
cat(sprintf("%.3f %.0f %.0f", spent[[1]] + spent[[2]], peak, nrow(d) * (ncol(d) - 1)))
]=]
files.write(folder .. "/fread.R", FREAD, { replace = true })

local function report(title, path, transpose)
  local ours = median_run(arg[-1], arg[0], "--time", path, tostring(transpose))
  local theirs = median_run(os.getenv "RSCRIPT" or "Rscript", folder .. "/fread.R", path)
  assert(ours.cells == theirs.cells, "the two readers disagree on the size")
  local row = "| %s | %.2f | %.2f | %.1f | %.0f | %.2f | %.0f |"
  local matrix = 8 * ours.cells / 1e6
  print(
    row:format(
      title,
      ours.cpu,
      theirs.cpu,
      theirs.cpu / ours.cpu,
      ours.megabytes,
      ours.megabytes / matrix,
      theirs.megabytes
    )
  )
  io.stdout:flush()
end

print "| File | plateau, CPU s | fread, CPU s | Times as fast | plateau, peak MB | Times the matrix | fread, peak MB |"
print "|---|---|---|---|---|---|---|"
report("450 x 35,000, 6 digits", input(ROWS, COLUMNS, 6), false)
report("450 x 35,000, 15 digits", input(ROWS, COLUMNS, 15), false)
report("The first with genes in rows (fread does not transpose)", input(COLUMNS, ROWS, 6), true)
report("450 x 3,500, 6 digits", input(ROWS, COLUMNS // 10, 6), false)
if arg[2] == "large" then
  report("450 x 350,000, 6 digits", input(ROWS, 10 * COLUMNS, 6), false)
end
