-- Choosing, ordering, repeating and checking a frame's rows.

local arrange = require "plateau.data.verbs.arrange"
local codes = require "plateau.base.codes"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local groups = require "plateau.data.groups"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local rows = {}

---@type plateau.Option[]
rows.choice_options = { expression.by }

---@param d plateau.Frame
---@param kept plateau.Vector
---@return plateau.Frame
function rows.only(d, kept)
  local result = d:take(kept)
  result.notes = { ("%s dropped, %d left."):format(text.count(d.size - #kept, "row"), #kept) }
  return result
end

---@param verb "keep"|"drop"
---@return fun(d: plateau.Frame, condition: string, given: table?): plateau.Frame
local function choosing(verb)
  return function(d, condition, given)
    local by = options.check(rows.choice_options, given, verb).by
    local scope = expression.scope(d, { where = condition or "", by = by })
    local result = rows.only(d, verb == "keep" and scope.rows or vector.where({ "missing", scope:spread(1) }, d.size))
    result.notes[2], result.differs = scope:unknown_note(verb == "keep" and "dropped" or "kept"), scope.differs
    return result
  end
end

rows.keep_if, rows.drop_if = choosing "keep", choosing "drop"

---@type plateau.Option[]
rows.sort_options = {
  {
    name = "descending",
    type = { "boolean", "varlist" },
    help = "Largest first: for all the variables, or for these.",
  },
}

---@param d plateau.Frame
---@param names string[]
---@param key_of fun(source: plateau.Column): plateau.Vector
---@param is_reversed table<string, any>
---@return plateau.Frame
local function sorted(d, names, key_of, is_reversed)
  local keys = list.map(names, function(name)
    local key = key_of(d.columns[name])
    return is_reversed[name] and vector.of({ "negate", key }, d.size) or key
  end)
  return d:take(core.order_rows(keys, d.size))
end

---Ties keep their order, and missing values come last in either direction.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `rows.sort_options`
---@return plateau.Frame
function rows.sort(d, variables, given)
  local descending = options.check(rows.sort_options, given, "sort").descending
  local names = varlist.required(d, variables, "sort")
  local reversed = descending == true and names or varlist.names(d, descending or {})
  for _, name in ipairs(list.without(reversed, names)) do
    errors.raise("sort: '%s' is in descending but not among the variables to sort by", name)
  end
  local result = sorted(d, names, column.sort_key, list.positions(reversed))
  for _, name in ipairs(list.without(names, reversed)) do
    if d.columns[name].levels and vector.present(d.columns[name].values) < d.size then
      result.differs = ("Empty text in '%s' comes last; Stata puts it first, as gsort and bysort do here."):format(name)
    end
  end
  return result
end

---Sorts exactly as Stata does, with empty text before any other. A minus sign reverses a variable: "arm -age".
---@param d plateau.Frame
---@param variables string|string[]
---@return plateau.Frame
function rows.gsort(d, variables)
  local names, is_reversed = {}, {}
  local is_array = type(variables) == "table"
  local spelled = is_array and variables or list.words((tostring(variables or ""):gsub("%f[^%s\0]([-+])%s+", "%1")))
  for _, word in
    ipairs(spelled --[[@as string[] ]])
  do
    local sign, rest = word:match(d.columns[word] and "^()(.*)$" or "^([-+]?)(.*)$")
    for _, name in ipairs(varlist.required(d, is_array and { rest } or rest, "gsort")) do
      names[#names + 1], is_reversed[name] = name, sign == "-"
    end
  end
  return sorted(d, varlist.required(d, names, "gsort"), groups.stata_key, is_reversed)
end

---@type plateau.Option[]
rows.expand_options = {
  expression.where,
  { name = "generate", type = "string", help = "A new variable that is 0 in the old rows and 1 in the copies." },
}

local MOST_ROWS = 1e9

---Makes each row as many as an expression says. The copies come last, and no row is ever dropped.
---@param d plateau.Frame
---@param count string|number
---@param given? table see `rows.expand_options`
---@return plateau.Frame
function rows.expand(d, count, given)
  local settings = options.check(rows.expand_options, given, "expand")
  local scope = expression.scope(d, settings)
  local found = expression.evaluate(scope, count)
  local copies = vector.of({ "max", scope:spread { "subtract", { "round", found.formula, 1 }, 1 }, 0 }, d.size)
  local ends = core.running_sum(copies)
  local added = ends[d.size] or 0
  if found.type ~= "number" or added > MOST_ROWS then
    errors.raise("expand: give a number of copies for each row, up to %d in all", MOST_ROWS)
  end
  added = math.floor(added)
  -- Each row's first copy is marked, so the marks so far say which row a copy is of.
  local copied = vector.where(copies, d.size)
  local starts = vector.at(vector.of({ "add", { "subtract", ends, copies }, 1 }, d.size), copied)
  local source = vector.at(copied, core.running_sum(core.scatter(vector.of(1, #copied), starts, added)))
  local result = d:take(core.stack({ vector.of(vector.ROW, d.size) }, d.size, { source }, added)[1])
  if settings.generate then
    arrange.check_new(d, { settings.generate }, "expand")
    result = result:generate(settings.generate, ("_n > %d"):format(d.size))
  end
  local notes = { ("%s added, %d in all."):format(text.count(added, "row"), result.size) }
  return result:derive { notes = notes, differs = scope.differs }
end

---@type plateau.Option[]
rows.sample_options = {
  { name = "count", type = "boolean", help = "The size is a number of rows, and not a percentage." },
  expression.where,
  expression.by,
  options.seed,
}

---Keeps a random share of the rows, in their order. Those that `where` does not choose all stay.
---@param d plateau.Frame
---@param size number
---@param given? table see `rows.sample_options`
---@return plateau.Frame
function rows.sample(d, size, given)
  local settings = options.check(rows.sample_options, given, "sample")
  if type(size) ~= "number" or size < 0 or size > 100 and not settings.count then
    errors.raise "sample: give a percentage, or a number of rows and the option count"
  end
  local scope = expression.scope(d, settings)
  local by = scope:membership()
  local shuffled = core.order_rows({ core.uniform(scope.size, core.derive_seed(settings.seed, "sample")) }, scope.size)
  local places = core.scatter(vector.places { count = by.count, of = vector.at(by.of, shuffled) }, shuffled, scope.size)
  local wanted = settings.count and size
    or { "round", { "multiply", vector.at(vector.sizes(by), by.of), size / 100 }, 1 }
  return rows.only(d, (vector.where(scope:spread({ "at_most", places, wanted }, vector.of(1, d.size)), d.size)))
end

---@type plateau.Option[]
rows.assert_options = { expression.where, expression.by }

---The frame itself, if a condition holds in every row. Where a missing value leaves it unknown, Stata's rule decides.
---@param d plateau.Frame
---@param condition string
---@param given? table see `rows.assert_options`
---@return plateau.Frame
function rows.assert(d, condition, given)
  local settings = options.check(rows.assert_options, given, "assert")
  local everywhere = expression.scope(d, { by = settings.by }):but { as_stata = true }
  local scope = expression.narrow(everywhere, settings.where)
  local failed = vector.where({ "untrue", scope:spread(expression.truth(scope, condition or "")) }, d.size)
  if #failed > 0 then
    local message = "assertion is false: %d of %s contradict it, the first being row %d"
    codes.raise(codes.FALSE_ASSERTION, message, #failed, text.count(scope.size, "row"), failed[1])
  end
  return d:derive {}
end

return rows
