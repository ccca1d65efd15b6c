-- A study's tasks as a Slurm job array. Each submission has a folder, FOLDER/slurm/NUMBER, with the job's script, a
-- copy of the study file, the tasks of each array element, the job's id and its logs.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local modules = require "plateau.workflow.study.modules"
local plans = require "plateau.workflow.study.plan"
local process = require "plateau.base.process"
local records = require "plateau.workflow.study.records"

---@class plateau.SlurmState
---@field running integer array elements
---@field waiting integer
---@field jobs string[] the ids of the arrays that they belong to
---@field claimed table<string, boolean> their tasks
---@field undone? integer after a wait, the tasks of the last submission that did not succeed
---@field submitted? { job: string, tasks: integer, elements: integer, logs: string }

local slurm = {}

---Options of sbatch that would undo the array.
local RESERVED = { "^%-a", "^%-%-array", "^%-%-wrap", "^%-%-chdir", "^%-D", "^%-%-clusters?%f[=\0]", "^%-M" }

local PATIENCE = 30 * 60 -- seconds without an answer from squeue, after which a wait ends

---@param words string[]
---@param unset? string[]
---@return string
local function ask(words, unset)
  local output, complaint = process.run(words, nil, unset)
  return output or error(("study: %s failed: %s"):format(words[1], complaint), 0)
end

---@param folder string
---@return string[] the folders of the submissions so far
local function submissions(folder)
  local found = {}
  while files.exists(("%s/slurm/%d"):format(folder, #found + 1)) do
    found[#found + 1] = ("%s/slurm/%d"):format(folder, #found + 1)
  end
  return found
end

---@param folder string
---@return boolean
function slurm.was_used(folder)
  return #submissions(folder) > 0
end

---The user's jobs, an array element a line. Their SQUEUE_ variables would hide some of them.
---@param ... string more options
---@return string
local function queue(...)
  local unset = {}
  for name in ("\n" .. ask { "env" }):gmatch "\n(SQUEUE_[%w_]*)=" do
    unset[#unset + 1] = name
  end
  return ask({ "squeue", "--me", "--all", "--noheader", "--array", "--format=%F %K %T %o", ... }, unset)
end

---A submission's job. If sbatch did not tell it, or plateau was killed before it was noted, its script shows it.
---@param place string
---@param listed string the queue
---@return string?
local function job_of(place, listed)
  if files.exists(place .. "/job") then
    return files.read(place .. "/job"):match "%d+"
  end
  for job, script in listed:gmatch "(%d+) %S+ %S+ ([^\n]+)" do
    if files.same(place .. "/job.sh", script) then
      return job
    end
  end
end

---What this study still has in the queue.
---@param folder string
---@return plateau.SlurmState
function slurm.state(folder)
  local listed, places, batches = slurm.was_used(folder) and queue() or "", {}, {}
  for _, place in ipairs(submissions(folder)) do
    places[job_of(place, listed) or ""] = place
  end
  local state = { running = 0, waiting = 0, jobs = {}, claimed = {} }
  for job, element, status in listed:gmatch "(%d+) (%d+) (%S+)[^\n]*" do
    if places[job] then
      local kind = status == "PENDING" and "waiting" or "running"
      state[kind], state.jobs[#state.jobs + 1] = state[kind] + 1, job
      batches[job] = batches[job] or json.read(places[job] .. "/tasks.json").batches
      for _, id in ipairs(batches[job][tonumber(element) + 1] or {}) do
        state.claimed[id] = true
      end
    end
  end
  state.jobs = list.unique(state.jobs)
  return state
end

---Those of the tasks that the latest submission held.
---@param folder string
---@param tasks plateau.StudyTask[]
---@return plateau.StudyTask[]
function slurm.last_submitted(folder, tasks)
  local places, ids = submissions(folder), {}
  for _, batch in ipairs(places[1] and json.read(places[#places] .. "/tasks.json").batches or {}) do
    list.append(ids, batch)
  end
  local held = list.positions(ids)
  return list.filter(tasks, function(task)
    return held[task.id]
  end)
end

---The user's options for sbatch as words. In a string, quotes group words as in a shell, and nothing is expanded.
---@param given string|string[]|nil
---@return string[]
function slurm.words(given)
  local words = type(given) == "table" and given or {}
  if type(given) == "string" then
    local word, quote
    for character in (given .. " "):gmatch "." do
      if character == quote or not quote and character:find "['\"]" then
        word, quote = word or "", not quote and character or nil
      elseif not quote and character:find "%s" then
        words[#words + 1], word = word, nil
      else
        word = (word or "") .. character
      end
    end
    if quote then
      errors.raise("study: option 'sbatch' has a %s that is never closed", quote)
    end
  end
  for _, word in ipairs(words) do
    for _, pattern in ipairs(RESERVED) do
      if type(word) ~= "string" or word:find(pattern) then
        errors.raise("study: option 'sbatch' cannot hold '%s', since the study lays out the array itself", word)
      end
    end
  end
  return list.without(words, { "--quiet", "-Q" }) -- these hide only the job's id
end

---The command that runs an array element with this same plateau: the executable, or the interpreter and its paths.
---@param place string
---@return string[]
local function worker_command(place)
  local code = ("require('plateau.workflow.study.slurm').work(%q)"):format(place)
  local host = package.loaded["plateau.host"]
  if host then
    return { host.executable, "-e", code }
  end
  local words, first = rawget(_G, "arg") or {}, 0
  while words[first - 1] do
    first = first - 1
  end
  local paths = ("package.path, package.cpath = %q, %q; "):format(package.path, package.cpath)
  return { words[first] or "lua5.4", "-e", paths .. code }
end

---Submits tasks as one array, of as many elements as the cluster and the user allow.
---@param folder string
---@param file { path: string, source: string } the study
---@param tasks plateau.StudyTask[]
---@param settings { jobs: integer, sbatch: string[], threads: integer?, wait: boolean? }
---@return { job: string, tasks: integer, elements: integer, logs: string }
function slurm.submit(folder, file, tasks, settings)
  if os.getenv "SBATCH_CLUSTERS" then
    errors.raise "study: SBATCH_CLUSTERS would send the jobs where they cannot be followed; unset it"
  end
  local configuration = ask { "scontrol", "show", "config" }
  local elements = math.min(
    #tasks,
    settings.jobs,
    tonumber(configuration:match "MaxArraySize%s*=%s*(%d+)") or #tasks,
    tonumber(configuration:match "max_array_tasks=(%d+)") or #tasks
  )
  if elements == 0 then
    errors.raise "study: this cluster allows no job arrays; run the study inside one job, without 'slurm'"
  end
  local batches = {}
  for k, task in ipairs(tasks) do
    local batch = (k - 1) * elements // #tasks + 1
    batches[batch] = list.append(batches[batch] or {}, { task.id })
  end

  local place = ("%s/slurm/%d"):format(folder, #submissions(folder) + 1)
  files.make_folder(place)
  files.write(place .. "/study.lua", file.source)
  json.write(
    place .. "/tasks.json",
    { folder = folder, study = file.path, build = records.this_build(), batches = batches }
  )
  local script = "#!/bin/sh\nexport OPENBLAS_NUM_THREADS=1\nexec %s\n"
  files.write(place .. "/job.sh", script:format(process.command(worker_command(place))))
  local output, complaint = process.run(list.concat({
    "sbatch",
    "--parsable",
    "--job-name=plateau-study",
    "--cpus-per-task=" .. (settings.threads or 1),
    "--output=" .. place:gsub("%%", "%%%%") .. "/%a.log",
  }, settings.sbatch, { "--array=0-" .. elements - 1, (place:gsub("^%-", "./-")) .. "/job.sh" }))
  local job = ("\n" .. (output or "") .. "\n"):match "\n(%d+)[;\n]"
  if not job then
    -- The array may be there all the same: sbatch can be quiet, time out, or wait and pass on a task's failure.
    local answered, listed = errors.attempt(queue, "--states=all")
    job = answered and job_of(place, listed)
      or errors.raise(
        "study: sbatch %s",
        output and "gave no job id, and the queue shows no job" or "failed: " .. complaint
      )
  end
  files.write(place .. "/job", job .. "\n")
  return { job = job, tasks = #tasks, elements = elements, logs = place }
end

---Returns when the study has nothing left in the queue. It asks less and less often, to spare the controller, and
---outlasts the timeouts of a busy one.
---@param folder string
---@return plateau.SlurmState
function slurm.wait(folder)
  local pause, last_answer = 0.25, os.time()
  while true do
    local answered, state = errors.attempt(slurm.state, folder)
    if answered and not state.jobs[1] then
      return state
    elseif answered then
      last_answer = os.time()
    elseif
      not state:find "^study: squeue failed"
      or state:find "not installed"
      or os.time() - last_answer > PATIENCE
    then
      error(state, 0)
    end
    ask { "sleep", tostring(pause) }
    pause = math.min(30, 1.2 * pause)
  end
end

---Runs one element of the array. It fails if any of its tasks does, so that Slurm's accounts show it.
---@param place string the submission's folder
function slurm.work(place)
  local submission = json.read(place .. "/tasks.json")
  local batch = submission.batches[(tonumber(os.getenv "SLURM_ARRAY_TASK_ID" or "") or -1) + 1]
  if not batch then
    errors.raise("study: %s/job.sh runs only as an element of its job array", place)
  end
  local source, wanted = files.read(place .. "/study.lua"), list.positions(batch)
  local store = records.own(submission.folder, modules.new())
  local plan = plans.new(plans.evaluate(source, submission.study, store.modules), source)
  local tasks = list.filter(plans.tasks(plan), function(task)
    return wanted[task.id]
  end)
  if submission.build ~= store.build then
    errors.raise "study: plateau has changed since these tasks were submitted; submit them again"
  elseif #tasks < #batch then
    errors.raise("study: what %s reads has changed since it was submitted; submit it again", submission.study)
  end
  store:run(store:unfinished(tasks))
  local failed = store:unfinished(tasks)
  if failed[1] then
    errors.raise("study: %d of %d tasks failed; the study's status gives the reasons", #failed, #tasks)
  end
end

return slurm
