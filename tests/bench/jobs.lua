-- Times one job of plateau: plateau jobs.lua JOB FILE THREADS SECONDS. The job is repeated for that much CPU time.
-- Prints its median CPU seconds, mean wall seconds and peak megabytes.
local plateau = require "plateau"
local shell = require "tests.support.shell"

local job, path, threads, seconds = arg[1], arg[2], tonumber(arg[3]), tonumber(arg[4])

local function load()
  local d = plateau.read(path)
  if d.columns.cryr then
    return d:stset { time = "cryr", event = "relapse.death" }, "ENSG*"
  end
  return d:stset { time = "time", event = "event" }, "x*"
end

local function on_candidates(action, spec)
  return function(d, candidates)
    spec.candidates, spec.threads = candidates, threads
    return plateau[action](d, spec)
  end
end

local JOBS = {
  select_gmifs = on_candidates("select", { statistic = "coefficient", knockoffs = "gaussian" }),
  select_default = on_candidates("select", {}),
  weibull = on_candidates("fit", { method = "em" }),
  cox = on_candidates("fit", { model = "cox", method = "em" }),
  lasso_cox = on_candidates("fit", { model = "cox", cure = false, method = "em", criterion = "harrell_c" }),
  scincrm = on_candidates("fit", { model = "scincrm" }),
}

local function wall_clock()
  local date <close> = assert(io.popen "date +%s.%N")
  return date:read "n"
end

local name, with_reading = job:gsub("^read_", "")
local loaded = with_reading == 0 and { load() }
local runs, peak = {}, nil
local started, wall_started = os.clock(), wall_clock()
repeat
  local before = os.clock()
  JOBS[name](table.unpack(loaded or { load() }))
  runs[#runs + 1] = os.clock() - before
  peak = peak or shell.peak_megabytes()
until os.clock() - started > seconds
local wall = (wall_clock() - wall_started) / #runs
table.sort(runs)
print(runs[(#runs + 1) // 2], wall, peak)
