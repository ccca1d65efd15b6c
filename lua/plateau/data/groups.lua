-- A frame's rows in order, and in groups, by some of its variables.

local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local groups = {}

---The groups that an option `by` asks for, in no useful order. Missing is a value like any other.
---@param d plateau.Frame
---@param variables string|string[]|nil
---@return plateau.Groups?
function groups.by(d, variables)
  return variables and core.group_rows(d:vectors(varlist.required(d, variables, "by")), d.size) or nil
end

---Numbers that rise with a variable as in Stata, where missing numbers come last but empty text first.
---@param source plateau.Column
---@return plateau.Vector
function groups.stata_key(source)
  local key = column.sort_key(source)
  return source.levels and vector.of({ "otherwise", key, 0 }, #key) or key
end

---The groups in Stata's order.
---@param d plateau.Frame
---@param names string[]
---@return plateau.Groups
function groups.sorted(d, names)
  local keys = list.map(names, function(name)
    return groups.stata_key(d.columns[name])
  end)
  return core.group_rows(keys, d.size)
end

---Whether a row lacks any of these values.
---@param vectors plateau.Formula[] at least one
---@return plateau.Formula
function groups.incomplete(vectors)
  return vector.fold(
    "either",
    list.map(vectors, function(values)
      return { "missing", values }
    end)
  )
end

---The first row that repeats an earlier one's group, and that earlier one.
---@param found plateau.Groups
---@return integer? first
---@return integer? again
function groups.first_repeat(found)
  if found.count == #found.of then
    return nil
  end
  local first = vector.at(found.first, found.of)
  local again = vector.first({ "unequal", first, vector.ROW }, #first)
  return math.tointeger(first[again]), again
end

return groups
