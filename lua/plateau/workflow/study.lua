-- plateau.study: runs a grid of scenarios, methods and replicates, here or on Slurm, and collects the results.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local modules = require "plateau.workflow.study.modules"
local options = require "plateau.base.options"
local output = require "plateau.workflow.study.output"
local plans = require "plateau.workflow.study.plan"
local records = require "plateau.workflow.study.records"
local slurm = require "plateau.workflow.study.slurm"
local summary = require "plateau.workflow.study.summary"

local M = {}

---@type plateau.Option[]
M.options = {
  {
    name = "out",
    shown = "folder",
    type = "file",
    required = true,
    help = "The folder for the results; a run there is resumed.",
  },
  {
    name = "threads",
    type = "integer",
    min = 1,
    max = 1024,
    help = "Tasks to run at once: by default one for each core, or on Slurm one in each job.",
  },
  { name = "methods", type = "values", help = "Run only these methods now." },
  { name = "scenarios", type = "values", help = "Run only these scenarios now." },
  { name = "replicates", type = "integer", min = 1, help = "Run only this many replicates now, as a trial." },
  {
    name = "status",
    type = "boolean",
    default = false,
    help = "Show progress and the means so far; run and write nothing.",
  },
  {
    name = "collect",
    type = "boolean",
    default = false,
    help = "Write the tables and plots of the results so far; run nothing.",
  },
  {
    name = "slurm",
    type = "boolean",
    default = false,
    help = "Submit the tasks that are neither done nor queued as a job array.",
  },
  {
    name = "sbatch",
    type = { "string", "table" },
    help = 'Options for sbatch, such as "--time=30 --partition=short".',
  },
  { name = "jobs", type = "integer", min = 1, help = "The most elements in the job array (100)." },
  { name = "wait", type = "boolean", default = false, help = "Wait for Slurm's jobs to end, then collect." },
}

local DEFAULT_JOBS = 100

---@param given table?
---@return table
local function checked(given)
  local settings = options.check(M.options, given, "study")
  if #list.filter({ settings.status, settings.collect, settings.slurm }, function(on)
    return on
  end) > 1 then
    errors.raise "study: choose one of the options 'slurm', 'status' and 'collect'"
  elseif not settings.slurm and (settings.sbatch or settings.jobs) then
    errors.raise("study: option '%s' needs 'slurm'", settings.sbatch and "sbatch" or "jobs")
  elseif settings.wait and not (settings.slurm or settings.collect) then
    errors.raise "study: option 'wait' needs 'slurm' or 'collect'"
  elseif settings.out == "" then
    errors.raise "study: option 'out' must name a folder"
  end
  settings.out = settings.out:gsub("(.)/+$", "%1")
  settings.sbatch, settings.jobs = slurm.words(settings.sbatch), settings.jobs or DEFAULT_JOBS
  for _, name in ipairs { "methods", "scenarios" } do
    settings[name] = settings[name] and list.map(settings[name], tostring)
  end
  return settings
end

---Submits the tasks that are neither done nor queued.
---@param store plateau.TaskStore
---@param file { path: string, source: string }
---@param tasks plateau.StudyTask[] unfinished
---@param settings table
---@return plateau.SlurmState
local function submit(store, file, tasks, settings)
  local before = slurm.state(store.folder)
  tasks = list.filter(tasks, function(task)
    return not before.claimed[task.id]
  end)
  if not tasks[1] then
    return before
  end
  local submitted = slurm.submit(store.folder, file, tasks, settings)
  before.waiting, before.submitted = before.waiting + submitted.elements, submitted
  table.insert(before.jobs, submitted.job)
  return before
end

---@param definition string|table a study file, or the table that one would return
---@param given? table see `M.options`
---@return plateau.Study
function M.run(definition, given)
  local settings, code, file = checked(given), modules.new(), nil
  if type(definition) == "string" then
    file = { path = definition, source = files.read(definition) }
    definition = plans.evaluate(file.source, file.path, code)
  elseif type(definition) ~= "table" then
    errors.raise("study: give a study file's name or a table, not a %s", type(definition))
  elseif settings.slurm then
    errors.raise "study: Slurm's jobs read the study from a file; give its name in place of a table"
  end
  local plan, folder = plans.new(definition, file and file.source), settings.out
  local tasks, runs = plans.tasks(plan, settings), not (settings.status or settings.collect)
  local book, store, state = output.open(folder, runs), records.open(folder, code), nil
  if runs then
    output.claim(book)
    local unfinished = store:prepare(tasks)
    if file and settings.slurm then
      state = submit(store, file, unfinished, settings)
    else
      store:run(unfinished, settings.threads)
    end
  elseif settings.status and slurm.was_used(folder) then
    state = slurm.state(folder)
  end
  if settings.wait then
    state = options.merge(state or {}, slurm.wait(folder))
    store = records.open(folder, code)
    state.undone = #store:unfinished(slurm.last_submitted(folder, tasks))
  end

  if not runs then
    store:match_by_name(plan)
  end
  local study = summary.collect(plan, store)
  study.slurm = state
  if not settings.status and not (state and state.jobs[1]) then
    study.files = output.write(book, study)
  end
  return study
end

return M
