-- The functions of dates.

local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

---@type table<string, plateau.Function>
local dates = {}

local ORDERS = list.positions { "YMD", "DMY", "MDY", "YDM", "MYD", "DYM", "YM", "MY", "Y" }

---@param value string|number
---@param mask string such as "DMY", "MD20Y" or "YMDhms"
---@param last_year? number
---@return number?
local function read_date(value, mask, last_year)
  local order, more = mask:gsub("%s", ""):match "^([YMD%d]*)([hms#]*)$"
  local century = order and order:match "(%d%d)Y"
  order = order and order:gsub("%d%dY", "Y")
  if not ORDERS[order] then
    errors.raise([[date takes an order such as "DMY", "MDY" or "YMD", not '%s']], text.shorten(text.plain(mask), 30))
  elseif type(value) == "number" then
    return value // 1
  elseif value == "" then
    return nil
  end
  local settings = { last_year = century and century * 100 + 99 or last_year, has_more = more ~= "" }
  local days = date.parse(value --[[@as string]], order, settings)
  if not days then
    local shown = text.shorten(text.plain(value), 30)
    errors.raise("'%s' is not a date in the order %s with a four-digit year; correct or replace it", shown, order)
  end
  return days
end

dates["date,daily"] = { signatures = "ttn?>d dtn?>d", each = read_date, gives_day = true }
dates["td,d"] = {
  signatures = "t>d",
  each = function(value)
    return read_date(value, "DMY")
  end,
}
dates.mdy = {
  signatures = "nnn>d",
  each = function(month, day, year)
    return date.days(year, month, day)
  end,
}
dates.dofc = {
  signatures = "d>d",
  gives_day = true,
  whole = function(_, arguments)
    return { "floor", arguments[1].formula }
  end,
}

---@param name string
---@param part fun(year: integer, month: integer, day: integer, days: number): number
local function define_part(name, part)
  dates[name] = {
    signatures = "d>n",
    each = function(days)
      local year, month, day = date.parts(days)
      return year and part(year, month --[[@as integer]], day --[[@as integer]], days // 1)
    end,
  }
end

for place, name in ipairs { "year", "month", "day" } do
  define_part(name, function(...)
    return (select(place, ...))
  end)
end
for name, months in pairs { quarter = 3, halfyear = 6 } do
  define_part(name, function(_, month)
    return (month - 1) // months + 1
  end)
end
define_part("dow", function(_, _, _, days)
  return (days + 4) % 7
end)
define_part("doy", function(year, _, _, days)
  return days - date.days(year, 1, 1) + 1
end)
define_part("week", function(year, _, _, days)
  return math.min((days - date.days(year, 1, 1)) // 7 + 1, 52)
end)
define_part("mofd", function(year, month)
  return 12 * (year - 1960) + month - 1
end)

---Whole months from one date to a later one. A birthday on 29 February falls on 1 March in other years.
---@param from number
---@param to number
---@return integer?
local function months_between(from, to)
  local year, month, day = date.parts(from)
  local last_year, last_month, last_day = date.parts(to)
  return year and last_year and 12 * (last_year - year) + last_month - month - (last_day < day and 1 or 0)
end

local MONTHS_IN = { m = 1, month = 1, y = 12, year = 12 }

---@param from number
---@param to number
---@param unit string
---@return number?
local function difference(from, to, unit)
  if unit == "d" or unit == "day" then
    return to // 1 - from // 1
  elseif not MONTHS_IN[unit] then
    errors.raise 'datediff counts in "day", "month" or "year"'
  end
  local months = months_between(math.min(from, to), math.max(from, to))
  return months and months // MONTHS_IN[unit] * (to < from and -1 or 1)
end

dates.datediff = { signatures = "ddt>n", each = difference }
dates.age = {
  signatures = "dd>n",
  each = function(born, day)
    return day >= born and difference(born, day, "year") or nil
  end,
}

return dates
