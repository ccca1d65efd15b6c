local files = require "plateau.io.files"
local slurm = require "support.slurm"
local support = require "support"

-- While the file `trap` exists, the first task to see it says where it runs and never ends.
local STUDY = [[
local home = (...):match "(.*)/"
local function run(trial)
  if os.getenv "SLURM_JOB_ID" then
    local log <close> = io.open(home .. "/log", "a")
    log:write(os.getenv "SLURM_JOB_NAME", " with ", os.getenv "SLURM_CPUS_ON_NODE", "\n"):flush()
    if trial.settings.amplitude == 2 and os.remove(home .. "/trap") then
      local note = os.getenv "SLURM_ARRAY_JOB_ID" .. "_" .. os.getenv "SLURM_ARRAY_TASK_ID"
      require("plateau.io.files").write(home .. "/stuck", note)
      os.execute "sleep 600"
    end
  end
  return { events = #trial.data:keep_if("event"):column "event" }
end
return {
  simulate = { n = 80, p = 6, signals = 2 },
  vary = { amplitude = { 1, 2 } },
  replicates = 6,
  methods = { { name = "it's `id` $(id)", fit = { max_steps = 50 }, run = run } },
}
]]

if not slurm.is_installed() and os.getenv "CI" ~= "true" then
  return pending "study on Slurm (needs slurmctld, slurmd and munge)"
end

describe("study on Slurm", function()
  local cluster = slurm.new(3)
  lazy_setup(function()
    cluster:start()
  end)
  lazy_teardown(function()
    cluster:stop()
  end)

  local home = support.folder()
  local file, out = support.write_file(home .. "/study.lua", STUDY), home .. "/it's 100%a $(touch x) `y`"
  local STOCK_LUA = "LUA_PATH='lua/?.lua;lua/?/init.lua' LUA_CPATH='build/lib/?.so' lua5.4"

  local function study(options, program)
    local code = ("print(require('plateau').study(%q, { out = %q, %s }))"):format(file, out, options)
    local output = cluster:run((program or "build/plateau") .. " -e " .. support.quote(code))
    return (output:gsub("%s+", " "))
  end

  local function await_queue(length)
    slurm.await("the queue to shrink", function()
      return select(2, cluster:run("squeue --noheader --array"):gsub("\n", "")) == length
    end)
  end

  it("listens on loopback only", function()
    assert.same({ "0100007F", "0100007F" }, cluster:addresses())
  end)

  it("reports sbatch's refusal", function()
    assert.matches("sbatch failed: .*nvalid partition", study "slurm = true, sbatch = '--partition=none'")
  end)

  it("follows its jobs whatever squeue's variables hide, when sbatch is quiet and squeue times out", function()
    local folder = support.folder()
    local flaky = [[
#!/bin/sh
rm "$0.fail" 2>/dev/null && { echo "Socket timed out" >&2; exit 1; }
PATH=${PATH#*:} exec squeue "$@"
]]
    support.write_file(folder .. "/squeue", flaky)
    support.write_file(
      folder .. "/study.lua",
      "return { simulate = { n = 60, p = 0 }, replicates = 2, methods = { { name = 'A', fit = {} } } }"
    )
    support.run("chmod +x " .. folder .. "/squeue")
    local function run(flags)
      local command = "PATH=$F:$PATH SQUEUE_STATES=RUNNING SQUEUE_NAMES=x build/plateau study $F/study.lua --out $F/o "
      return cluster:run(command:gsub("%$F", folder) .. flags)
    end
    local job = run("--slurm --sbatch -HQ"):match "Submitted 2 tasks as Slurm job (%d+)"
    assert.matches("0 running, 2 waiting", (run "--status"))
    assert.not_matches("Submitted", (run "--slurm"))

    cluster:run("scancel " .. job .. "_0; scontrol release " .. job)
    support.write_file(folder .. "/squeue.fail", "")
    local output, status = run "--collect --wait"
    assert.matches("1 of 2 tasks done.*1 of their tasks not done", output)
    assert.equal(1, status)
    assert.is_false(files.exists(folder .. "/squeue.fail"))
  end)

  it("survives a killed job, and gives the results of a local run", function()
    support.write_file(home .. "/trap", "")
    assert.matches(
      "Submitted 12 tasks as Slurm job %d+, an array of 3;",
      study [[slurm = true, sbatch = "-J 'my study'"]]
    )
    slurm.await("a task to hang", function()
      return files.exists(home .. "/stuck")
    end)
    await_queue(1)
    assert.matches("9 of 12 tasks done, 0 failed, 3 missing.*1 running, 0 waiting", study "status = true")
    assert.not_matches("Submitted", study "slurm = true")

    cluster:run("scancel " .. files.read(home .. "/stuck"))
    await_queue(0)
    assert.matches("9 of 12 tasks done.*again with %-%-slurm", study "status = true")
    local resubmitted = study("slurm = true, wait = true, jobs = 1, threads = 2, sbatch = { '-J', 'again' }", STOCK_LUA)
    assert.matches("12 of 12 tasks done, 0 failed, 0 missing.*Submitted 3 tasks.*an array of 1;", resubmitted)
    assert.equal(("my study with 1\n"):rep(10) .. ("again with 2\n"):rep(3), files.read(home .. "/log"))
    assert.is_true(files.exists(out .. "/slurm/3/0.log"))

    local here = require("plateau").study(file, { out = home .. "/local" }).folder
    for _, name in ipairs { "/results.csv", "/means.csv" } do
      assert.equal(files.read(here .. name), files.read(out .. name))
    end
  end)
end)
