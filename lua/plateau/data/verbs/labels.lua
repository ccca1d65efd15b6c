-- How variables are shown: their descriptions, the names of their codes, and their formats.

local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local format = require "plateau.data.format"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local labels = {}

---@param d plateau.Frame
---@param variables string|string[]
---@param owner string
---@param change fun(copy: plateau.Column, name: string)
---@return plateau.Frame
local function changing(d, variables, owner, change)
  local names = varlist.required(d, variables, owner)
  local copies = list.map(names, function(name)
    local copy = options.merge(d.columns[name])
    change(copy, name)
    return copy
  end)
  return d:with(names, copies)
end

---@param d plateau.Frame
---@param name string
---@param description string? nil or "" removes it
---@return plateau.Frame
function labels.label(d, name, description)
  return changing(d, { name }, "label", function(copy)
    copy.label = description and description ~= "" and tostring(description) or nil
  end)
end

---@param d plateau.Frame
---@param variables string|string[]
---@param names table<number, string>? for each code; nil removes them
---@param set? string what `label define` calls them
---@return plateau.Frame
function labels.values(d, variables, names, set)
  for code, name in pairs(type(names) == "table" and names or { names }) do
    if type(names) ~= "table" or type(code) ~= "number" or type(name) ~= "string" then
      errors.raise 'label values: give a text for each code, as in { [0] = "No", [1] = "Yes" }'
    end
  end
  return changing(d, variables, "label values", function(copy, name)
    if copy.type ~= "number" then
      errors.raise("label values: '%s' is of type %s, and only numbers have labels", name, copy.type)
    end
    copy.value_labels, copy.label_set = names and next(names) and options.merge(names) or nil, set
  end)
end

---The named sets of labels: those that have been defined, and those that came with the variables.
---@param d plateau.Frame
---@return table<string, table<number, string>>
function labels.sets(d)
  local sets = {}
  for _, name in ipairs(d.order) do
    local source = d.columns[name]
    if source.label_set then
      sets[source.label_set] = source.value_labels or sets[source.label_set]
    end
  end
  return options.merge(sets, d.label_definitions or {})
end

---Defines a named set, in every variable that has it too.
---@param d plateau.Frame
---@param set string
---@param names table<number, string>? nil removes it
---@return plateau.Frame
function labels.define(d, set, names)
  local users = list.filter(d.order, function(name)
    return d.columns[name].label_set == set
  end)
  local definitions = options.merge(d.label_definitions or {})
  definitions[set] = names
  return (users[1] and labels.values(d, users, names, set) or d):derive { label_definitions = definitions }
end

---Sets the format of listings and of Stata's files. %td makes a date of a number, which then counts days from 1960.
---@param d plateau.Frame
---@param variables string|string[]
---@param written string
---@return plateau.Frame
function labels.format(d, variables, written)
  local kind = format.read(tostring(written)).kind
  return changing(d, variables, "format", function(copy, name)
    local is_clock = date.is_clock { type = "date", format = written }
    if (kind == "s") ~= (copy.type == "text") then
      errors.raise("format: %s does not suit '%s', which is of type %s", written, name, copy.type)
    elseif copy.type == "date" and (kind ~= "td" and not is_clock or is_clock ~= date.is_clock(copy)) then
      errors.raise("format: '%s' is a date, which %s would show as another number or time", name, written)
    elseif copy.type == "number" and (kind == "td" or is_clock) then
      local days = { "divide", copy.values, is_clock and 86400000 or 1 }
      copy.type, copy.values = "date", vector.of({ "subtract", days, format.DAYS_FROM_1960 }, d.size)
    end
    copy.format = written
  end)
end

---A cell as a listing shows it, if the variable has a format with fixed decimals.
---@param source plateau.Column
---@param value number
---@return string?
function labels.formatted(source, value)
  local is_fixed = source.type == "number" and (source.format or ""):find "^%%%-?0?%d%d?%.%d[fe]c?$"
  return is_fixed and format.apply(source.format, value):match "%S+" or nil
end

return labels
