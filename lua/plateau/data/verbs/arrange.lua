-- Choosing, ordering and naming a frame's variables.

local codes = require "plateau.base.codes"
local core = require "plateau.core"
local declared = require "plateau.data.declared"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

local arrange = {}

---@param d plateau.Frame
---@param names string[]
---@return plateau.Frame
local function only(d, names)
  local columns = core.sized_table(0, #names)
  for _, name in ipairs(names) do
    columns[name] = d.columns[name]
  end
  local notes = { ("%s dropped, %d left."):format(text.count(#d.order - #names, "variable"), #names) }
  return declared.follow(d:derive { order = names, columns = columns, notes = notes })
end

---Only these variables, in the order of the list.
---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function arrange.keep(d, variables)
  local kept, next_place = only(d, varlist.required(d, variables, "keep")), 1
  for _, name in ipairs(d.order) do
    next_place = next_place + (name == kept.order[next_place] and 1 or 0)
  end
  if next_place <= #kept.order then
    table.insert(kept.notes, "They now stand in the order of the list; Stata would not move them.")
  end
  return kept
end

---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function arrange.drop(d, variables)
  return only(d, list.without(d.order, varlist.required(d, variables, "drop")))
end

---@type plateau.Option[]
arrange.reorder_options = {
  { name = "first", type = "boolean", help = "Put them first, as happens by default." },
  { name = "last", type = "boolean", help = "Put them last." },
  { name = "before", type = "variable", help = "Put them before this variable." },
  { name = "after", type = "variable", help = "Put them after this variable." },
  { name = "alphabetic", type = "boolean", help = "Sort them by name." },
}

---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `arrange.reorder_options`
---@return plateau.Frame
function arrange.reorder(d, variables, given)
  local settings = options.check(arrange.reorder_options, given, "order")
  local moved = varlist.required(d, variables, "order")
  local others, neighbour = list.without(d.order, moved), settings.before or settings.after
  local place = settings.last and #others + 1 or 1
  if neighbour then
    d:find(neighbour)
    place = list.positions(others)[neighbour] or errors.raise("order: '%s' cannot be put beside itself", neighbour)
    place = place + (settings.before and 0 or 1)
  end
  if settings.alphabetic then
    table.sort(moved)
  end
  local later = table.move(others, place, #others, 1, {})
  return d:derive { order = list.concat(list.first(others, place - 1), moved, later) }
end

---Raises unless a variable can have this name.
---@param name any
---@param owner string
local function check_name(name, owner)
  if type(name) ~= "string" or not name:find "%S" then
    errors.raise("%s: a variable needs a name", owner)
  end
end

---Raises unless new variables can have these names.
---@param d plateau.Frame
---@param names any[]
---@param owner string
function arrange.check_new(d, names, owner)
  local seen = {}
  for k = 1, math.max(#names, 1) do
    local name = names[k]
    check_name(name, owner)
    if d.columns[name] or seen[name] then
      codes.raise(codes.EXISTS, "%s: '%s' exists already; use replace, or another name", owner, name)
    end
    seen[name] = true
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
    check_name(to, "rename")
  end
  local order, columns = core.sized_table(#d.order, 0), core.sized_table(0, #d.order)
  for j, from in ipairs(d.order) do
    local to = renamed[from] or from
    if columns[to] then
      codes.raise(codes.EXISTS, "rename: two variables would be named '%s'", to)
    end
    order[j], columns[to] = to, d.columns[from]
  end
  return declared.follow(d:derive { order = order, columns = columns }, renamed)
end

return arrange
