-- Why a column that looks like numbers or dates stays text.

local column = require "plateau.data.column"
local core = require "plateau.core"
local spellings = require "plateau.io.spellings"

local doubts = {}

local LONGEST_SHOWN, SAMPLED_LEVELS = 40, 60
local ANY_CENTURY = 2000

---@param texts string[]
---@param last_year? integer
---@return boolean
local function are_dates(texts, last_year)
  return next(core.read_dates(texts, spellings.is_gap, last_year)) ~= nil
end

---@param text string
---@return boolean
local function is_date(text)
  return are_dates({ text }, ANY_CENTURY)
end

---Whether all levels but the gaps pass the test, and there is one.
---@param levels string[]
---@param test fun(text: string): any
---@return boolean
local function all_pass(levels, test)
  local any = false
  for _, level in ipairs(levels) do
    if not spellings.is_gap[level] and not test(level) then
      return false
    end
    any = any or not spellings.is_gap[level]
  end
  return any
end

---Each cause needs a good share of numbers or dates, so a sample clears most columns, however many levels they have.
---@param levels string[]
---@return boolean
local function may_be_measured(levels)
  local any = false
  for k = 1, #levels, math.max(1, #levels // SAMPLED_LEVELS) do
    local level = levels[k]
    if level:find "^0%d+$" then
      return false -- identifiers
    end
    any = any or (spellings.number(level, ".") or spellings.number(level, ",") or is_date(level)) and true or false
  end
  return any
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

---@param source plateau.Column
---@param variable integer
---@param context plateau.Typing
---@return string?
local function explain_measures(source, variable, context)
  local row, text = find_stray(source, function(text)
    return spellings.number(text, context.mark or ".")
  end)
  if not row then
    row, text = find_stray(source, function(level)
      return is_date(level) or nil
    end)
  elseif not all_pass(source.levels, function(level)
    return not level:find "^0%d+$"
  end) then
    return nil -- identifiers
  end
  if row and text then
    text = #text > LONGEST_SHOWN and text:sub(1, utf8.offset(text, 0, LONGEST_SHOWN) - 1) .. "..." or text
    local units = row == 1 and "; if that line holds units, give skip = 1" or ""
    local format = "%s is '%s'. If that means missing, give option 'missing'%s."
    return format:format(context.place(variable, row), text, units)
  elseif all_pass(source.levels, is_date) then
    local whole_years = all_pass(source.levels, function(level)
      return are_dates({ level }, context.last_year)
    end)
    return whole_years and "no one order of day and month fits all its dates."
      or "its years have two digits. Give option 'last_year' to read them as dates."
  elseif all_pass(source.levels, spellings.mark_of) then
    return "its decimal mark is not the file's. If its cells are numbers, give option 'decimal'."
  end
end

---The cause, or nil if the column looks like plain text.
---@param source plateau.Column
---@param variable integer
---@param context plateau.Typing
---@return string?
function doubts.explain(source, variable, context)
  local unit = #source.levels > 2 and source.levels[1]:match "^[-+]?[%d.,]+( ?[%%%a][%a/]*)$"
  local function ends_in_unit(level)
    return level:sub(-#unit) == unit and spellings.number(level:sub(1, -#unit - 1), context.mark or ".")
  end
  if unit and all_pass(source.levels, ends_in_unit) then
    return ("its numbers end in '%s'. Move the unit to the header."):format(unit)
  end
  return may_be_measured(source.levels) and explain_measures(source, variable, context) or nil
end

return doubts
