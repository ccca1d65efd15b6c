-- A study's tasks as a Slurm job array. Each submission has a folder, FOLDER/slurm/NUMBER, with the job's script, a
-- copy of the study file, the tasks of each array element, the job's id and its logs.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local plans = require "plateau.workflow.study.plan"
local process = require "plateau.base.process"
local records = require "plateau.workflow.study.records"

---@class plateau.SlurmState
---@field running integer array elements
---@field waiting integer
---@field jobs string[] the ids of the arrays that they belong to
---@field claimed table<string, boolean> their tasks
---@field submitted? { job: string, tasks: integer, elements: integer, logs: string }

local slurm = {}

---Options of sbatch that would undo the array.
local RESERVED = { "^%-a", "^%-%-array", "^%-%-wrap", "^%-%-chdir", "^%-D", "^%-%-clusters?%f[=\0]", "^%-M" }

---@param words string[]
---@return string
local function ask(words)
  local output, complaint = process.run(words)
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

---What this study still has in the queue.
---@param folder string
---@return plateau.SlurmState
function slurm.state(folder)
  local places, batches = {}, {}
  for _, place in ipairs(submissions(folder)) do
    if files.exists(place .. "/job") then
      places[files.read(place .. "/job"):match "%d+" or ""] = place
    end
  end
  local state = { running = 0, waiting = 0, jobs = {}, claimed = {} }
  local queue = next(places) and ask { "squeue", "--me", "--all", "--noheader", "--array", "--format=%F %K %T" } or ""
  for job, element, status in queue:gmatch "(%d+) (%d+) (%S+)" do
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
  return words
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
  json.write(place .. "/tasks.json", { folder = folder, study = file.path, batches = batches })
  local script = "#!/bin/sh\nexport OPENBLAS_NUM_THREADS=1\nexec %s\n"
  files.write(place .. "/job.sh", script:format(process.command(worker_command(place))))
  local output = ask(list.concat({
    "sbatch",
    "--parsable",
    "--job-name=plateau-study",
    "--cpus-per-task=" .. (settings.threads or 1),
    "--output=" .. place:gsub("%%", "%%%%") .. "/%a.log",
  }, settings.sbatch, { "--array=0-" .. elements - 1, (place:gsub("^%-", "./-")) .. "/job.sh" }))
  local job = output:match "^%d+"
    or output:match "\n(%d+)"
    or errors.raise "study: sbatch gave no job id, so nothing was submitted"
  files.write(place .. "/job", job .. "\n")
  return { job = job, tasks = #tasks, elements = elements, logs = place }
end

---Returns when the study has nothing left in the queue. It asks less and less often, to spare the controller.
---@param folder string
function slurm.wait(folder)
  local pause = 0.25
  while slurm.state(folder).jobs[1] do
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
  local tasks = list.filter(plans.tasks(plans.new(plans.evaluate(source, submission.study), source)), function(task)
    return wanted[task.id]
  end)
  if #tasks < #batch then
    errors.raise("study: what %s reads has changed since it was submitted; submit it again", submission.study)
  end
  records.run(submission.folder, records.unfinished(submission.folder, tasks))
  local failed = records.unfinished(submission.folder, tasks)
  if failed[1] then
    errors.raise("study: %d of %d tasks failed; the study's status gives the reasons", #failed, #tasks)
  end
end

return slurm
