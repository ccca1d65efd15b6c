-- How a study's metrics are named and grouped, in its tables and its plots alike.

local list = require "plateau.base.list"

local metrics = {}

---The paper's Figures 1 to 3, panel by panel.
local FAMILIES = {
  { kind = "prediction", "accuracy_train", "accuracy_test", "c_train", "c_test", "harrell_c_train", "harrell_c_test" },
  { kind = "estimation", "incidence_rme", "incidence_err", "latency_rme", "latency_err" },
  { kind = "selection", "incidence_fdp", "incidence_power", "latency_fdp", "latency_power" },
}

metrics.TITLES = {
  accuracy_train = "Cure accuracy, training",
  accuracy_test = "Cure accuracy, test",
  c_train = "C-statistic, training",
  c_test = "C-statistic, test",
  harrell_c_train = "Harrell's C, training",
  harrell_c_test = "Harrell's C, test",
  incidence_rme = "Incidence: relative model error",
  incidence_err = "Incidence: estimation error",
  latency_rme = "Latency: relative model error",
  latency_err = "Latency: estimation error",
  incidence_fdp = "Incidence: false discovery rate",
  incidence_power = "Incidence: power",
  latency_fdp = "Latency: false discovery rate",
  latency_power = "Latency: power",
}

---@param study plateau.Study
---@return { name: string, groups: plateau.StudyGroup[] }[]
function metrics.scenarios(study)
  local scenarios = {}
  for _, group in ipairs(study.groups) do
    if not scenarios[1] or scenarios[#scenarios].name ~= group.scenario then
      scenarios[#scenarios + 1] = { name = group.scenario, groups = {} }
    end
    table.insert(scenarios[#scenarios].groups, group)
  end
  return scenarios
end

---The families that these groups have results for. Those of a method's own function are "other".
---@param groups plateau.StudyGroup[]
---@return { kind: string, metrics: string[] }[]
function metrics.families(groups)
  local present = {}
  for _, group in ipairs(groups) do
    for name in pairs(group.metrics) do
      present[name] = true
    end
  end
  local families = list.map(FAMILIES, function(family)
    return { kind = family.kind, metrics = list.filter(family, function(name)
      return present[name]
    end) }
  end)
  families[#families + 1] = {
    kind = "other",
    metrics = list.filter(list.keys(present), function(name)
      return not metrics.TITLES[name]
    end),
  }
  return list.filter(families, function(family)
    return family.metrics[1]
  end)
end

return metrics
