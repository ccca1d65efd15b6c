-- plateau.study: runs a grid of scenarios, methods and replicates, here or on Slurm, and collects the results.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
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
local TABLES = { "results", "means", "tasks" }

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

---Makes the folder a study's, unless that would later overwrite somebody's files.
---@param folder string
local function claim(folder)
  if not files.exists(folder .. "/tasks") then
    for _, name in ipairs { "results.csv", "means.csv", "tasks.csv", "plots", "slurm" } do
      if files.exists(folder .. "/" .. name) then
        errors.raise("study: %s/%s exists and is not a study's; choose another folder for 'out'", folder, name)
      end
    end
    files.make_folder(folder .. "/tasks")
  end
end

---Writes the tables and the plots, and removes the plots of earlier versions of the study.
---@param study plateau.Study
local function write_files(study)
  local graph, plots = require "plateau.report.graph", study.folder .. "/plots"
  study.files = list.map(TABLES, function(name)
    require("plateau.io.write").write(study[name], ("%s/%s.csv"):format(study.folder, name), { replace = true })
    return name .. ".csv"
  end)
  files.make_folder(plots)
  for _, name in ipairs(files.list(plots)) do
    if name:find "^%d+%-.*%.png$" then
      os.remove(plots .. "/" .. name)
    end
  end
  for k, view in ipairs(require("plateau.report.graphs.study").views(study)) do
    local name = ("%d-%s-%s.png"):format(k, view.scenario:gsub("[^%w.]+", "_"):sub(1, 60), view.kind)
    graph.run(study, { file = plots .. "/" .. name, kind = view.kind, scenario = view.scenario, dpi = 150 })
    table.insert(study.files, "plots/" .. name)
  end
end

---@param definition string|table a study file, or the table that one would return
---@param given? table see `M.options`
---@return plateau.Study
function M.run(definition, given)
  local settings, file = checked(given), nil
  if type(definition) == "string" then
    file = { path = definition, source = files.read(definition) }
    definition = plans.evaluate(file.source, file.path)
  elseif type(definition) ~= "table" then
    errors.raise("study: give a study file's name or a table, not a %s", type(definition))
  elseif settings.slurm then
    errors.raise "study: Slurm's jobs read the study from a file; give its name in place of a table"
  end
  local plan, folder = plans.new(definition, file and file.source), settings.out
  local tasks, state = plans.tasks(plan, settings), nil
  if not (settings.status or settings.collect) then
    claim(folder)
  elseif not files.exists(folder .. "/tasks") then
    errors.raise("study: %s holds no study; check 'out', or run the study first", folder)
  end

  if file and settings.slurm then
    local claimed = slurm.state(folder).claimed
    tasks = records.unfinished(
      folder,
      list.filter(tasks, function(task)
        return not claimed[task.id]
      end)
    )
    local submitted = tasks[1] and slurm.submit(folder, file, tasks, settings)
    state = options.merge(slurm.state(folder), { submitted = submitted })
  elseif settings.status then
    state = slurm.was_used(folder) and slurm.state(folder) or nil
  elseif not settings.collect then
    records.run(folder, records.unfinished(folder, tasks), settings.threads)
  end
  if settings.wait then
    slurm.wait(folder)
    state = options.merge(state or {}, slurm.state(folder))
  end

  local study = summary.collect(plan, folder)
  study.slurm = state
  if not settings.status and not (state and (state.jobs[1] or state.submitted and not settings.wait)) then
    write_files(study)
  end
  return study
end

return M
