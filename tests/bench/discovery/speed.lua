-- CPU time and memory on one thread, beside R, each job in a process of its own.
local common = require "tests.bench.discovery.common"
local list = require "plateau.base.list"
local shell = require "tests.support.shell"

local function numbers(...)
  local output, status =
    shell.run("OPENBLAS_NUM_THREADS=1 " .. table.concat(list.map(list.map({ ... }, tostring), shell.quote), " "))
  assert(status == 0, output)
  return list.map(list.words(output), function(word)
    return tonumber(word) or word
  end)
end

local function ours(...)
  return numbers(arg[-1], "tests/bench/discovery/job.lua", ...)
end

local function median_of_three(...)
  local runs = { ours(...), ours(...), ours(...) }
  table.sort(runs, function(a, b)
    return a[1] < b[1]
  end)
  return runs[2]
end

if common.wanted "peers" then
  local path = os.tmpname() .. ".csv"
  ours("write", 452, 20000, path)
  -- A twentieth of the loop is timed.
  local loop = 20000 * numbers("Rscript", "tests/bench/discovery/cox_loop.R", path, "^x", 1000)[1]
  local glmnet = numbers("Rscript", "tests/bench/peers.R", "glmnet_default", path)[1]
  os.remove(path)
  os.remove(path:sub(1, -5))
  common.header("452 x 20,000", "CPU seconds", "Peer", "Peer's seconds", "Times faster")
  for _, job in ipairs {
    { "scan", "coxph", loop },
    { "associations", "cv.glmnet", glmnet },
    { "discover", "cv.glmnet", glmnet },
  } do
    local seconds = median_of_three(job[1], 452, 20000)[1]
    common.row(job[1], ("%.2f"):format(seconds), job[2], ("%.1f"):format(job[3]), ("%.1f"):format(job[3] / seconds))
  end
end

common.header("Job", "Size", "CPU seconds", "Growth", "Findings", "Peak MB", "Times the matrix")
for _, job in ipairs { "sparse", "scan", "discover" } do
  local first
  for _, size in
    ipairs(common.wanted("growth of " .. job) and { { 452, 20000 }, { 452, 200000 }, { 4520, 20000 } } or {})
  do
    local seconds, megabytes, findings = table.unpack(median_of_three(job, size[1], size[2]))
    first = first or seconds
    local matrix = size[1] * size[2] * 8 / 1e6
    common.row(
      job,
      table.concat(size, " x "),
      ("%.2f"):format(seconds),
      ("%.1f"):format(seconds / first),
      findings,
      ("%.0f"):format(megabytes),
      ("%.1f"):format(megabytes / matrix)
    )
  end
end
