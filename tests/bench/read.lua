-- Reading and writing CSV beside data.table on one thread, as a table: plateau read.lua FOLDER [tall|wide|large]
-- FOLDER keeps the inputs (1 GB; large adds 1.3). Each figure is the median of three fresh processes.
local plateau = require "plateau"
local date = require "plateau.data.date"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local shell = require "tests.support.shell"

local ROWS, COLUMNS, RUNS = 450, 35000, 3

-- Prints the seconds of reading and of writing, the peak and the data in MB, and the cells.
if arg[1] == "--time" then
  collectgarbage()
  local empty, resident, started = collectgarbage "count", shell.peak_megabytes(), os.clock()
  local d = plateau.read(arg[2], { transpose = arg[3] == "true" })
  local read, peak = os.clock() - started, shell.peak_megabytes() - resident
  collectgarbage()
  local data = (collectgarbage "count" - empty) * 1024 / 1e6
  started = os.clock()
  plateau.write(d, arg[2] .. ".out.csv", { replace = true })
  print(read, os.clock() - started, peak, data, d:nrow() * (#d:names() - 1))
  return os.remove(arg[2] .. ".out.csv")
end

local folder = assert(arg[1], "name a folder for the inputs")
files.make_folder(folder)

-- A file of these lines, unless it is there.
local function input(name, rows, line_of)
  local path = ("%s/read-%s.csv"):format(folder, name)
  if not files.exists(path) then
    math.randomseed(1)
    local file <close> = assert(io.open(path .. ".part", "w"))
    for row = 0, rows do
      assert(file:write(table.concat(line_of(row), ","), "\n"))
    end
    assert(file:flush() and os.rename(path .. ".part", path))
  end
  return path
end

-- Cells are drawn from a pool, which is much faster than making each.
local function pool(size, make)
  local cells
  return function()
    cells = cells or list.map(list.range(size), make)
    return cells[math.random(size)]
  end
end

-- Log expression of varying length, as write.csv leaves it.
local function numbers(digits)
  return pool(100000, function()
    return ("%." .. digits .. "g"):format(18 * math.random() - 3)
  end)
end

local function matrix(rows, columns, digits)
  local draw, cells = numbers(digits), {}
  return input(("%dx%d-%d"):format(rows, columns, digits), rows, function(row)
    cells[1] = row == 0 and "id" or "R" .. row
    for j = 1, columns do
      cells[j + 1] = row == 0 and "C" .. j or draw()
    end
    return cells
  end)
end

local function words(count)
  return pool(count, function(k)
    return ("%s group %d"):format(({ "Low", "Intermediate", "High" })[k % 3 + 1], k)
  end)
end

local function whole(most)
  return function()
    return math.random(20) == 1 and "" or math.random(most)
  end
end

local days = pool(8000, function(k)
  return date.format(11000 + k)
end)

local function moments()
  return date.format(11000 + math.random(8000) + math.random(86399) / 86400)
end

local function identifier(row)
  return ("P%08d"):format(row * 7919 % 100000007)
end

local short, long = numbers(6), numbers(15)
local TALL = {
  { "numbers of 6 digits", list.map(list.range(10), function()
    return short
  end) },
  { "numbers of 15 digits", list.map(list.range(10), function()
    return long
  end) },
  { "text", { words(2), words(3), words(5), words(20), words(300), words(10000) } },
  { "dates and times", { days, days, days, days, moments } },
  { "a registry", { identifier, whole(90), whole(2), words(2), words(4), words(300), days, days, short, short, long } },
}

local function tall(rows, title, makers)
  return input(rows .. "-" .. title:gsub(" ", "-"), rows, function(row)
    return list.map(makers, function(make, j)
      return row == 0 and "C" .. j or make(row)
    end)
  end)
end

local function median_run(...)
  local command, runs = table.concat(list.map({ ... }, shell.quote), " "), {}
  for run = 1, RUNS do
    local output, status = shell.run("OPENBLAS_NUM_THREADS=1 " .. command)
    assert(status == 0, output)
    runs[run] = list.map(list.words(output), function(word)
      return tonumber(word)
    end)
  end
  local medians = {}
  for k, name in ipairs { "read", "write", "peak", "data", "cells" } do
    local values = list.pluck(runs, k)
    table.sort(values)
    medians[name] = values[(RUNS + 1) // 2]
  end
  return medians
end

local PEER = [=[
suppressMessages(library(data.table))
setDTthreads(1)
path <- commandArgs(TRUE)[1]
peak <- function() as.numeric(gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) / 976.6
before <- peak()
read <- sum(system.time(d <- fread(path, showProgress = FALSE))[1:2])
grown <- peak() - before
write <- sum(system.time(fwrite(d, paste0(path, ".out.csv"), showProgress = FALSE))[1:2])
unlink(paste0(path, ".out.csv"))
cat(sprintf("%.3f %.3f %.1f 0 %.0f", read, write, grown, nrow(d) * (ncol(d) - 1)))
]=]
files.write(folder .. "/fread.R", PEER, { replace = true })

local function report(title, path, transpose)
  local ours = median_run(arg[-1], arg[0], "--time", path, tostring(transpose))
  local theirs = median_run(os.getenv "RSCRIPT" or "Rscript", folder .. "/fread.R", path)
  assert(ours.cells == theirs.cells, "the two readers disagree on the size")
  local reading = ("%.3f | %.3f | %.1f"):format(ours.read, theirs.read, theirs.read / ours.read)
  local writing = ("%.3f | %.3f | %.1f"):format(ours.write, theirs.write, theirs.write / ours.write)
  print(("| %s | %s | %s | %.0f | %.1f |"):format(title, reading, writing, ours.peak, ours.peak / ours.data))
  io.stdout:flush()
end

print "| File | read, s | fread, s | Times as fast | write, s | fwrite, s | Times as fast | Peak MB | Times the data |"
print "|---|---|---|---|---|---|---|---|---|"
for _, rows in ipairs(arg[2] ~= "wide" and { 100000, 1000000 } or {}) do
  for _, kind in ipairs(TALL) do
    report(
      ("%s x %d, %s"):format(rows == 100000 and "100,000" or "1,000,000", #kind[2], kind[1]),
      tall(rows, table.unpack(kind)),
      false
    )
  end
end
if arg[2] ~= "tall" then
  report("450 x 35,000, 6 digits", matrix(ROWS, COLUMNS, 6), false)
  report("450 x 35,000, 15 digits", matrix(ROWS, COLUMNS, 15), false)
  report("The same with genes in rows, 6 digits (fread does not transpose)", matrix(COLUMNS, ROWS, 6), true)
  report("450 x 3,500, 6 digits", matrix(ROWS, COLUMNS // 10, 6), false)
end
if arg[2] == "large" then
  report("450 x 350,000, 6 digits", matrix(ROWS, 10 * COLUMNS, 6), false)
end
