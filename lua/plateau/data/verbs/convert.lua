-- Changing a variable's type: text to numbers or codes, and back.

local arrange = require "plateau.data.verbs.arrange"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local format = require "plateau.data.format"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local convert = {}

local MISSING = 0 / 0

---@param value number|string
---@return string
local function spelled(value)
  return type(value) == "number" and column.digits(value) or value --[[@as string]]
end

---@param d plateau.Frame
---@param variables string|string[]
---@param owner string
---@param are_text boolean
---@return string[]
local function of_kind(d, variables, owner, are_text)
  return list.filter(varlist.required(d, variables, owner), function(name)
    return (d.columns[name].type == "text") == are_text
  end)
end

---@type plateau.Option[]
convert.destring_options = {
  { name = "ignore", type = "string", help = "Characters to remove first, such as % or <." },
  { name = "missing", type = "values", help = "Texts that mean a missing value." },
  { name = "dpcomma", type = "boolean", default = false, help = "The decimal mark is a comma." },
  { name = "force", type = "boolean", default = false, help = "Make any other text missing, instead of refusing it." },
}

---@param source plateau.Column
---@param settings table
---@return plateau.Vector values
---@return plateau.Vector strays the rows that are neither numbers nor declared missing
local function numbers_in(source, settings)
  local means_missing, is_stray = list.positions(list.map(settings.missing or {}, spelled)), {}
  local ignored = (settings.ignore or "") ~= "" and "[" .. settings.ignore:gsub("%W", "%%%0") .. "]"
  local numbers = list.map(source.levels, function(level, k)
    local bare = ignored and level:gsub(ignored, "") or level
    local is_missing = means_missing[level] or bare:find "^%s*%.?%s*$" or bare:find "^%.%l$"
    local number = not is_missing
      and column.parse_number(settings.dpcomma and bare:gsub("[.,]", { ["."] = "!", [","] = "." }) or bare)
    is_stray[k] = (number or is_missing) and 0 or 1
    return number or MISSING
  end)
  return vector.at(core.vector(numbers), source.values),
    (core.true_rows(vector.at(core.vector(is_stray), source.values)))
end

---Text variables as numbers. Others stay as they are.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `convert.destring_options`
---@return plateau.Frame
function convert.destring(d, variables, given)
  local settings = options.check(convert.destring_options, given, "destring")
  local names, notes, quotes = of_kind(d, variables, "destring", true), {}, {}
  local made = list.map(names, function(name)
    local source = d.columns[name]
    local values, strays = numbers_in(source, settings)
    if #strays > 0 and not settings.force then
      local message = "destring: %s is '%s', not a number; list it in missing, or use ignore or force"
      errors.raise(message, d:cell(name, strays[1]), text.plain(column.get(source, strays[1])))
    elseif #strays > 0 then
      notes[#notes + 1] = ("%s: %s made missing."):format(name, text.count(#strays, "cell"))
      local texts = list.at(source.levels, column.distinct(source, strays))
      quotes[#quotes + 1] = ("%s held %s."):format(name, text.some(texts))
    end
    return { type = "number", values = values, label = source.label }
  end)
  notes[#notes + 1] = text.count(#names, "text variable") .. " turned into numbers."
  return d:with(names, made):derive { notes = notes, quotes = quotes }
end

---@type plateau.Option[]
convert.tostring_options = {
  { name = "format", type = "string", help = "Stata's format for the text, such as %05.0f; by default every digit." },
  { name = "force", type = "boolean", default = false, help = "Go ahead even if the format loses digits." },
}

---Numbers as their digits, whatever their labels. Missing becomes ".", as in Stata.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `convert.tostring_options`
---@return plateau.Frame
function convert.tostring(d, variables, given)
  local settings = options.check(convert.tostring_options, given, "tostring")
  local names = of_kind(d, variables, "tostring", false)
  local made = list.map(names, function(name)
    local source = d.columns[name]
    local shift = source.type == "date" and format.DAYS_FROM_1960 or 0
    local result = column.as_text(source, function(value)
      local shown = settings.format and format.apply(settings.format, value + shift):match "%S.*"
        or column.digits(value + shift)
      if tonumber(shown) ~= value + shift and not settings.force then
        errors.raise("tostring: '%s' could not be turned back from that format; add force", name)
      end
      return shown
    end)
    local dot
    dot, result.levels = core.intern_texts({ "." }, result.levels)
    return column.with_values(result, vector.of({ "otherwise", result.values, dot[1] }, d.size))
  end)
  return d:with(names, made, { text.count(#names, "variable") .. " turned into text." })
end

---@type plateau.Option[]
convert.encode_options = {
  { name = "levels", type = "values", help = "The texts in the order of their codes; sorted by default." },
}

---Text variables as the labelled codes 1, 2, 3..., which fixes the order of their levels in tables and models.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `convert.encode_options`
---@param labels? table<number, string> codes that are settled already; other texts get the next ones
---@return plateau.Frame
function convert.encode(d, variables, given, labels)
  local chosen = options.check(convert.encode_options, given, "encode").levels
  local names, quotes, differs = varlist.required(d, variables, "encode"), {}, nil
  local made = list.map(names, function(name)
    local source, shown = d.columns[name], column.as_text(d.columns[name])
    local known, code_of, last = options.merge(labels or {}), {}, 0
    for code, label in pairs(known) do
      code_of[label], last = math.min(code, code_of[label] or code), math.max(last, code)
    end
    for _, value in ipairs(chosen or (column.distinct(source))) do
      local label = chosen and spelled(value) or column.show(source, value)
      if not code_of[label] then
        last = last + 1
        known[last], code_of[label] = label, last
      end
    end
    local codes = list.map(shown.levels, function(level)
      return code_of[level] or MISSING
    end)
    local values = vector.at(core.vector(codes), shown.values)
    local stray = vector.first({ "above", { "missing", values }, { "missing", shown.values } }, d.size)
    if stray then
      local message = "encode: %s is '%s', which is not among the levels"
      errors.raise(message, d:cell(name, stray), text.plain(column.get(shown, stray)))
    end
    local legend = list.map(list.keys(known), function(code)
      return ("%s = %s"):format(column.digits(code), known[code])
    end)
    quotes[#quotes + 1] = ("%s: %s."):format(name, text.some(legend, 10))
    if source.type == "number" then
      differs = ('Stata refuses to encode numbers. In %s, 1 is now the first code, and "1" the value shown.'):format(
        name
      )
    end
    return { type = "number", values = values, label = source.label, value_labels = known, encoded = not labels or nil }
  end)
  return d:with(names, made):derive { quotes = quotes, differs = differs }
end

---Variables as the text that a listing shows: labels, dates or digits.
---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function convert.decode(d, variables)
  local names = varlist.required(d, variables, "decode")
  local made = list.map(names, function(name)
    local labels = d.columns[name].value_labels
    return column.as_text(d.columns[name], labels and function(code)
      return labels[code]
    end)
  end)
  return d:with(names, made)
end

---@type plateau.Option[]
convert.split_options = {
  { name = "parse", type = "values", help = "The texts that part it; by default spaces." },
  { name = "generate", type = "string", help = "What the new names begin with; by default the variable's name." },
  { name = "limit", type = "integer", min = 1, max = 10000, default = 10000, help = "Make at most so many variables." },
  {
    name = "destring",
    type = "boolean",
    default = false,
    help = "Turn the parts that hold only numbers into numbers.",
  },
}

---@param value string
---@param separators string[]?
---@return string[]
local function parts_of(value, separators)
  if not separators then
    return list.words(value)
  end
  local parts, rest = {}, value:match "%S.*" or ""
  rest = rest:match "^.*%S" or ""
  while rest ~= "" do
    local first, last = #rest + 1, #rest
    for _, separator in ipairs(separators) do
      local from, to = rest:find(separator, 1, true)
      if from and from < first and separator ~= "" then
        first, last = from, to --[[@as integer]]
      end
    end
    parts[#parts + 1], rest = rest:sub(1, first - 1), rest:sub(last + 1)
  end
  return parts
end

---A text variable's parts, as new variables that end in 1, 2, 3...
---@param d plateau.Frame
---@param name string
---@param given? table see `convert.split_options`
---@return plateau.Frame
function convert.split(d, name, given)
  local settings, source, most = options.check(convert.split_options, given, "split"), d:find(name), 1
  if source.type ~= "text" then
    errors.raise("split: '%s' is not text", name)
  end
  local separators = settings.parse and list.map(settings.parse, spelled)
  local parts = list.map(source.levels, function(level)
    return parts_of(level, separators)
  end)
  for _, code in ipairs((column.distinct(source))) do
    most = math.max(most, #parts[code])
  end
  local names = {}
  local made = list.map(list.range(math.min(most, settings.limit)), function(k)
    names[k] = (settings.generate or name) .. k
    local texts = list.map(parts, function(own)
      return own[k] or ""
    end)
    local part = column.texts_at(texts, source.values)
    local values, strays = numbers_in(part, {})
    return settings.destring and #strays == 0 and column.numbers(values) or part
  end)
  arrange.check_new(d, names, "split")
  return d:with(names, made, { ("Made %s."):format(text.some(names, 10)) })
end

return convert
