-- Each task's result is one file, FOLDER/tasks/KEY/REPLICATE.json, written atomically. A task is done when its file
-- says so. The results in use all come from one build of plateau, and from the user's modules as they are now.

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
---@field checksum? string of that build's sources
---@field modules? table<string, integer> digests of the user's code
---@field scenario string
---@field point table
---@field method string
---@field replicate integer
---@field seconds? number of processor time
---@field metrics? table<string, number>
---@field error? string if it failed

---@class plateau.TaskStore
---@field folder string
---@field modules plateau.StudyModules
---@field builds table<string, string> the build of each result that was there at first, by task
---@field build string the one whose results count
---@field keys table<string, string> where another build filed a cell, if not under the cell's own key
local Store = {}
Store.__index = Store

local records = {}

local FORMAT, VERSION = "plateau study task", 1

---@return { plateau: string, checksum: string }
local function signature()
  return { plateau = require "plateau.base.version", checksum = core.checksum() }
end

---@param record { plateau: string, checksum: string? }
---@return string
local function build_of(record)
  local name = tostring(record.plateau) .. (record.checksum and "+" .. tostring(record.checksum) or "")
  return (name:gsub("[^%w.+-]", "_"):gsub("^%.", "_"))
end

---@return string the name of the running build
function records.this_build()
  return build_of(signature())
end

---@param folder string
---@param id string
---@return string
local function path_of(folder, id)
  return ("%s/tasks/%s.json"):format(folder, id)
end

---A file that a power cut left damaged counts as none, so its task runs again.
---@param folder string
---@param id string
---@return plateau.TaskRecord?
local function read(folder, id)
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

---@param folder string
---@return string[] the ids of all files that are named like results
local function stored_ids(folder)
  local ids, home = {}, folder .. "/tasks"
  for _, key in ipairs(files.is_folder(home) and files.list(home) or {}) do
    local place = home .. "/" .. key
    for _, name in ipairs(key:find "^%x+$" and files.is_folder(place) and files.list(place) or {}) do
      ids[#ids + 1] = name:find "^%d+%.json$" and key .. "/" .. name:match "%d+" or nil
    end
  end
  return ids
end

---@param folder string
---@return boolean
function records.any(folder)
  for _, id in ipairs(stored_ids(folder)) do
    if read(folder, id) then
      return true
    end
  end
  return false
end

---The results of this build, for a job that must leave all others alone.
---@param folder string
---@param modules plateau.StudyModules
---@return plateau.TaskStore
function records.own(folder, modules)
  return setmetatable(
    { folder = folder, modules = modules, builds = {}, keys = {}, build = records.this_build() },
    Store
  )
end

---The results of this build or, if it has none, of the build that has the most.
---@param folder string
---@param modules plateau.StudyModules
---@return plateau.TaskStore
function records.open(folder, modules)
  local store, counts = records.own(folder, modules), {}
  for _, id in ipairs(stored_ids(folder)) do
    local record = read(folder, id)
    if record then
      local build = build_of(record)
      store.builds[id], counts[build] = build, (counts[build] or 0) + 1
    end
  end
  for _, build in ipairs(counts[store.build] and {} or list.keys(counts)) do
    store.build = counts[build] > (counts[store.build] or 0) and build or store.build
  end
  return store
end

---Finds another build's results for the cells whose keys this build cannot compute again. They go by their labels, if
---only one version of the study had those.
---@param study plateau.StudyPlan
function Store:match_by_name(study)
  local function label(scenario, point, method)
    return json.encode { scenario, point, method }
  end
  local found, present = {}, {}
  for id, build in pairs(self.build ~= records.this_build() and self.builds or {}) do
    local key = id:match "%x+"
    local record = build == self.build and not present[key] and read(self.folder, id)
    if record then
      local name = label(record.scenario, record.point, record.method)
      present[key], found[name] = true, found[name] == nil and key
    end
  end
  for _, cell in ipairs(study.cells) do
    if cell.key_follows_build and not present[cell.key] then
      self.keys[cell.key] = found[label(cell.scenario, cell.point, cell.method.name)] or nil
    end
  end
end

---@param id string
---@return plateau.TaskRecord? result nil if the task has none that counts
function Store:read(id)
  local record = read(self.folder, (id:gsub("^%x+", self.keys)))
  local counts = record
    and build_of(record) == self.build
    and self.modules:unchanged(type(record.modules) == "table" and record.modules or {})
  return counts and record or nil
end

---The tasks that have not succeeded. Failed ones are tried again, since the cause may have been the machine.
---@param tasks plateau.StudyTask[]
---@return plateau.StudyTask[]
function Store:unfinished(tasks)
  return list.filter(tasks, function(task)
    local record = self:read(task.id)
    return not (record and record.metrics)
  end)
end

---Whether some result may be from before a change to the user's modules, which the first builds did not record.
---@param tasks plateau.StudyTask[]
---@return boolean
function Store:cannot_vouch(tasks)
  for _, task in ipairs(next(self.modules:loaded()) and tasks or {}) do
    local record = task.cell.reaches_modules and self:read(task.id)
    if record and not record.checksum then
      return true
    end
  end
  return false
end

---The tasks to run now. If there are any, other builds' results first move to FOLDER/earlier/BUILD, which can be
---collected like any study's folder.
---@param tasks plateau.StudyTask[]
---@return plateau.StudyTask[]
function Store:prepare(tasks)
  if not (self:unfinished(tasks)[1] or self:cannot_vouch(tasks)) then
    return {}
  end
  self.build = records.this_build()
  for id, build in pairs(self.builds) do
    if build ~= self.build then
      local path = path_of(("%s/earlier/%s"):format(self.folder, build), id)
      files.make_folder(path:match "(.*)/")
      assert(os.rename(path_of(self.folder, id), path))
      os.remove(self.folder .. "/tasks/" .. id:match "%x+") -- goes only once it is empty
      self.builds[id] = nil
    end
  end
  return self:unfinished(tasks)
end

---How many results in the folder are of another build, other modules or another study.
---@param study plateau.StudyPlan
---@return integer
function Store:count_stale(study)
  local current = list.positions(list.map(study.cells, function(cell)
    return self.keys[cell.key] or cell.key
  end))
  return #list.filter(list.keys(self.builds), function(id)
    return not (current[id:match "%x+"] and self:read(id))
  end)
end

---@param task plateau.StudyTask
---@param fields table
function Store:write(task, fields)
  local cell = task.cell
  local record = options.merge(fields, signature(), {
    format = FORMAT,
    version = VERSION,
    modules = cell.reaches_modules and self.modules:loaded() or nil,
    scenario = cell.scenario,
    point = cell.point,
    method = cell.method.name,
    replicate = task.replicate,
  })
  files.make_folder(self.folder .. "/tasks/" .. cell.key)
  json.write(path_of(self.folder, task.id), record, { replace = true })
end

---Runs the tasks in worker processes of one thread each, and records each one's result or failure.
---@param tasks plateau.StudyTask[]
---@param workers? integer by default the cores that Slurm allotted, or else all
function Store:run(tasks, workers)
  local allotted =
    math.tointeger(tonumber(os.getenv "SLURM_CPUS_PER_TASK" or os.getenv "SLURM_CPUS_ON_NODE" or "") or 0)
  local bar <close> = core.progress "Study"
  local ended, watching = 0, false
  self.modules:loaded() -- their digests are taken now, before anybody edits them
  core.share_out(#tasks, workers or allotted or 0, function(k)
    if not watching then
      watching = true
      self.modules:watch(_G)
    end
    local started = os.clock()
    local succeeded, outcome = pcall(measure.run, tasks[k].cell, tasks[k].replicate)
    local problem = not succeeded and tostring(outcome) or nil
    self:write(tasks[k], {
      seconds = os.clock() - started,
      metrics = succeeded and outcome or nil,
      error = problem and (utf8.len(problem) and problem or problem:gsub("[\128-\255]", "?")),
    })
  end, function(k, death)
    if death and self:unfinished({ tasks[k] })[1] then
      self:write(tasks[k], { error = death })
    end
    ended = ended + 1
    bar:update(ended / #tasks)
  end)
end

return records
