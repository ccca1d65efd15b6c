-- plateau.write: a frame as CSV, tab-separated text or a Stata file.

local column = require "plateau.data.column"
local core = require "plateau.core"
local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local result = require "plateau.base.result"
local spellings = require "plateau.io.spellings"
local statistical = require "plateau.io.statistical"
local text = require "plateau.base.text"

---@class plateau.Written
---@field path string
---@field rows integer
---@field variables integer
---@field notes string[]
local Written = result.class "written"

local write = {}

---@type plateau.Option[]
write.options = {
  {
    name = "format",
    type = "string",
    choices = { "csv", "tsv", "dta" },
    help = "The format; by default the one that the name ends in.",
  },
  files.replace,
}

local ENDINGS = { csv = "csv", tsv = "tsv", tab = "tsv", txt = "tsv", dta = "dta" }
local DELIMITERS = { csv = ",", tsv = "\t" }

---@param d plateau.Frame
---@param notes string[]
---@return plateau.ExportColumn[]
local function text_columns(d, notes)
  local coded = list.filter(d.order, function(name)
    return d.columns[name].value_labels
  end)
  if coded[1] then
    notes[#notes + 1] = ("Only the codes of %s were written; decode keeps their labels."):format(text.some(coded))
  end
  return list.map(d.order, function(name)
    local source = d.columns[name]
    if source.type == "date" then
      source = column.texts(list.map(source.values, function(days)
        return days == days and date.format(days) or ""
      end))
    end
    local levels = source.levels and list.map(source.levels, spellings.guard)
    return { name = spellings.guard(name), values = source.values, is_text = levels ~= nil, levels = levels }
  end)
end

local LONGEST_NAME, LONGEST_LABEL, LARGEST_CODE = 32, 80, 2147483620
-- stylua: ignore
local RESERVED = list.positions {
  "_all", "_b", "byte", "_coef", "_cons", "double", "float", "if", "in", "int", "long", "_n", "_N", "_pi", "_pred",
  "_rc", "_se", "_skip", "strL", "using", "with",
}

---Names that Stata accepts. Those that it already does are kept.
---@param given string[]
---@return string[]
local function stata_names(given)
  local function valid(name)
    local plain = name:gsub("[^A-Za-z0-9_]", "_"):gsub("^%d", "_%0"):sub(1, LONGEST_NAME)
    return (RESERVED[plain] or plain:find "^str%d+$" or plain == "") and plain .. "_" or plain
  end
  local taken, copies = list.positions(given), {}
  return list.map(given, function(name)
    local stem = valid(name)
    local new = stem
    while new ~= name and taken[new] do
      copies[stem] = (copies[stem] or 1) + 1
      new = stem:sub(1, LONGEST_NAME - #("_" .. copies[stem])) .. "_" .. copies[stem]
    end
    taken[new] = 1
    return new
  end)
end

---@param values plateau.Vector days since 1970
---@return plateau.Vector
---@return string format
local function stata_dates(values)
  local whole = #list.filter(core.array(values), function(days)
    return days % 1 > 0
  end) == 0
  local counts = list.map(values, function(days)
    local since = days - statistical.DAY_ZERO.stata
    return whole and since or (since * 86400000 + 0.5) // 1
  end)
  return core.vector(counts), whole and "%td" or "%tc"
end

---@param d plateau.Frame
---@param notes string[]
---@return plateau.ExportColumn[]
local function stata_columns(d, notes)
  local renamed, unlabelled = {}, {}
  local columns = list.map(stata_names(d.order), function(name, j)
    local source = d.columns[d.order[j]]
    renamed[#renamed + 1] = name ~= d.order[j] and d.order[j] .. " as " .. name or nil
    local label = source.label or name ~= d.order[j] and d.order[j] or nil
    local exported = { name = name, values = source.values, is_text = source.type == "text", levels = source.levels }
    exported.label = label and label:sub(1, (utf8.len(label) and utf8.offset(label, LONGEST_LABEL + 1) or 0) - 1)
    if source.type == "date" then
      exported.values, exported.format = stata_dates(source.values)
    elseif source.value_labels then
      local all = list.keys(source.value_labels)
      local codes = list.filter(all, function(code)
        return math.type(code) == "integer" and math.abs(code) <= LARGEST_CODE
      end)
      unlabelled[#unlabelled + 1] = #codes < #all and name or nil
      exported.codes = core.vector(codes)
      exported.value_labels = list.map(codes, function(code)
        return source.value_labels[code]
      end)
    end
    return exported
  end)
  notes[#notes + 1] = #renamed > 0 and ("Stata's rules for names wrote %s."):format(text.some(renamed)) or nil
  if #unlabelled > 0 then
    notes[#notes + 1] = ("Stata labels only whole numbers, so labels are lost in %s."):format(text.some(unlabelled))
  end
  return columns
end

---@param d plateau.Frame
---@param path string a name that ends in .gz is compressed
---@param given? table
---@return plateau.Written
function write.write(d, path, given)
  frame.check(d, "write")
  files.check_path(path, "write")
  local settings, notes = options.check(write.options, given, "write"), {}
  local format = settings.format or ENDINGS[path:lower():gsub("%.gz$", ""):match "%.(%a+)$"]
  if not format then
    errors.raise("write: end the name %s in .csv, .tsv or .dta, or give option 'format'", path)
  elseif #d.order == 0 then
    errors.raise "write: the data have no variables"
  end
  local columns = format == "dta" and stata_columns(d, notes) or text_columns(d, notes)
  core.write_table(files.target(path, settings), columns, d.size, DELIMITERS[format])
  return setmetatable({ path = path, rows = d.size, variables = #columns, notes = notes }, Written)
end

return write
