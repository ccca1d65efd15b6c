-- The operators and functions of expressions.
--
-- A signature gives the arguments' types and the result's: n is a number, t text, d a date, ? an argument that may be
-- left out and + one that may repeat. A missing number or date makes the result missing, unless `lenient` is set.

local column = require "plateau.data.column"
local core = require "plateau.core"
local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

---@class plateau.Function
---@field signatures string such as "nn>n dd>n"
---@field each? fun(...): any one row's result; a boolean becomes 1 or 0, and nil missing
---@field whole? fun(cells: any[]): any[] all rows' results from the only argument
---@field lenient? boolean
---@field compares? boolean text stands for the date or the labelled code that it names

---@type table<string, plateau.Function>
local functions = {}

---@param names string
---@param signatures string
---@param each function?
---@param traits? table
local function define(names, signatures, each, traits)
  for name in names:gmatch "[^,]+" do
    functions[name] = { signatures = signatures, each = each }
    for trait, value in pairs(traits or {}) do
      functions[name][trait] = value
    end
  end
end

---@param value number|string
---@return boolean
local function is_missing(value)
  return value ~= value or value == ""
end

local LONGEST_TEXT = 32767

---@param length number
local function check_length(length)
  if length > LONGEST_TEXT then
    errors.raise("an expression may make texts of %d bytes, and this one makes more", LONGEST_TEXT)
  end
end

-- Arithmetic

define("+", "nn>n dn>d nd>d tt>t", function(a, b)
  if type(a) == "number" then
    return a + b
  end
  check_length(#a + #b)
  return a .. b
end)
define("-", "nn>n dd>n dn>d", function(a, b)
  return a - b
end)
define("*", "nn>n", function(a, b)
  return a * b
end)
define("/", "nn>n", function(a, b)
  return a / b
end)
define("^", "nn>n", function(a, b)
  return a ^ b
end)
define("unary -", "n>n", function(a)
  return -a
end)

for name, each in pairs { abs = math.abs, sqrt = math.sqrt, exp = math.exp, floor = math.floor, ceil = math.ceil } do
  define(name, "n>n", each)
end
define("ln,log", "n>n", math.log)
for _, base in ipairs { 2, 10 } do
  define("log" .. base, "n>n", function(x)
    return math.log(x, base)
  end)
end
define("int", "n>n", math.modf)
define("mod", "nn>n", function(a, b)
  return a % b
end)
define("round", "nn?>n", function(x, unit)
  -- Dividing by 10 gives the double nearest to 0.3, which multiplying by 0.1 does not.
  local per_unit = 1 / (unit or 1)
  return per_unit % 1 == 0 and (x * per_unit + 0.5) // 1 / per_unit or (x / unit + 0.5) // 1 * unit
end)

for name, better in pairs { min = math.min, max = math.max } do
  define(name, "nn+>n dd+>d", function(best, ...)
    for _, value in ipairs { ... } do
      best = best ~= best and value or value ~= value and best or better(best, value)
    end
    return best
  end, { lenient = true })
end

-- Comparisons and logic. Missing is unknown: neither true nor false, and so is its negation.

---@param symbol string
---@param holds fun(a: any, b: any): boolean
local function comparison(symbol, holds)
  define(symbol, "nn>n dd>n tt>n", function(a, b)
    if a ~= "" and b ~= "" then
      return holds(a, b)
    end
  end, { compares = true })
end

comparison("==", rawequal)
comparison("!=", function(a, b)
  return a ~= b
end)
comparison("<", function(a, b)
  return a < b
end)
comparison("<=", function(a, b)
  return a <= b
end)
comparison(">", function(a, b)
  return a > b
end)
comparison(">=", function(a, b)
  return a >= b
end)

define("inlist", "nn+>n dd+>n tt+>n", function(value, ...)
  local unknown = is_missing(value)
  for _, other in ipairs(unknown and {} or { ... }) do
    if other == value then
      return true
    end
    unknown = unknown or is_missing(other)
  end
  return unknown and 0 / 0
end, { compares = true, lenient = true })
define("inrange", "nnn>n ddd>n", function(value, low, high)
  return low <= value and value <= high
end, { compares = true })

define("!", "n>n", function(a)
  return a == 0
end)
define("&", "nn>n", function(a, b)
  return a ~= 0 and b ~= 0 and (a ~= a and a or b ~= b and b or true)
end, { lenient = true })
define("|", "nn>n", function(a, b)
  return math.abs(a) > 0 or math.abs(b) > 0 or a + b
end, { lenient = true })
define("cond", "nnnn?>n nttt?>t nddd?>d", function(test, yes, no, unknown)
  if test ~= test then
    return unknown
  end
  return test ~= 0 and yes or no
end, { lenient = true })
define("missing,mi", ".+>n", function(...)
  return #list.filter({ ... }, is_missing) > 0
end, { lenient = true })

-- Text. Positions count bytes from 1, as in Stata.

define("lower,strlower", "t>t", string.lower)
define("upper,strupper", "t>t", string.upper)
define("trim,strtrim", "t>t", function(value)
  return value:find "%S" and value:match "^%s*(.*%S)" or ""
end)
define("length,strlen", "t>n", string.len)
define("real", "t>n", column.parse_number)
define("string", "n>t", column.digits)
define("substr", "tnn?>t", function(value, start, length)
  if math.abs(start) >= 1 and math.abs(start) <= #value and not (length and length < 1) then
    local rest = value:sub(start // 1)
    return length and length < #rest and rest:sub(1, length // 1) or rest
  end
end, { lenient = true })
define("strpos", "tt>n", function(value, part)
  return value ~= "" and (value:find(part, 1, true) or 0) or nil
end)
define("strmatch", "tt>n", function(value, glob)
  return value == "" and 0 / 0 or varlist.matcher(glob)(value)
end)
define("subinstr", "tttn?>t", function(value, old, new, most)
  local length, count = #value, most and most < #value and math.max(0, most) // 1 or #value
  return old == "" and value
    or value:gsub(old:gsub("%p", "%%%0"), function()
      length = length + #new - #old
      check_length(length)
      return new
    end, count)
end, { lenient = true })
define("word", "tn>t", function(value, place)
  local words = list.words(value)
  return words[place < 0 and #words + 1 + place or place]
end)

-- Dates

local ORDERS = list.positions { "YMD", "DMY", "MDY", "YDM", "MYD", "DYM" }

---@param value string|number
---@param order string
---@return number?
local function read_date(value, order)
  if not ORDERS[order] then
    errors.raise([[date takes an order such as "DMY", "MDY" or "YMD", not '%s']], text.shorten(text.plain(order), 30))
  elseif type(value) == "number" or value == "" then
    return tonumber(value)
  end
  local days = date.parse(value --[[@as string]], order)
  if not days then
    local shown = text.shorten(text.plain(value), 30)
    errors.raise("'%s' is not a date in the order %s with a four-digit year; correct or replace it", shown, order)
  end
  return days
end

define("date", "tt>d dt>d", read_date)
define("td", "t>d", function(value)
  return read_date(value, "DMY")
end)
define("mdy", "nnn>d", function(month, day, year)
  return date.days(year, month, day)
end)
for place, name in ipairs { "year", "month", "day" } do
  define(name, "d>n", function(days)
    return ({ date.parts(days) })[place]
  end)
end

-- Whole columns

---@param name string
---@param statistic fun(vectors: plateau.Vector[], n: integer, rows: integer[]): number
local function aggregate(name, statistic)
  define(name, "n>n", nil, {
    whole = function(cells)
      local value = statistic({ core.vector(cells) }, #cells, list.range(#cells))
      return list.map(cells, function()
        return value
      end)
    end,
  })
end

for _, name in ipairs { "mean", "sd" } do
  aggregate(name, function(vectors, n, rows)
    return core.summarize(vectors, n, rows)[name][1]
  end)
end
aggregate("median", function(vectors, n, rows)
  return core.column_quantiles(vectors, n, rows, core.vector { 0.5 })[1][1]
end)

for name, draw in pairs { runiform = core.uniform, rnormal = core.normal } do
  define(name, "n>n", nil, {
    whole = function(seeds)
      local seed = math.tointeger(seeds[1] or 0) or errors.raise("%s takes a whole number as its seed", name)
      return core.array(draw(#seeds, core.derive_seed(seed --[[@as integer]], name)))
    end,
  })
end

return functions
