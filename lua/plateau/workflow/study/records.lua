-- Each task's result is one file, FOLDER/tasks/KEY/REPLICATE.json, written atomically. A task is done when its file
-- says so; there is no other ledger to fall out of step.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local measure = require "plateau.workflow.study.measure"
local options = require "plateau.base.options"

---@class plateau.TaskRecord
---@field format string
---@field version integer
---@field plateau string the version that ran it
---@field scenario string
---@field point table
---@field method string
---@field replicate integer
---@field seconds? number of processor time
---@field metrics? table<string, number>
---@field error? string if it failed

local records = {}

local FORMAT, VERSION = "plateau study task", 1

---@param folder string
---@param id string
---@return string
local function path_of(folder, id)
  return ("%s/tasks/%s.json"):format(folder, id)
end

---@param folder string
---@param task plateau.StudyTask
---@param fields table
local function write(folder, task, fields)
  local record = options.merge(fields, {
    format = FORMAT,
    version = VERSION,
    plateau = require "plateau.base.version",
    scenario = task.cell.scenario,
    point = task.cell.point,
    method = task.cell.method.name,
    replicate = task.replicate,
  })
  files.make_folder(folder .. "/tasks/" .. task.cell.key)
  json.write(path_of(folder, task.id), record, { replace = true })
end

---A task's result, or nil if it has none. A file that a power cut left damaged counts as none, so the task runs again.
---@param folder string
---@param id string
---@return plateau.TaskRecord?
function records.read(folder, id)
  local path = path_of(folder, id)
  if not files.exists(path) then
    return nil
  end
  local parsed, record = errors.attempt(json.decode, files.read(path), path)
  if not parsed or type(record) ~= "table" or record.format ~= FORMAT then
    return nil
  elseif record.version ~= VERSION then
    errors.raise("study: %s is in a format of a newer plateau; upgrade to read it", path)
  end
  for name, value in pairs(type(record.metrics) == "table" and record.metrics or { false }) do
    if type(name) ~= "string" or type(value) ~= "number" then
      return type(record.error) == "string" and options.merge(record, { metrics = false }) or nil
    end
  end
  return record
end

---The tasks that have not succeeded. Failed ones are tried again, since the cause may have been the machine.
---@param folder string
---@param tasks plateau.StudyTask[]
---@return plateau.StudyTask[]
function records.unfinished(folder, tasks)
  return list.filter(tasks, function(task)
    local record = records.read(folder, task.id)
    return not (record and record.metrics)
  end)
end

---How many results in the folder belong to no cell of this study.
---@param folder string
---@param study plateau.StudyPlan
---@return integer
function records.count_stale(folder, study)
  local current, count = {}, 0
  for _, cell in ipairs(study.cells) do
    current[cell.key] = true
  end
  for _, key in ipairs(files.exists(folder .. "/tasks") and files.list(folder .. "/tasks") or {}) do
    for _, name in ipairs(key:find "^%x+$" and not current[key] and files.list(folder .. "/tasks/" .. key) or {}) do
      count = count + (name:find "^%d+%.json$" and 1 or 0)
    end
  end
  return count
end

---Runs the tasks in worker processes of one thread each, and records each one's result or failure.
---@param folder string
---@param tasks plateau.StudyTask[]
---@param workers? integer by default the cores that Slurm allotted, or else all
function records.run(folder, tasks, workers)
  local allotted =
    math.tointeger(tonumber(os.getenv "SLURM_CPUS_PER_TASK" or os.getenv "SLURM_CPUS_ON_NODE" or "") or 0)
  local bar <close> = core.progress "Study"
  local ended = 0
  core.share_out(#tasks, workers or allotted or 0, function(k)
    local started = os.clock()
    local succeeded, outcome = pcall(measure.run, tasks[k].cell, tasks[k].replicate)
    local problem = not succeeded and tostring(outcome) or nil
    write(folder, tasks[k], {
      seconds = os.clock() - started,
      metrics = succeeded and outcome or nil,
      error = problem and (utf8.len(problem) and problem or problem:gsub("[\128-\255]", "?")),
    })
  end, function(k, death)
    if death and records.unfinished(folder, { tasks[k] })[1] then
      write(folder, tasks[k], { error = death })
    end
    ended = ended + 1
    bar:update(ended / #tasks)
  end)
end

return records
