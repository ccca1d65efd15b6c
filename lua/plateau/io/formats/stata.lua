-- A frame in the terms of a Stata file: its names, labels, formats and counts of time.

local core = require "plateau.core"
local list = require "plateau.base.list"
local statistical = require "plateau.io.formats.statistical"
local text = require "plateau.base.text"

local stata = {}

local LONGEST_NAME, LONGEST_LABEL, LARGEST_CODE = 32, 80, 2147483620
-- stylua: ignore
local RESERVED = list.positions {
  "_all", "_b", "byte", "_coef", "_cons", "double", "float", "if", "in", "int", "long", "_n", "_N", "_pi", "_pred",
  "_rc", "_se", "_skip", "strL", "using", "with",
}

local DAY = 86400000

---@param value string
---@param most integer characters
---@return string
local function cut(value, most)
  return value:sub(1, (utf8.len(value) and utf8.offset(value, most + 1) or 0) - 1)
end

---Stata takes the letters of every script, but no signs: none of Latin-1's, and none of the blocks of punctuation,
---arrows, mathematics and pictures.
---@param character string
---@return boolean
local function is_letter(character)
  local code = utf8.codepoint(character)
  local is_sign = code < 0xC0 and code ~= 0xB5 or code == 0xD7 or code == 0xF7 or code >= 0x2000 and code <= 0x2BFF
  return not (
    is_sign
    or code >= 0x3000 and code <= 0x3004
    or code >= 0x3008 and code <= 0x3020
    or code >= 0xFE00 and code <= 0xFF20
    or code >= 0x1F000 and code < 0x20000
  )
end

---@param name string
---@return string
local function valid_name(name)
  local letters = utf8.len(name)
      and name:gsub("[\xC2-\xF4][\x80-\xBF]*", function(character)
        return not is_letter(character) and "_"
      end)
    or name:gsub("[\x80-\xFF]", "_")
  local plain = letters:gsub("[^A-Za-z0-9_\x80-\xFF]", "_"):gsub("^%d", "_%0")
  plain = cut(plain:gsub("^str(%d)", "str_%1"), LONGEST_NAME) -- ReadStat takes any such name for a type
  return (RESERVED[plain] or plain == "") and plain .. "_" or plain
end

---Names that Stata accepts. Those that it already does are kept.
---@param given string[]
---@return string[]
local function stata_names(given)
  local taken, copies = list.positions(given), {}
  return list.map(given, function(name)
    local stem = valid_name(name)
    local new = stem
    while new ~= name and taken[new] do
      copies[stem] = (copies[stem] or 1) + 1
      new = cut(stem, LONGEST_NAME - #("_" .. copies[stem])) .. "_" .. copies[stem]
    end
    taken[new] = 1
    return new
  end)
end

---A column's numbers as Stata counts them, and the format that says so.
---@param source plateau.Column
---@return plateau.Vector
---@return string? format
local function counted(source)
  local format = source.type ~= "text" and source.format or ""
  if source.type ~= "date" then
    local values = statistical.is_time_of_day(format) and core.recount(source.values, { times = 1000, round = true })
    return values or source.values, format:find "^%%%-?[%dt]" and not format:find "^%%%-?%d+s$" and format or nil
  end
  local days, whole = core.recount(source.values, { plus = -statistical.DAY_ZERO.stata })
  if not statistical.stata_counts(format) then
    format = whole and "%td" or "%tc"
  end
  return statistical.stata_counts(format) == DAY and core.recount(days, { times = DAY, round = true }) or days, format
end

---@param source plateau.Column
---@param exported plateau.ExportColumn gets the labels
---@return boolean complete whether Stata can hold them all
local function add_value_labels(source, exported)
  local all = list.keys(source.value_labels or {})
  local codes = list.filter(all, function(code)
    return math.type(code) == "integer" and math.abs(code) <= LARGEST_CODE
  end)
  local complete = #codes == #all
  exported.value_labels = list.at(source.value_labels, codes)
  for _, letter in ipairs(list.keys(source.missing_labels or {})) do
    codes[#codes + 1] = core.lettered_missing(letter)
    exported.value_labels[#codes] = source.missing_labels[letter]
  end
  exported.codes, exported.label_set = core.vector(codes), source.label_set
  return complete
end

---Names each column's value labels as they were named, unless other labels have that name by now.
---@param columns plateau.ExportColumn[] changed in place
local function name_label_sets(columns)
  local contents = {}
  for _, exported in ipairs(columns) do
    if exported.codes then
      local content = table.concat(list.concat(core.array(exported.codes), exported.value_labels), "\0")
      local name, copy = valid_name(exported.label_set or exported.name), 1
      while (contents[name] or content) ~= content do
        name, copy = cut(exported.name, LONGEST_NAME - 6) .. (copy > 1 and "_" .. copy or ""), copy + 1
      end
      contents[name], exported.label_set = content, name
    end
  end
end

---@param d plateau.Frame
---@param notes string[]
---@return plateau.ExportColumn[]
function stata.columns(d, notes)
  local renamed, unlabelled = {}, {}
  local columns = list.map(stata_names(d.order), function(name, j)
    local source = d.columns[d.order[j]]
    renamed[#renamed + 1] = name ~= d.order[j] and d.order[j] .. " as " .. name or nil
    local label = source.label or name ~= d.order[j] and d.order[j] or nil
    local exported =
      { name = name, type = source.type, levels = source.levels, label = label and cut(label, LONGEST_LABEL) }
    exported.values, exported.format = counted(source)
    if source.type ~= "text" and (source.value_labels or source.missing_labels) then
      unlabelled[#unlabelled + 1] = not add_value_labels(source, exported) and name or nil
    end
    return exported
  end)
  name_label_sets(columns)
  notes[#notes + 1] = #renamed > 0 and ("Stata's rules for names wrote %s."):format(text.some(renamed)) or nil
  if #unlabelled > 0 then
    notes[#notes + 1] = ("Stata labels only whole numbers, so labels are lost in %s."):format(text.some(unlabelled))
  end
  return columns
end

return stata
