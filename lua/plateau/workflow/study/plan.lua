-- From a study's definition to its tasks: one for each scenario, point of the grid, method and replicate.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local fingerprints = require "plateau.workflow.study.fingerprint"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local simulate = require "plateau.workflow.simulate"

---One method at one point of a scenario's grid.
---@class plateau.StudyCell
---@field scenario string
---@field point table<string, number|string|boolean> the values of what varies
---@field settings table for simulate
---@field method table
---@field test number the share of rows held out
---@field replicates integer
---@field data_seed integer shared by all methods, so that they see the same cohorts
---@field key string changes with anything that the results depend on, but for code
---@field key_follows_build boolean whether the key covers plateau's own code or frames, which differ between builds
---@field reaches_modules boolean whether the user's modules can change its results

---@class plateau.StudyTask
---@field cell plateau.StudyCell
---@field replicate integer
---@field id string

---@class plateau.StudyPlan
---@field title string
---@field seed integer
---@field varied string[] the names of what varies in any scenario
---@field cells plateau.StudyCell[]

local plan = {}

local MOST_TASKS = 1000000

local SHARED = {
  { name = "simulate", type = "table", default = {}, help = "Options of simulate." },
  { name = "vary", type = "table", help = "Options of simulate, each with an array of values to cross." },
  { name = "replicates", type = "integer", min = 1, max = MOST_TASKS, help = "Cohorts at each point." },
}
local NAME = { name = "name", type = "string", required = true, help = "It labels tables and plots." }
local STUDY = list.concat(SHARED, {
  { name = "title", type = "string", default = "Simulation study", help = "" },
  { name = "scenarios", type = "table", default = { { name = "default" } }, help = "" },
  { name = "methods", type = "table", required = true, help = "It is an array such as { { name = 'A', fit = {} } }." },
  { name = "test", type = "number", default = 0.25, min = 0, below = 1, help = "" },
  options.seed,
})
local SCENARIO = list.concat({ NAME, { name = "methods", type = "varlist", help = "" } }, SHARED)
local METHOD =
  { NAME, { name = "fit", type = "table", help = "" }, { name = "select", type = "table", help = "" }, SHARED[3] }

---Runs a study file, which gets its own path as `...`.
---@param source string
---@param path string
---@param modules plateau.StudyModules hears of the files that it loads
---@return table
function plan.evaluate(source, path, modules)
  local environment = setmetatable({ plateau = require "plateau" }, { __index = _G })
  modules:watch(environment)
  local chunk, problem = load(source, "@" .. path, "t", environment)
  local definition = (chunk or errors.raise("study: %s", problem))(path)
  if type(definition) ~= "table" then
    errors.raise("study: %s must end by returning a table, as in return { methods = ... }", path)
  end
  return definition
end

---@param given table
---@param what string
---@param check fun(entry: table, owner: string): table
---@return table[] entries
---@return string[] names
local function named_entries(given, what, check)
  if #given == 0 then
    errors.raise("study: '%ss' must be an array of at least one table, each with a name", what)
  end
  local names = {}
  local entries = list.map(given, function(entry, k)
    entry = check(entry, ("study: %s %d"):format(what, k))
    if list.positions(names)[entry.name] then
      errors.raise("study: two %ss are named '%s'; rename one", what, entry.name)
    end
    names[k] = entry.name
    return entry
  end)
  return entries, names
end

---@param given table?
---@param owner string
local function refuse_own_options(given, owner)
  for _, name in ipairs { "seed", "threads" } do
    if given and given[name] ~= nil then
      errors.raise("%s: the study sets '%s' for each task; remove it here", owner, name)
    end
  end
end

---@param given table
---@param owner string
---@return table
local function checked_method(given, owner)
  local run = type(given) == "table" and given.run or nil
  local plain = run and options.merge(given) or given
  if run then
    plain.run = nil
  end
  local method = options.merge(options.check(METHOD, plain, owner), { run = run })
  if not (method.fit or method.select or run) or run and type(run) ~= "function" then
    errors.raise("%s: give it a table 'fit', a table 'select' or a function 'run'", owner)
  end
  for job, home in pairs { fit = "plateau.model.fit", select = "plateau.workflow.select" } do
    if method[job] then
      refuse_own_options(method[job], owner)
      options.check(require(home).options, method[job], owner .. ": " .. job)
    end
  end
  return method
end

---Every combination of the values, the first name changing slowest.
---@param vary table<string, any[]>
---@return table[]
local function grid(vary)
  local points = { {} }
  for name, values in pairs(vary) do
    if type(name) ~= "string" or type(values) ~= "table" or #values == 0 or #list.unique(values) < #values then
      errors.raise "study: 'vary' must give each option an array of distinct values, as in { n = { 200, 400 } }"
    end
  end
  for _, name in ipairs(list.keys(vary)) do
    local longer = {}
    if #points * #vary[name] > MOST_TASKS then
      errors.raise("study: the grid has more than %d points; vary less", MOST_TASKS)
    end
    for _, point in ipairs(points) do
      for _, value in ipairs(vary[name]) do
        if type(value) == "table" then
          errors.raise("study: '%s' can vary over numbers or texts only; give each table a scenario of its own", name)
        end
        longer[#longer + 1] = options.merge(point, { [name] = value })
      end
    end
    points = longer
  end
  return points
end

---Whether a name is among the wanted ones, all of which must exist.
---@param wanted string|string[]|nil nil means all
---@param names string[]
---@param what string
---@return table<string, integer>
local function chosen(wanted, names, what)
  local some = type(wanted) == "string" and { wanted } or wanted or names
  ---@cast some string[]
  for _, name in ipairs(some) do
    if not list.positions(names)[name] then
      errors.raise("study: there is no %s '%s'%s", what, name, errors.suggest(name, names))
    end
  end
  return list.positions(some)
end

---Whether a table is a module or has one among its tables. A fingerprint knows a module by its name alone.
---@param value table
---@return boolean
local function holds_module(value)
  for _, module in pairs(package.loaded) do
    if rawequal(module, value) then
      return true
    end
  end
  for _, field in pairs(getmetatable(value) and {} or value) do
    if type(field) == "table" and holds_module(field) then
      return true
    end
  end
  return false
end

---Whether a function has captured one of plateau's own, whose code then enters its fingerprint.
---@param action any
---@param seen table<function, true>
---@return boolean
local function captures_plateau(action, seen)
  if type(action) ~= "function" or seen[action] then
    return false
  end
  seen[action] = true
  local info = debug.getinfo(action, "Su")
  local found = info.source:find "[@/]plateau/%l+/[%w_/]+%.lua$" ~= nil
  for k = 1, info.nups do
    found = found or captures_plateau(select(2, debug.getupvalue(action, k)), seen)
  end
  return found
end

---@param definition table
---@param source? string the text of its file
---@return plateau.StudyPlan
function plan.new(definition, source)
  local study, fingerprint = options.check(STUDY, definition, "study"), fingerprints()
  local methods, method_names = named_entries(study.methods, "method", checked_method)
  local scenarios = named_entries(study.scenarios, "scenario", function(entry, owner)
    return options.check(SCENARIO, entry, owner)
  end)
  local cells, varied, tasks = {}, {}, 0
  for _, scenario in ipairs(scenarios) do
    local vary, used = scenario.vary or study.vary or {}, chosen(scenario.methods, method_names, "method")
    for _, point in ipairs(grid(vary)) do
      local settings = options.merge(study.simulate, scenario.simulate, point)
      refuse_own_options(settings, "study: simulate")
      simulate.check(settings)
      local data_seed = core.derive_seed(study.seed, fingerprint(settings))
      local from_module = holds_module(settings)
      for _, method in ipairs(methods) do
        if used[method.name] then
          local fewest = math.min(scenario.replicates or math.huge, method.replicates or math.huge)
          -- A function can read anything in its file, so any edit there counts as a change to it.
          local work = { method.name, method.fit, method.select, method.run, method.run and source, study.test }
          cells[#cells + 1] = {
            scenario = scenario.name,
            point = point,
            settings = settings,
            method = method,
            test = study.test,
            replicates = math.tointeger(fewest) or study.replicates or 100,
            data_seed = data_seed,
            reaches_modules = method.run ~= nil or from_module or holds_module(method),
            key_follows_build = settings.data ~= nil or captures_plateau(method.run, {}),
            key = ("%014x"):format(core.derive_seed(data_seed, fingerprint(work))),
          }
          tasks = tasks + cells[#cells].replicates
        end
      end
    end
    list.append(varied, list.keys(vary))
  end
  if tasks > MOST_TASKS then
    errors.raise("study: it has %d tasks, and the limit is %d; split it", tasks, MOST_TASKS)
  end
  return { title = study.title, seed = study.seed, varied = list.unique(varied), cells = cells }
end

---The tasks, one replicate of everything after another, so that an unfinished study is balanced.
---@param study plateau.StudyPlan
---@param only? { methods: string[]?, scenarios: string[]?, replicates: integer? }
---@return plateau.StudyTask[]
function plan.tasks(study, only)
  only = only or {}
  local method_names, scenario_names = {}, {}
  for k, cell in ipairs(study.cells) do
    method_names[k], scenario_names[k] = cell.method.name, cell.scenario
  end
  local methods = chosen(only.methods, list.unique(method_names), "method")
  local scenarios = chosen(only.scenarios, list.unique(scenario_names), "scenario")
  local cells = list.filter(study.cells, function(cell)
    return methods[cell.method.name] and scenarios[cell.scenario]
  end)
  local tasks, seen = {}, {}
  for replicate = 1, only.replicates or MOST_TASKS do
    cells = list.filter(cells, function(cell)
      return cell.replicates >= replicate
    end)
    if #cells == 0 then
      break
    end
    for _, cell in ipairs(cells) do
      -- Scenarios that coincide at a point share its tasks.
      local id = cell.key .. "/" .. replicate
      tasks[#tasks + 1] = not seen[id] and { cell = cell, replicate = replicate, id = id } or nil
      seen[id] = true
    end
  end
  return tasks
end

return plan
