-- Rows that belong to one patient: declared by `id`, or repeated by mistake.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local patients = {}

---Numbers a variable's values from 1, in their own order.
---@param source plateau.Column
---@param rows integer[]
---@return number[] codes for every row of the column, and missing where the value is or where the rows lack it
---@return number[] values
function patients.codes(source, rows)
  local values = column.distinct(source, rows)
  local position = list.positions(values)
  return list.map(source.values, function(value)
    return position[value] or 0 / 0
  end), values
end

---Puts each patient's rows in order of time. Without `entry`, each begins where the last one ended, as in Stata.
---@param d plateau.Frame
---@param id string
---@param found { time: number[], entry: number[]?, event: number[] }
---@param rows integer[] those with an outcome
---@param owner string
---@return number[]? subject nil if every patient has one row
---@return number[]? entry
---@return integer? recurrent how many rows follow an event
function patients.follow(d, id, found, rows, owner)
  local source = d:find(id)
  local subject, ids = patients.codes(source, rows)
  if #ids == #rows then
    return nil, found.entry
  end
  local entry, before, recurrent, failed = found.entry or {}, nil, 0, false
  for row = #entry + 1, d.size do
    entry[row] = 0
  end
  for _, row in ipairs(core.sort_rows({ core.vector(subject), core.vector(found.time) }, d.size, rows)) do
    if before and subject[before] == subject[row] then
      entry[row] = found.entry and entry[row] or found.time[before]
      if entry[row] < found.time[before] or found.time[row] == found.time[before] then
        local message = "%s: rows %d and %d of patient %s = %s overlap in time; keep one of them, or correct the times"
        errors.raise(message, owner, before, row, id, text.plain(column.show(source, source.values[row])))
      end
      failed = failed or found.event[before] == 1
      recurrent = recurrent + (failed and 1 or 0)
    else
      failed = false
    end
    before = row
  end
  return subject, entry, recurrent
end

local ID_WORDS = list.positions(list.words [[
  id ids pid ptid patid patientid subjid usubjid patient subject case participant person mrn barcode
]])
-- A key that repeats with its outcome this often has been copied. Twins and pairs of eyes agree far less.
local COPIED = 0.9
local BY_CHANCE = 1e-3
local MOST_ROWS_EACH = 20

---@param name string
---@param source plateau.Column
---@return boolean
local function is_named_as_id(name, source)
  local words = list.words((name:gsub("(%l)(%u)", "%1 %2"):lower():gsub("%A", " ")))
  local is_number = #words == 2 and ID_WORDS[words[1]] and words[2]:find "^n[ou]"
  return source.type ~= "date" and (ID_WORDS[words[#words]] or is_number or nil) ~= nil
end

---@param values plateau.Vector
---@param rows integer[]
---@param outcomes integer[] equal for rows with the same outcome
---@return { repeats: integer, copies: integer, pair: integer[]? }
local function repeats_of(values, rows, outcomes)
  local first, found = {}, { repeats = 0, copies = 0 }
  for _, row in ipairs(rows) do
    local value = values[row]
    local earlier = first[value]
    if earlier then
      found.repeats = found.repeats + 1
      if outcomes[earlier] == outcomes[row] then
        found.copies, found.pair = found.copies + 1, found.pair or { earlier, row }
      end
    elseif value == value then
      first[value] = row
    end
  end
  return found
end

---@param copied { key: string[], rows: integer, patients: integer, first: integer[] }
---@param owner string
function patients.refuse(copied, owner)
  local key = table.concat(copied.key, " ")
  local message = "%s: the %d rows hold %d patients by '%s' (rows %d and %d are one), and copies would count as "
    .. "independent; keep one row each, as with 'duplicates drop %s, force'"
  errors.raise(message, owner, copied.rows, copied.patients, key, copied.first[1], copied.first[2], key)
end

---Stops if some variable identifies patients whose rows are copies, which would count as independent.
---@param d plateau.Frame
---@param found plateau.Outcomes
---@param own string[] the outcome's variables
---@return string? note if an identifier repeats with other outcomes
function patients.check(d, found, own)
  local names, is_own = {}, list.positions(own)
  for _, name in ipairs(d.order) do
    local source = d.columns[name]
    local is_code = source.levels and 4 * #source.levels > #found.rows and source.levels[1]:find "^%a.*%d"
    names[#names + 1] = not is_own[name] and (is_code or #name < 40 and is_named_as_id(name, source)) and name or nil
  end
  local rows, outcomes, counts, chance = found.rows, {}, {}, 0
  local time, event = core.array(found.time), core.array(found.event)
  for _, row in ipairs(names[1] and rows or {}) do
    local key = event[row] == 1 and time[row] or -time[row]
    outcomes[row], chance = key, chance + 2 * (counts[key] or 0) / (#rows * (#rows - 1))
    counts[key] = (counts[key] or 0) + 1
  end
  local note
  for _, name in ipairs(names) do
    local seen = repeats_of(d.columns[name].values, rows, outcomes)
    local count = #rows - seen.repeats
    if seen.copies >= COPIED * seen.repeats and chance ^ seen.copies < BY_CHANCE then
      patients.refuse({ key = { name }, rows = #rows, patients = count, first = seen.pair }, "stset")
    elseif seen.repeats > 0 and count * MOST_ROWS_EACH > #rows and is_named_as_id(name, d.columns[name]) then
      local message = "The %d rows hold only %d values of '%s', and count as independent. If they are spells of one "
        .. "patient, declare it as id; if they are related, fit with it as cluster."
      note = note or message:format(#rows, count, name)
    end
  end
  return note
end

return patients
