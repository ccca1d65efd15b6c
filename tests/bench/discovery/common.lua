-- The cohorts, and tables of means with their standard errors.
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"
local shell = require "tests.support.shell"

local common = { REACTOME = shell.shared "data/annotation/reactome.gmt.gz" }

common.COHORTS = list.words [[
  aml aml_pediatric_flt3 aml_bullinger breast_hatzis breast_scanb colon_moffitt dlbcl_chop dlbcl_rchop
]]

function common.path(name)
  return shell.shared(name == "aml" and "data/aml/train.csv" or "data/cohorts/" .. name .. ".csv.gz")
end

-- A real cohort, whose outcome is time and event, and its genes.
function common.cohort(name)
  local d = plateau.read(common.path(name))
  d = name == "aml" and d:rename("cryr", "time"):rename("relapse.death", "event") or d
  return d:stset { time = "time", event = "event" }, name == "aml" and "ENSG*" or "g_*"
end

function common.with(d, names, columns)
  local made = plateau.frame(names, columns)
  return d:with(
    names,
    list.map(names, function(name)
      return made.columns[name]
    end)
  )
end

-- The outcomes, shuffled among the patients.
function common.permuted(d, seed)
  local names = { "time", "event" }
  return common.with(d, names, core.gather(d:vectors(names), d.size, core.permutation(d.size, seed)))
end

function common.wanted(name)
  return name:find(os.getenv "ONLY" or "", 1, true)
end

function common.replicates(count)
  return math.max(2, math.ceil(count * (tonumber(os.getenv "SHARE") or 1)))
end

function common.row(...)
  print("| " .. table.concat(list.map({ ... }, tostring), " | ") .. " |")
  io.stdout:flush()
end

function common.header(...)
  print()
  common.row(...)
  print(("|---"):rep(select("#", ...)) .. "|")
end

-- Runs the replicates. Each gives numbers or booleans by name; returns a function that gives a mean and its error.
function common.repeated(count, replicate)
  local values = {}
  for k = 1, common.replicates(count) do
    for name, value in pairs(replicate(k)) do
      values[name] = values[name] or {}
      table.insert(values[name], value == true and 1 or value or 0)
    end
  end
  return function(name, with_error)
    if not values[name] then
      return "."
    end
    local means, sds = core.moments({ core.vector(values[name]) }, #values[name])
    return (with_error and "%.3f (%.3f)" or "%.3f"):format(means[1], sds[1] / math.sqrt(#values[name]))
  end
end

-- Whether each global test rejects, and whether each list is not empty. A part that is withheld is left out.
function common.alarms(found)
  local alarms = {}
  for _, name in ipairs(found.parts.supported and { "any", "incidence", "latency" } or { "any" }) do
    alarms["global " .. name] = found.global[name] < 0.05
    for _, kind in ipairs { "scan", "modules", "sets" } do
      alarms[kind .. " " .. name] = found[kind] and #found[kind][name] > 0
    end
  end
  alarms.stands_out = found.sets and #found.sets.stand_out.any > 0
  alarms.batch = found.confounding.suspected
  return alarms
end

function common.alarm_header(first)
  common.header(first, "Global", "Genes", "Modules", "Sets", "Stands out", "Batch warning")
end

function common.alarm_row(name, mean)
  local cells = list.map({ "global ", "scan ", "modules ", "sets " }, function(kind)
    return table.concat(
      list.without({ mean(kind .. "any"), mean(kind .. "incidence"), mean(kind .. "latency") }, { "." }),
      " / "
    )
  end)
  common.row(name, cells[1], cells[2], cells[3], cells[4], mean "stands_out", mean "batch")
end

return common
