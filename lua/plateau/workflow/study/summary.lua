-- Collects a study's task results into tidy tables and means.

local files = require "plateau.io.files"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local measure = require "plateau.workflow.study.measure"
local options = require "plateau.base.options"
local records = require "plateau.workflow.study.records"
local result = require "plateau.base.result"

---@class plateau.StudyGroup one method at one point of a scenario
---@field scenario string
---@field point table<string, number|string|boolean>
---@field method string
---@field fdr? number the target of its selection, if it states one
---@field done integer
---@field failed integer
---@field missing integer
---@field metrics table<string, { mean: number, mcse: number?, count: integer }>

---@class plateau.Study
---@field title string
---@field seed integer
---@field folder string
---@field varied string[]
---@field total integer tasks
---@field done integer
---@field failed integer
---@field missing integer
---@field stale integer results of other versions of the study, its modules or plateau, which are not used
---@field seconds number processor time of all tasks
---@field versions string[] of plateau, that ran them; never more than one
---@field other_build? string the build that ran them, unless it is this one
---@field matched_by_name boolean some of its results could be matched to the study by their labels only
---@field earlier string[] the builds whose results were set aside
---@field failures { message: string, count: integer, first: string }[]
---@field groups plateau.StudyGroup[]
---@field results plateau.Frame one row for each task and metric
---@field means plateau.Frame one row for each group and metric
---@field tasks plateau.Frame one row for each task
---@field slurm? plateau.SlurmState
---@field files? string[] what was written, inside the folder
local Study = result.class "study"

local summary = {}

---@param values number[]
---@return table
local function averaged(values)
  local count, sum, squares = #values, 0.0, 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  for _, value in ipairs(values) do
    squares = squares + (value - sum / count) ^ 2
  end
  return { mean = sum / count, mcse = count > 1 and (squares / (count - 1) / count) ^ 0.5 or nil, count = count }
end

---@param study table being collected
---@param cell plateau.StudyCell
---@param replicate integer
---@param message string
local function note_failure(study, cell, replicate, message)
  local failure = study.failures[message]
  if not failure then
    local place = list.map(list.keys(cell.point), function(name)
      return (", %s = %s"):format(name, cell.point[name])
    end)
    local first = ("%s in %s%s, replicate %d"):format(cell.method.name, cell.scenario, table.concat(place), replicate)
    failure = { message = message, count = 0, first = first }
    study.failures[message] = failure
  end
  failure.count = failure.count + 1
end

---Adds one cell's tasks to the study's rows.
---@param study table being collected
---@param store plateau.TaskStore
---@param cell plateau.StudyCell
local function add_cell(study, store, cell)
  local labels = { scenario = cell.scenario, method = cell.method.name }
  for _, name in ipairs(study.varied) do
    labels[name] = type(cell.settings[name]) ~= "table" and cell.settings[name] or cell.point[name]
  end
  local group = options.merge(labels, { done = 0, failed = 0, missing = 0 })
  local values = {}
  for replicate = 1, cell.replicates do
    local record = store:read(cell.key .. "/" .. replicate)
    local status = record and (record.metrics and "done" or "failed") or "missing"
    local seed, method_seed = measure.seeds(cell, replicate)
    local row =
      options.merge(labels, { replicate = replicate, seed = seed, method_seed = method_seed, status = status })
    group[status], study[status] = group[status] + 1, study[status] + 1
    if record then
      row.seconds, row.error = tonumber(record.seconds), record.error
      study.seconds = study.seconds + (row.seconds or 0)
      study.versions[tostring(record.plateau)] = true
      local measured = record.metrics or {}
      for _, metric in ipairs(list.keys(measured)) do
        values[metric] = list.append(values[metric] or {}, { measured[metric] })
        table.insert(study.results, options.merge(row, { metric = metric, value = measured[metric] }))
      end
      if status == "failed" then
        note_failure(study, cell, replicate, record.error)
      end
    end
    table.insert(study.tasks, row)
  end
  local metrics = {}
  for _, metric in ipairs(list.keys(values)) do
    metrics[metric] = averaged(values[metric])
    table.insert(study.means, options.merge(group, metrics[metric], { metric = metric }))
  end
  if not next(values) then
    table.insert(study.means, options.merge(group, { metric = "", count = 0 }))
  end
  table.insert(study.groups, {
    scenario = cell.scenario,
    point = cell.point,
    method = cell.method.name,
    fdr = cell.method.select and cell.method.select.fdr,
    done = group.done,
    failed = group.failed,
    missing = group.missing,
    metrics = metrics,
  })
end

---@param plan plateau.StudyPlan
---@param store plateau.TaskStore
---@return plateau.Study
function summary.collect(plan, store)
  local study = { title = plan.title, seed = plan.seed, folder = store.folder, varied = plan.varied } ---@type table
  study = options.merge(study, { done = 0, failed = 0, missing = 0, seconds = 0, versions = {}, failures = {} })
  study = options.merge(study, { groups = {}, results = {}, means = {}, tasks = {} })
  for _, cell in ipairs(plan.cells) do
    add_cell(study, store, cell)
  end
  local function tidy(rows, names)
    return frame.from_records(list.concat({ "scenario" }, plan.varied, { "method" }, names), rows)
  end
  study.results = tidy(study.results, { "replicate", "metric", "value" })
  study.means = tidy(study.means, { "metric", "mean", "mcse", "count", "failed", "missing" })
  study.tasks = tidy(study.tasks, { "replicate", "seed", "method_seed", "status", "seconds", "error" })
  study.total, study.stale = study.tasks.size, store:count_stale(plan)
  study.versions = list.keys(study.versions)
  study.other_build = store.build ~= records.this_build() and store.build or nil
  study.matched_by_name = next(store.keys) ~= nil
  study.earlier = files.is_folder(store.folder .. "/earlier") and files.list(store.folder .. "/earlier") or {}
  study.failures = list.at(study.failures, list.keys(study.failures))
  return setmetatable(study, Study)
end

return summary
