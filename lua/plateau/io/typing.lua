-- Gives text columns their real type: TRUE and FALSE, numbers in a local style, or dates. Works on distinct values.

local column = require "plateau.data.column"
local core = require "plateau.core"
local dates = require "plateau.io.dates"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local spellings = require "plateau.io.spellings"

local typing = {}

---@class plateau.Typing
---@field path string
---@field place fun(variable: integer, row: integer): string where a cell is in the file
---@field mark? "."|"," the file's decimal mark, if that is settled
---@field sure? boolean the other mark can only group thousands
---@field dates? "DMY"|"MDY"|"YMD"
---@field last_year? integer
---@field as_typed? table<integer, any> variables to leave alone
---@field notes string[]

local MISSING = 0 / 0
local MOST_NOTES, LONGEST_SHOWN = 5, 40
local TRUTH = { ["true"] = 1, ["false"] = 0 }

---Each level read by the function, or nil unless it reads all but the gaps, and at least one.
---@param levels string[]
---@param read fun(text: string): any
---@return any[]?
local function read_all(levels, read)
  local values, any = {}, false
  for k, text in ipairs(levels) do
    values[k] = read(text) or spellings.is_gap[text] and MISSING
    if not values[k] then
      return nil
    end
    any = any or values[k] == values[k]
  end
  return any and values or nil
end

---@param source plateau.Column
---@param kind "number"|"date"
---@param values number[] one for each level
---@return plateau.Column
local function recoded(source, kind, values)
  local cells = list.map(source.values, function(code)
    return values[code] or MISSING
  end)
  return { type = kind, values = core.vector(cells) }
end

---The first cell that passes the test.
---@param source plateau.Column
---@param test fun(text: string, level: integer): any
---@return integer? row
---@return string? text
local function find_cell(source, test)
  for row, code in ipairs(source.values) do
    if code == code and test(source.levels[code], code) then
      return row, source.levels[code]
    end
  end
end

---@param source plateau.Column
---@param variable integer
---@param context plateau.Typing
---@return number[]?
local function as_numbers(source, variable, context)
  local readings = {}
  for _, mark in ipairs { ".", "," } do
    readings[mark] = read_all(source.levels, function(text)
      return spellings.number(text, mark)
    end)
  end
  if readings["."] and readings[","] and not context.sure then
    local row, text = find_cell(source, function(_, level)
      return readings["."][level] < readings[","][level] or readings["."][level] > readings[","][level]
    end)
    if row then
      local format = [[%s, %s: '%s' may have decimals or thousands; give option 'decimal' as "." or ","]]
      errors.raise(format, context.path, context.place(variable, row), text)
    end
  end
  -- Beside decimal points, 1,2 is more likely a list than a number.
  return readings[context.mark or ","] or readings["."]
end

---@class plateau.DateColumn
---@field variable integer
---@field readings table[] for each level
---@field orders string[] those that read every level

---@param source plateau.Column
---@param variable integer
---@param context plateau.Typing
---@return plateau.DateColumn?
local function as_dates(source, variable, context)
  local readings = read_all(source.levels, function(text)
    return dates.readings(text, context.last_year)
  end)
  local orders = list.filter(context.dates and { context.dates } or { "DMY", "MDY", "YMD" }, function(order)
    for _, reading in ipairs(readings or {}) do
      if reading == reading and not reading[order] then
        return false
      end
    end
    return readings
  end)
  return readings and #orders > 0 and { variable = variable, readings = readings, orders = orders } or nil
end

---A column that leaves the order of day and month open follows the file's other columns, if those agree.
---@param columns plateau.Column[]
---@param found plateau.DateColumn[]
---@param context plateau.Typing
local function settle_dates(columns, found, context)
  local settled = {}
  for _, candidate in ipairs(found) do
    settled[#settled + 1] = #candidate.orders == 1 and candidate.orders[1] or nil
  end
  settled = list.unique(settled)
  for _, candidate in ipairs(found) do
    local source, orders = columns[candidate.variable], candidate.orders
    orders = #settled == 1 and list.positions(orders)[settled[1]] and settled or orders
    local row, text = find_cell(source, function(_, level)
      local reading = candidate.readings[level]
      return reading == reading
        and (reading[orders[1]] ~= reading[orders[2] or orders[1]] or reading[orders[1]] ~= reading[orders[#orders]])
    end)
    if row then
      errors.raise(
        "%s, %s: nothing shows which part of '%s' is the day; give option 'dates' as \"%s\"",
        context.path,
        context.place(candidate.variable, row),
        text,
        table.concat(orders, '" or "')
      )
    end
    local days = list.map(candidate.readings, function(reading)
      return reading == reading and reading[orders[1]] or MISSING
    end)
    columns[candidate.variable] = recoded(source, "date", days)
  end
end

---@param source plateau.Column
---@param read fun(text: string): any
---@return integer? row of the first cell that it cannot read, if it reads much of the rest
---@return string? text
local function find_stray(source, read)
  local row = column.first_stray(source, function(text)
    if not spellings.is_gap[text] then
      return read(text) ~= nil
    end
  end)
  return row, row and source.levels[source.values[row]]
end

---Why a column that looks like numbers or dates stays text, or nil if it does not look so.
---@param source plateau.Column
---@param variable integer
---@param context plateau.Typing
---@return string?
local function explain(source, variable, context)
  local function any_date(text)
    return dates.readings(text, 2000)
  end
  local row, text = find_stray(source, function(text)
    return spellings.number(text, context.mark or ".")
  end)
  if row and find_cell(source, function(level)
    return level:find "^0%d+$"
  end) then
    return nil -- identifiers
  elseif not row then
    row, text = find_stray(source, any_date)
  end
  if row and text then
    text = #text > LONGEST_SHOWN and text:sub(1, utf8.offset(text, 0, LONGEST_SHOWN) - 1) .. "..." or text
    local units = row == 1 and "; if that line holds units, give skip = 1" or ""
    return ("%s is '%s'. If that means missing, give option 'missing'%s."):format(
      context.place(variable, row),
      text,
      units
    )
  elseif read_all(source.levels, any_date) then
    local short = find_cell(source, function(level)
      return not spellings.is_gap[level] and not dates.readings(level, context.last_year)
    end)
    return short and "its years have two digits. Give option 'last_year' to read them as dates."
      or "no one order of day and month fits all its dates."
  elseif read_all(source.levels, spellings.mark_of) then
    return "its decimal mark is not the file's. If its cells are numbers, give option 'decimal'."
  end
  local unit = #source.levels > 2 and source.levels[1]:match "^[-+]?[%d.,]+( ?[%%%a][%a/]*)$"
  if
    unit
    and read_all(source.levels, function(level)
      return level:sub(-#unit) == unit and spellings.number(level:sub(1, -#unit - 1), context.mark or ".")
    end)
  then
    return ("its numbers end in '%s'. Move the unit to the header."):format(unit)
  end
end

---Replaces, in place, each text column that is something else, and notes those that nearly are.
---@param names string[]
---@param columns plateau.Column[]
---@param context plateau.Typing
function typing.settle(names, columns, context)
  local date_columns, doubtful = {}, 0
  for j, source in ipairs(columns) do
    if source.type == "text" and not (context.as_typed and context.as_typed[j]) then
      local numbers = read_all(source.levels, function(text)
        return TRUTH[text:lower()]
      end) or as_numbers(source, j, context)
      local dated = not numbers and as_dates(source, j, context)
      if numbers then
        columns[j] = recoded(source, "number", numbers)
      elseif dated then
        date_columns[#date_columns + 1] = dated
      elseif doubtful <= MOST_NOTES then
        local cause = j > 1 and explain(source, j, context) or nil -- the first column names patients
        doubtful = doubtful + (cause and 1 or 0)
        context.notes[#context.notes + 1] = cause
          and (
            doubtful > MOST_NOTES and "More variables are text for such causes."
            or ("'%s' is text because %s"):format(names[j], cause)
          )
      end
    end
  end
  settle_dates(columns, date_columns, context)
end

---Takes off, in place, what kept a spreadsheet from running text as a formula.
---@param columns plateau.Column[]
function typing.unguard(columns)
  for j, source in ipairs(columns) do
    for _, level in ipairs(source.levels or {}) do
      if spellings.unguard(level) ~= level then
        columns[j] = column.texts(list.map(source.values, function(_, row)
          return spellings.unguard(column.get(source, row) --[[@as string]])
        end))
        break
      end
    end
  end
end

return typing
