-- Variables that identify rows, and rows that repeat.

local arrange = require "plateau.data.verbs.arrange"
local codes = require "plateau.base.codes"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local frame = require "plateau.data.frame"
local groups = require "plateau.data.groups"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local rows = require "plateau.data.verbs.rows"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local keys = {}

---@type plateau.Option[]
keys.isid_options = {
  { name = "missok", type = "boolean", default = false, help = "Allow missing values." },
  { name = "sort", type = "boolean", default = false, help = "Also sort by the variables." },
}

---The frame, if these variables tell all its rows apart.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `keys.isid_options`
---@return plateau.Frame
function keys.isid(d, variables, given)
  local settings, names = options.check(keys.isid_options, given, "isid"), varlist.required(d, variables, "isid")
  local gap = not settings.missok and vector.first(groups.incomplete(d:vectors(names)), d.size)
  if gap then
    codes.raise(codes.NOT_UNIQUE, "isid: the key %s is missing in row %d", text.some(names), gap)
  end
  local first, again = groups.first_repeat(core.group_rows(d:vectors(names), d.size))
  if first then
    codes.raise(codes.NOT_UNIQUE, "isid: rows %d and %d have the same %s", first, again, text.some(names))
  end
  return settings.sort and d:gsort(names) or d:derive {}
end

---@type plateau.Option[]
keys.duplicates_options = {
  expression.where,
  { name = "generate", type = "string", help = "For tag: the new variable, which counts each row's other copies." },
  {
    name = "force",
    type = "boolean",
    default = false,
    help = "For drop: agree to lose what the other variables hold.",
  },
}

---@type table<string, fun(scope: plateau.Scope, found: plateau.Groups, names: string[], settings: table): any>
local ACTIONS = {}

function ACTIONS.report(_, found)
  local sizes, counts = column.distinct(column.numbers(vector.sizes(found)))
  return frame.from_records(
    { "copies", "rows", "surplus" },
    list.map(sizes, function(size)
      return { copies = size, rows = size * counts[size], surplus = (size - 1) * counts[size] }
    end)
  )
end

function ACTIONS.list(scope, found, names)
  local repeated = vector.where({ "above", vector.at(vector.sizes(found), found.of), 1 }, scope.size)
  repeated = vector.at(repeated, core.order_rows({ vector.at(found.of, repeated) }, #repeated))
  local listing = scope.frame:list(names, { where = "0" })
  listing.rows = vector.integers(scope.rows and vector.at(scope.rows, repeated) or repeated)
  return listing
end

function ACTIONS.tag(scope, found, _, settings)
  arrange.check_new(scope.frame, { settings.generate }, "duplicates tag")
  local others = scope:spread { "subtract", vector.at(vector.sizes(found), found.of), 1 }
  return scope.frame:with({ settings.generate }, { column.numbers(others) })
end

function ACTIONS.drop(scope, found, names, settings)
  local d = scope.frame
  if #names < #d.order and not settings.force then
    errors.raise "duplicates drop: the rows may differ in other variables; add force to keep the first of each"
  end
  local is_first = scope:spread { "equal", vector.at(found.first, found.of), vector.ROW }
  return rows.only(d, (vector.where({ "otherwise", is_first, 1 }, d.size)))
end

---Finds the rows that agree in some variables.
---@param d plateau.Frame
---@param action "report"|"list"|"tag"|"drop" a frame of counts, a listing, a new variable, or only the first of each
---@param variables? string|string[] by default all
---@param given? table see `keys.duplicates_options`
---@return any
function keys.duplicates(d, action, variables, given)
  if not ACTIONS[action] then
    errors.raise "duplicates must be followed by one of report, list, tag, drop"
  end
  local settings, names = options.check(keys.duplicates_options, given, "duplicates"), varlist.names(d, variables)
  local scope = expression.scope(d, settings)
  local vectors = scope.rows and core.gather(d:vectors(names), d.size, scope.rows) or d:vectors(names)
  return ACTIONS[action](scope, core.group_rows(vectors, scope.size), names, settings)
end

-- A lookup's key, such as the hospital, also repeats, but its rows agree in their outcome only by chance.
local SHARE_OF_COPIES = 0.9

---Whether the rows that repeat one of the frame's keys are copies of one patient.
---@param d plateau.Frame
---@param names string[] the variables that copies agree in
---@return { key: string[], rows: integer, patients: integer, first: integer[] }?
function keys.copied(d, names)
  for _, key in ipairs(d.keys or {}) do
    local vectors = d:vectors(list.concat(key, names))
    local known = vector.where({ "untrue", groups.incomplete(vectors) }, d.size)
    vectors = core.gather(vectors, d.size, known)
    local by_key, by_all = core.group_rows(list.first(vectors, #key), #known), core.group_rows(vectors, #known)
    local sizes = vector.sizes(by_key)
    local alike = vector.at(vector.sizes(by_all), vector.at(by_all.of, by_key.first))
    local copies = vector.where({ "both", { "above", sizes, 1 }, { "equal", alike, sizes } }, #sizes)
    if #copies > SHARE_OF_COPIES * #vector.where({ "above", sizes, 1 }, #sizes) then
      local first = vector.integers(vector.at(known, (vector.where({ "equal", by_key.of, copies[1] }, #known))), 2)
      return { key = key, rows = #known, patients = by_key.count, first = first }
    end
  end
end

return keys
