-- Commands that read, write and combine datasets.

local append = require "plateau.data.append"
local errors = require "plateau.base.errors"
local example = require "plateau.commands.example"
local files = require "plateau.io.files"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local merge = require "plateau.data.merge"
local options = require "plateau.base.options"
local read = require "plateau.io.read"
local result = require "plateau.base.result"
local session = require "plateau.commands.session"
local spellings = require "plateau.commands.spellings"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local words = require "plateau.commands.words"
local write = require "plateau.io.write"

local FILE = { name = "file", type = "file", required = true, help = "The file; a name without an ending means .dta." }
local USING = { name = "using", type = { "file", "table" }, required = true, help = "The other file, or a frame." }

---@param source string|plateau.Frame
---@param passed table
---@return plateau.Frame
local function frame_from(source, passed)
  if type(source) ~= "string" then
    frame.check(source, "use")
    return source
  end
  local path = files.exists(source) and not files.is_folder(source) and source or words.path(source, ".dta")
  local folder, name = path:match "^(.-)([^/]*)$"
  if not files.exists(path) and files.is_folder(folder .. ".") then
    errors.raise("there is no file %s%s", path, errors.suggest(name, files.list(folder .. ".")))
  end
  return read.read(path, options.pick(read.options, passed))
end

---@param data plateau.Frame
---@return string
local function size_of(data)
  return text.count(data.size, "row") .. " and " .. text.count(#data.order, "variable")
end

---@param own table
---@param passed table
---@return plateau.Reply
local function use(own, passed)
  session.guard_data(own.clear, "use")
  local data = frame_from(own.file, passed)
  return session.adopt_saved(data, ("Read %s."):format(size_of(data)))
end

---@param own table
---@param passed table
---@return plateau.Reply
local function save(own, passed)
  local data = session.data()
  local written = write.write(data, words.path(own.file, ".dta"), passed)
  written.notes[#written.notes + 1] = data.outcome and "The file does not keep stset; repeat it after use."
  return { value = written, sets = { saved = data } }
end

---@param data plateau.Frame
---@param key string|string[]
---@param side string
local function require_unique(data, key, side)
  local columns, seen = list.map(varlist.names(data, key), function(name)
    return data:column(name)
  end), {}
  for row = 1, data.size do
    local cells = list.map(columns, function(values)
      return values[row] == values[row] and values[row] or ""
    end)
    local value = table.concat(
      list.map(cells, function(cell)
        return ("%q"):format(cell)
      end),
      " "
    )
    if seen[value] and not list.positions(cells)[""] then
      errors.raise("merge: rows %d and %d of %s have the same key; write m for that side", seen[value], row, side)
    end
    seen[value] = row
  end
end

---@param own table
---@param passed table
---@return plateau.Reply
local function merge_file(own, passed)
  local data, other = session.data(), frame_from(own.using, passed)
  local here, there, key = tostring(own.on):match "^([1m]):([1m])%s+(.*)$"
  if here == "1" then
    require_unique(data, key, "the data in memory")
  end
  local merged = data:merge(other, options.merge(options.pick(merge.options, passed), { on = key }))
  if there == "1" then
    require_unique(other, own.other_on or key, "the other data")
  end
  return session.adopt(merged:derive { notes = list.concat(other.notes or {}, merged.notes) })
end

---@param found any a result
---@return plateau.Frame
local function table_of(found)
  local kind = result.kind(found)
  local tabled = kind == "fit" and (found.tuning and fitted.coefficients or inference.table)(found)
    or kind == "table1" and found:frame()
    or kind == "stepwise" and found.trace
    or kind == "frame" and found
    or kind and found.table
  return tabled or errors.raise "export results: the last result has no table; see 'help export results'"
end

---@type plateau.CommandGroup
return {
  title = "Files",
  {
    name = "use",
    summary = "Read a dataset: text, Excel, Stata, SAS, SPSS or GEO.",
    details = "In Lua, use(frame) makes any frame the current data.",
    argument = options.merge(FILE, { type = { "file", "table" } }),
    options = { session.clear },
    passes = read.options,
    examples = { "save cohort.csv", "use cohort.csv, clear" },
    run = use,
  },
  {
    name = "sysuse",
    summary = "Load simulated example data.",
    details = "Both cohorts come from one simulated study. Each gene's label says whether it truly has an effect.",
    argument = {
      name = "name",
      type = "string",
      choices = example.names,
      default = "cohort",
      help = "500 patients to fit, or 300 others to validate on.",
    },
    options = { session.clear },
    examples = { "sysuse validation, clear" },
    run = function(own)
      session.guard_data(own.clear, "sysuse")
      local data = example.load(own.name)
      return session.adopt_saved(data, ("Loaded %s of simulated data; no patient is real."):format(size_of(data)))
    end,
  },
  {
    name = "save",
    summary = "Write the data as Stata's .dta, or as .csv or .tsv.",
    argument = FILE,
    passes = write.options,
    examples = { "save cohort.dta, replace" },
    run = save,
  },
  {
    name = "import",
    summary = "The same as use.",
    details = "Stata's word for the format may come first; the file itself decides how it is read.",
    skips = { "delimited", "excel", "sas", "sasxport5", "sasxport8", "spss" },
    argument = FILE,
    options = { session.clear },
    passes = read.options,
    spellings = { spellings.without_effect("firstrow", "Has no effect: the row of names is found.") },
    examples = { "export delimited using cohort.csv", "import delimited using cohort.csv, clear" },
    run = use,
  },
  {
    name = "export",
    summary = "Write the data as delimited text; 'export results' writes the last result.",
    skips = { "delimited", "excel" },
    argument = options.merge(FILE, { help = "The file; a name without an ending means .csv." }),
    passes = write.options,
    examples = { "export delimited cohort.csv, replace" },
    run = function(own, passed)
      return save({ file = words.path(own.file, ".csv") }, passed)
    end,
  },
  {
    name = "export results",
    summary = "Write the last result's table to a file, with every row and digit.",
    details = "It suits a selection, a model (with 95% intervals), sts list, summarize, table1, compare, validate"
      .. " and calibrate.",
    argument = options.merge(FILE, { help = "The file; a name without an ending means .csv." }),
    passes = write.options,
    examples = { "curefit age i.stage", "export results estimates.csv, replace" },
    run = function(own, passed)
      local written = write.write(table_of(session.state.last), words.path(own.file, ".csv"), passed)
      return { says = tostring(written) }
    end,
  },
  {
    name = "merge",
    summary = "Add another file's variables to the rows with the same key.",
    details = "Unmatched rows are reported and, unlike in Stata, dropped unless keep() says otherwise.",
    argument = {
      name = "on",
      type = "varlist",
      required = true,
      help = "The key. With 1:1, m:1 or 1:m before it, each side marked 1 is checked for repeats.",
    },
    options = { USING },
    passes = list.concat(merge.options, read.options),
    spellings = { spellings.without_effect("nogenerate", "Has no effect: no _merge variable is made.") },
    examples = {
      "keep id gene*",
      "save genes.csv",
      "sysuse cohort",
      "drop gene*",
      "merge 1:1 id using genes.csv",
    },
    run = merge_file,
  },
  {
    name = "append",
    summary = "Add another file's rows below the data.",
    argument = options.merge(FILE, { type = USING.type }),
    passes = list.concat(append.options, read.options),
    examples = { "save first.csv", "sysuse validation", "append using first.csv, generate(added)" },
    run = function(own, passed)
      local other = frame_from(own.file, passed)
      local longer = session.data():append(other, options.pick(append.options, passed))
      return session.adopt(longer:derive { notes = list.concat(other.notes or {}, longer.notes) })
    end,
  },
  {
    name = "clear",
    summary = "Drop the data from memory.",
    argument = { name = "what", type = "string", choices = { "all" }, help = "Drop the estimates and results too." },
    examples = { "clear all" },
    run = function(own)
      local rest = own.what and { fit = false, picture = false, last = false, stored = {}, results = {} } or {}
      return { sets = options.merge(rest, { data = false, saved = false }) }
    end,
  },
}
