-- Choosing, ordering and naming a frame's rows and variables.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

local arrange = {}

---@param d plateau.Frame
---@param names string[]
---@return plateau.Frame
local function only(d, names)
  local columns = {}
  for _, name in ipairs(names) do
    columns[name] = d.columns[name]
  end
  local notes = { ("%s dropped, %d left."):format(text.count(#d.order - #names, "variable"), #names) }
  local result = d:derive { order = names, columns = columns, notes = notes }
  if d.outcome and not (columns[d.outcome.time] and columns[d.outcome.event]) then
    result.outcome, notes[2] = nil, "The outcome went with them; declare another with stset."
  end
  return result
end

---Only these variables, in the order of the list.
---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function arrange.keep(d, variables)
  return only(d, varlist.required(d, variables, "keep"))
end

---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function arrange.drop(d, variables)
  return only(d, list.without(d.order, varlist.required(d, variables, "drop")))
end

---@param d plateau.Frame
---@param rows integer[]
---@param unknown integer
---@param fate string
---@return plateau.Frame
local function with_rows(d, rows, unknown, fate)
  local result = d:take(rows)
  result.notes = {
    ("%s dropped, %d left."):format(text.count(d.size - #rows, "row"), #rows),
    unknown > 0
        and ("%s %s because a missing value leaves the condition unknown."):format(text.count(unknown, "row"), fate)
      or nil,
  }
  return result
end

---@param d plateau.Frame
---@param condition string
---@return plateau.Frame
function arrange.keep_if(d, condition)
  local rows, unknown = expression.rows(d, condition or "")
  return with_rows(d, rows, unknown, "dropped")
end

---@param d plateau.Frame
---@param condition string
---@return plateau.Frame
function arrange.drop_if(d, condition)
  local rows, unknown = expression.rows(d, condition or "")
  return with_rows(d, list.without(list.range(d.size), rows), unknown, "kept")
end

---@type plateau.Option[]
arrange.sort_options = {
  {
    name = "descending",
    type = { "boolean", "varlist" },
    help = "Largest first: for all the variables, or for these.",
  },
}

---Ties keep their order, and missing values come last in either direction.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `arrange.sort_options`
---@return plateau.Frame
function arrange.sort(d, variables, given)
  local descending = options.check(arrange.sort_options, given, "sort").descending
  local names = varlist.required(d, variables, "sort")
  local reversed = descending == true and names or varlist.names(d, descending or {})
  for _, name in ipairs(list.without(reversed, names)) do
    errors.raise("sort: '%s' is in descending but not among the variables to sort by", name)
  end
  local is_reversed = list.positions(reversed)
  local keys = list.map(names, function(name)
    local rank, sign = list.positions((column.distinct(d.columns[name]))), is_reversed[name] and -1 or 1
    return core.vector(list.map(d.columns[name].values, function(value)
      return rank[value] and sign * rank[value] or math.huge
    end))
  end)
  return d:take(core.sort_rows(keys, d.size, list.range(d.size)))
end

---Raises unless a new variable can have this name.
---@param name any
---@param owner string
function arrange.check_name(name, owner)
  if type(name) ~= "string" or not name:find "%S" then
    errors.raise("%s: a variable needs a name", owner)
  end
end

---`d:rename("old", "new")`, or `d:rename { old = "new", ... }` for several at once.
---@param d plateau.Frame
---@param old string|table<string, string>
---@param new? string
---@return plateau.Frame
function arrange.rename(d, old, new)
  local renamed = type(old) == "table" and old or { [tostring(old)] = new or "" }
  for from, to in pairs(renamed) do
    d:find(from)
    arrange.check_name(to, "rename")
  end
  local columns = {}
  local order = list.map(d.order, function(from)
    local to = renamed[from] or from
    if columns[to] then
      errors.raise("rename: two variables would be named '%s'", to)
    end
    columns[to] = d.columns[from]
    return to
  end)
  local outcome = d.outcome
    and options.merge(d.outcome, { time = renamed[d.outcome.time], event = renamed[d.outcome.event] })
  return d:derive { order = order, columns = columns, outcome = outcome }
end

return arrange
