-- The folder of a study: whether it is one, and its tables and plots.

local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local ledger = require "plateau.io.ledger"
local list = require "plateau.base.list"
local records = require "plateau.workflow.study.records"

local output = {}

---Each table, and how its header ends.
local TABLES = { "results.csv", "means.csv", "tasks.csv" }
local HEADERS = {
  "replicate,metric,value",
  "metric,mean,mcse,count,failed,missing",
  "replicate,seed,method_seed,status,seconds,error",
}
local PLOTS = list.positions { "prediction", "estimation", "selection", "other" }

---@param scenario string
---@return string
local function label_of(scenario)
  return scenario:gsub("[^%w.]+", "_"):sub(1, 60)
end

---@param folder string
---@return boolean
local function holds_tasks(folder)
  return records.any(folder)
    or files.exists(folder .. "/slurm/1/tasks.json") and files.exists(folder .. "/slurm/1/job.sh")
end

---Version 0.1.0 named each plot by a number, a scenario of its table of means, and a kind.
---@param book plateau.Ledger
local function adopt_plots(book)
  if not (book:owns "means.csv" and files.is_folder(book:path "plots")) then
    return
  end
  local means = require("plateau.io.read").read(book:path "means.csv", { text = "scenario" })
  local labels = list.positions(list.map(means:column "scenario", label_of))
  for _, name in ipairs(files.list(book:path "plots")) do
    local label, kind = name:match "^%d+%-(.*)%-(%l+)%.png$"
    if labels[label] and PLOTS[kind] then
      book:adopt("plots/" .. name)
    end
  end
end

---The record of a study's files. Version 0.1.0 kept none, so its tables are known by their headers.
---@param folder string
---@param may_start boolean whether a folder that holds no study may become one's
---@return plateau.Ledger
function output.open(folder, may_start)
  local book = ledger.open(folder, "study")
  if book.exists then
    return book
  elseif holds_tasks(folder) then
    for k, name in ipairs(TABLES) do
      local path = book:path(name)
      if files.exists(path) and files.read(path):find("^scenario,[^\n]*method," .. HEADERS[k] .. "\n") then
        book:adopt(name)
      end
    end
    adopt_plots(book)
  elseif not may_start then
    errors.raise("study: %s holds no study; check 'out', or run the study first", folder)
  else
    book:check(list.filter({ "tasks", "plots", "slurm" }, function(name)
      return not files.is_folder(book:path(name)) or files.list(book:path(name))[1]
    end))
  end
  return book
end

---Makes the folder a study's, unless its tables could not be written in the end.
---@param book plateau.Ledger
function output.claim(book)
  book:check(TABLES)
  book:save()
end

---@param book plateau.Ledger
---@param study plateau.Study
---@return string[] names
function output.write(book, study)
  local outputs = list.map(TABLES, function(name)
    local function write(path)
      require("plateau.io.write").write(study[name:match "%a+"], path, { replace = true })
    end
    return { name = name, write = write }
  end)
  for k, view in ipairs(require("plateau.report.graphs.study").views(study)) do
    local name = ("plots/%d-%s-%s.png"):format(k, label_of(view.scenario), view.kind)
    local function write(path)
      local settings = { file = path, kind = view.kind, scenario = view.scenario, dpi = 150, replace = true }
      require("plateau.report.graph").run(study, settings)
    end
    outputs[#outputs + 1] = { name = name, write = write }
  end
  return book:replace(outputs)
end

return output
