-- Making variables and changing their values or their type.

local arrange = require "plateau.data.arrange"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

local compute = {}

local MISSING = 0 / 0

---@type plateau.Option[]
compute.generate_options = {
  expression.where,
  { name = "label", type = "string", help = "A description of the variable, for tables." },
}

---@type plateau.Option[]
compute.replace_options = { expression.where }

---A new variable from an expression, or from an array with one value for each row.
---@param d plateau.Frame
---@param name string
---@param source string|number|table|plateau.Vector
---@param given? table see `compute.generate_options`
---@return plateau.Frame
function compute.generate(d, name, source, given)
  local settings = options.check(compute.generate_options, given, "generate")
  arrange.check_name(name, "generate")
  if d.columns[name] then
    errors.raise("generate: '%s' exists already; use replace, or another name", name)
  end
  local rows, from = expression.rows(d, settings.where), d
  if type(source) ~= "string" and type(source) ~= "number" then
    from = d:with({ name }, { column.from(source, name) })
    if #from.columns[name].values ~= d.size then
      errors.raise("generate: '%s' has %d values for %d rows", name, #from.columns[name].values, d.size)
    end
    source = "`" .. name:gsub("`", "``") .. "`"
  end
  local found, place = expression.evaluate(from, source --[[@as string]], rows), list.positions(rows)
  found.cells = list.map(list.range(d.size), function(row)
    return found.cells[place[row]] or found.type == "text" and "" or MISSING
  end)
  local made = options.merge(expression.to_column(found), { label = settings.label })
  local missing = d.size - #core.complete_rows({ made.values }, d.size)
  return d:with({ name }, { made }, missing > 0 and { text.count(missing, "missing value") .. " generated." } or nil)
end

---@param d plateau.Frame
---@param name string
---@param source string|number an expression
---@param given? table see `compute.replace_options`
---@return plateau.Frame
function compute.replace(d, name, source, given)
  local rows = expression.rows(d, options.check(compute.replace_options, given, "replace").where)
  local old = d:find(name)
  local found = expression.evaluate(d, source, rows, old)
  if found.type ~= old.type and #rows < d.size then
    errors.raise("replace: '%s' is of type %s, and the expression of type %s", name, old.type, found.type)
  end
  local cells, changed, lost = d:column(name), 0, 0
  for i, row in ipairs(rows) do
    local before, after = cells[row], found.cells[i]
    local was_missing, is_missing = before ~= before or before == "", after ~= after or after == ""
    if before ~= after and not (was_missing and is_missing) then
      changed, lost = changed + 1, lost + (is_missing and 1 or 0)
    end
    cells[row] = after
  end
  -- When every value is computed anew, as in `2 - sex`, the old labels would name the wrong codes.
  local labels = found.value_labels
  if #rows < d.size or found.constant and found.type == old.type then
    labels = old.value_labels
  end
  local made = expression.to_column { type = found.type, cells = cells, value_labels = labels }
  made.label = old.label
  local note = ("%s changed%s."):format(
    text.count(changed, "value"),
    lost > 0 and (", %d to missing"):format(lost) or ""
  )
  return d:with({ name }, { made }, { note })
end

---@type plateau.Option[]
compute.destring_options = {
  { name = "ignore", type = "string", help = "Characters to remove first, such as % or <." },
  { name = "missing", type = "values", help = "Texts that mean a missing value." },
  { name = "force", type = "boolean", default = false, help = "Make any other text missing, instead of refusing it." },
}

---Text variables as numbers. Others stay as they are.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `compute.destring_options`
---@return plateau.Frame
function compute.destring(d, variables, given)
  local settings = options.check(compute.destring_options, given, "destring")
  local means_missing = list.positions(list.map(settings.missing or {}, function(value)
    return type(value) == "number" and column.digits(value) or value
  end))
  local names, notes =
    list.filter(varlist.required(d, variables, "destring"), function(name)
      return d.columns[name].type == "text"
    end), {}
  local made = list.map(names, function(name)
    local source = d.columns[name]
    local levels = list.map(source.levels, function(level)
      return means_missing[level] and "missing"
        or level:gsub(".", function(character)
          return (settings.ignore or ""):find(character, 1, true) and ""
        end)
    end)
    local values, failed = column.read_numbers(options.merge(source, { levels = levels }))
    local strays = list.filter(failed, function(row)
      return not means_missing[column.get(source, row)]
    end)
    local texts = list.unique(list.map(strays, function(row)
      return column.get(source, row)
    end))
    if strays[1] and not settings.force then
      local message = "destring: %s is '%s', not a number; list it in missing, or use ignore or force"
      errors.raise(message, d:cell(name, strays[1]), text.plain(texts[1]))
    elseif strays[1] then
      notes[#notes + 1] = ("%s: %s made missing (%s)."):format(name, text.count(#strays, "cell"), text.some(texts))
    end
    return { type = "number", values = values, label = source.label }
  end)
  notes[#notes + 1] = text.count(#names, "text variable") .. " turned into numbers."
  return d:with(names, made, notes)
end

---@type plateau.Option[]
compute.encode_options = {
  { name = "levels", type = "values", help = "The texts in the order of their codes; sorted by default." },
}

---Text variables as the labelled codes 1, 2, 3..., which fixes the order of their levels in tables and models.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `compute.encode_options`
---@return plateau.Frame
function compute.encode(d, variables, given)
  local chosen = options.check(compute.encode_options, given, "encode").levels
  local names, notes = varlist.required(d, variables, "encode"), {}
  local made = list.map(names, function(name)
    local source = d.columns[name]
    local labels = list.unique(list.map(chosen or column.distinct(source), function(value)
      return not chosen and column.show(source, value) or type(value) == "number" and column.digits(value) or value
    end))
    local code = list.positions(labels)
    local values = list.map(source.values, function(value, row)
      local shown = column.show(source, value)
      if shown ~= "" and not code[shown] then
        errors.raise("encode: %s is '%s', which is not among the levels", d:cell(name, row), text.plain(shown))
      end
      return shown ~= "" and code[shown] or MISSING
    end)
    local legend = list.map(labels, function(label, number)
      return number .. " = " .. label
    end)
    notes[#notes + 1] = ("%s: %s."):format(name, text.some(legend, 10))
    return { type = "number", values = core.vector(values), label = source.label, value_labels = labels }
  end)
  return d:with(names, made, notes)
end

---Variables as the text that a listing shows: labels, dates or digits.
---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function compute.decode(d, variables)
  local names = varlist.required(d, variables, "decode")
  return d:with(
    names,
    list.map(names, function(name)
      return column.as_text(d.columns[name])
    end)
  )
end

return compute
