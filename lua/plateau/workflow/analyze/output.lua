-- The folder of a study: its tables, figures, model, script and report.

local errors = require "plateau.base.errors"
local figures = require "plateau.report.analysis.figures"
local files = require "plateau.io.files"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local graph = require "plateau.report.graph"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local page = require "plateau.report.analysis.page"
local script = require "plateau.report.analysis.script"
local write = require "plateau.io.write"

local output = {}

---@param test plateau.Curetest
---@return plateau.Frame
local function cure_models(test)
  local records = list.map(test.families, function(fit)
    local fraction = fit.cure_fraction
    return setmetatable(
      { cure_fraction = fraction.value, lower = fraction.lower, upper = fraction.upper },
      { __index = fit }
    )
  end)
  local names =
    { "family", "aic_cure", "aic_noncure", "statistic", "p", "cure_fraction", "lower", "upper", "uncured_share" }
  return frame.from_records(names, records)
end

---Every table by its file's name; false if this analysis has none. None of them has a row for a patient.
---@param analysis plateau.Analysis
---@return table<string, plateau.Frame|false>
local function tables_of(analysis)
  local function field(owner, name)
    return owner and owner[name] or false
  end
  return {
    patients = analysis.characteristics and analysis.characteristics:frame() or false,
    kaplan_meier = analysis.km.table,
    cure_models = cure_models(analysis.curetest),
    stepwise = field(analysis.stepwise, "trace"),
    clinical_model = inference.table(analysis.clinical),
    selection = field(analysis.selection, "table"),
    coefficients = fitted.coefficients(analysis.model),
    comparison = field(analysis.comparison, "table"),
    validation = field(analysis.validation, "table"),
  }
end

---Refuses, before any work is done, to overwrite an earlier analysis or anything else by the same names.
---@param settings table
function output.check_folder(settings)
  if files.exists(settings.out) and not files.is_folder(settings.out) then
    errors.raise("analyze: %s is a file; 'out' names a folder", settings.out)
  end
  for _, name in ipairs { "report.html", "model.json", "analysis.lua", "tables", "figures" } do
    if not settings.replace and files.exists(settings.out .. "/" .. name) then
      errors.raise("analyze: %s/%s exists; give replace to overwrite it, or another folder", settings.out, name)
    end
  end
end

---Writes the report last, so that it never describes files that are not there.
---@param analysis plateau.Analysis
---@param declared plateau.Option[]
---@return string[] names
function output.write(analysis, declared)
  local folder, replace, names = analysis.settings.out .. "/", { replace = true }, {}
  local function put(name, content, writer)
    if content then
      writer(content, folder .. name)
      names[#names + 1] = name
    else
      files.remove(folder .. name)
    end
  end
  local code, pictures, tables = script(analysis, declared), figures.of(analysis), tables_of(analysis)
  put("model.json", analysis.model, function(model, path)
    model:save(path, replace)
  end)
  files.remove(folder .. "report.html")
  files.write(folder .. "analysis.lua", code, replace)
  files.make_folder(folder .. "tables")
  for _, name in ipairs(list.keys(tables)) do
    put("tables/" .. name .. ".csv", tables[name], function(content, path)
      write.write(content, path, replace)
    end)
  end
  files.make_folder(folder .. "figures")
  for _, name in ipairs(figures.NAMES) do
    put("figures/" .. name .. ".pdf", pictures[name], function(picture, path)
      graph.run(picture.subject, { kind = picture.kind, data = picture.data, file = path, replace = true })
    end)
  end
  names = list.concat({ "report.html", "analysis.lua" }, names)
  files.write(folder .. "report.html", page(analysis, pictures, code, names))
  return names
end

return output
