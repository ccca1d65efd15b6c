-- One row a patient, and no patient named in what is shared.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local patients = {}

---@param source plateau.Column
---@return integer[] firsts each patient's first row
---@return integer[][] repeats every further row, as { first, further }
local function rows_by_key(source)
  local first_of, firsts, repeats = {}, {}, {}
  for row = 1, #source.values do
    local key = source.values[row]
    if first_of[key] then
      repeats[#repeats + 1] = { first_of[key], row }
    else
      firsts[#firsts + 1] = row
      first_of[key == key and key or {}] = row -- a missing key matches no other
    end
  end
  return firsts, repeats
end

---Keeps one of each patient's rows, provided that they agree in all that the analysis uses.
---@param d plateau.Frame
---@param key string
---@param used string[] variables
---@param what string the data, for messages
---@return plateau.Frame
---@return string? note
function patients.one_row_each(d, key, used, what)
  local source = d:find(key)
  local firsts, repeats = rows_by_key(source)
  if not repeats[1] then
    return d
  end
  for _, name in ipairs(used) do
    local values = d.columns[name] and d.columns[name].values
    for _, pair in ipairs(values and repeats or {}) do
      local one, other = values[pair[1]], values[pair[2]]
      if one ~= other and (one == one or other == other) then
        local message = "analyze: in %s, %d rows hold %s by '%s', and the repeats disagree: rows %d and %d, both %s, "
          .. "differ in '%s'; keep one row for each patient"
        local patient = text.plain(column.show(source, source.values[pair[1]]))
        errors.raise(message, what, d.size, text.count(#firsts, "patient"), key, pair[1], pair[2], patient, name)
      end
    end
  end
  local note = "The %d rows of %s hold %s by %s. Repeats agree in all that is used, and each patient counts once."
  return d:take(firsts), note:format(d.size, what, text.count(#firsts, "patient"), key)
end

---A report lists the values of a text variable, so one that names the patients cannot be analysed.
---@param d plateau.Frame
---@param names string[]
function patients.refuse_identifiers(d, names)
  for _, name in ipairs(names) do
    local source = d:find(name)
    local count = source.type == "text" and #column.distinct(source) or 0
    if count > math.max(10, d.size / 2) then
      local message =
        "analyze: '%s' has %d different texts in %d rows, like an identifier; leave it out, or destring it"
      errors.raise(message, name, count, d.size)
    end
  end
end

---A message without any text that stands in a cell of these data.
---@param message string
---@param frames plateau.Frame[]
---@return string
function patients.without_cells(message, frames)
  local cells = {}
  for _, d in ipairs(frames) do
    for _, name in ipairs(d.order) do
      list.append(
        cells,
        list.filter(d.columns[name].levels or {}, function(level)
          return #level > 1 and not d.columns[level] and message:find(level, 1, true)
        end)
      )
    end
  end
  table.sort(cells, function(a, b)
    return #a > #b
  end)
  for _, cell in ipairs(cells) do
    message = message:gsub("(%w?)" .. cell:gsub("%p", "%%%0") .. "(%w?)", function(before, after)
      return before .. after == "" and "..." or nil
    end)
  end
  return message
end

return patients
