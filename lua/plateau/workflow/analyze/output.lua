-- The folder of a study: its tables, figures, model, script and report.

local errors = require "plateau.base.errors"
local figures = require "plateau.report.analysis.figures"
local files = require "plateau.io.files"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local ledger = require "plateau.io.ledger"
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
    kaplan_meier = field(analysis.km, "table"),
    cumulative_incidence = field(analysis.km, "incidence"),
    cure_models = cure_models(analysis.curetest),
    stepwise = field(analysis.stepwise, "trace"),
    clinical_model = inference.table(analysis.clinical),
    genes = field(analysis.discovery, "table"),
    modules = field(field(analysis.discovery, "modules"), "table"),
    pathways = field(field(analysis.discovery, "sets"), "table"),
    replication = field(analysis.replication, "table"),
    selection = field(analysis.selection, "table"),
    coefficients = fitted.coefficients(analysis.model),
    comparison = field(analysis.comparison, "table"),
    validation = field(analysis.validation, "table"),
  }
end

local TABLES = {
  "patients",
  "kaplan_meier",
  "cumulative_incidence",
  "cure_models",
  "stepwise",
  "clinical_model",
  "genes",
  "modules",
  "pathways",
  "replication",
  "selection",
  "coefficients",
  "comparison",
  "validation",
}

---@param name string
---@return string
local function table_file(name)
  return "tables/" .. name .. ".csv"
end

---@param name string
---@return string
local function figure_file(name)
  return "figures/" .. name .. ".pdf"
end

---Version 0.1.0 kept no record of its files but the list at the end of its report.
---@param folder string
---@return plateau.Ledger
local function open(folder)
  local book = ledger.open(folder, "analyze")
  local report = not book.exists and files.exists(book:path "report.html") and files.read(book:path "report.html")
  local listed = report and report:find "Made by plateau" and report:match '<p class="note">Files: ([^<]*)%.</p>'
  for name in (listed or ""):gmatch "[^%s,]+" do
    book:adopt(name)
  end
  return book
end

---Refuses, before any work is done, a folder where an input or somebody's file would be overwritten.
---@param settings table
---@param inputs string[] paths
function output.check_folder(settings, inputs)
  local book = open(settings.out)
  local names = list.concat(
    { "report.html", "model.json", "analysis.lua" },
    list.map(TABLES, table_file),
    list.map(figures.NAMES, figure_file)
  )
  book:check(names, inputs)
  for _, name in ipairs(settings.replace and {} or names) do
    if files.exists(book:path(name)) then
      errors.raise("analyze: %s exists; give replace to overwrite that analysis, or another folder", book:path(name))
    end
  end
end

---Writes the report last, so that it never describes files that are not there.
---@param analysis plateau.Analysis
---@param declared plateau.Option[]
---@return string[] names
function output.write(analysis, declared)
  local code, pictures, tables = script(analysis, declared), figures.of(analysis), tables_of(analysis)
  local outputs, replace = {}, { replace = true }
  local function add(name, content, writer)
    local function put(path)
      writer(content, path, replace)
    end
    outputs[#outputs + 1] = content and { name = name, write = put } or nil
  end
  local function write_text(content, path)
    files.write(path, content, replace)
  end
  add("analysis.lua", code, write_text)
  add("model.json", analysis.model, analysis.model.save)
  for _, name in ipairs(TABLES) do
    add(table_file(name), tables[name], write.write)
  end
  for _, name in ipairs(figures.NAMES) do
    add(figure_file(name), pictures[name], function(picture, path)
      write_text(picture.pdf(), path)
    end)
  end
  local names = list.concat({ "report.html" }, list.pluck(outputs, "name"))
  add("report.html", page(analysis, pictures, code, names), write_text)
  open(analysis.settings.out):replace(outputs)
  return names
end

return output
