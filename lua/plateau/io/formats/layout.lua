-- Works out from a text table's first records its delimiter, its header and its decimal mark.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local spellings = require "plateau.io.spellings"

local layout = {}

---@class plateau.TextLayout
---@field delimiter string
---@field header plateau.Record the names, or without any the first row; only its first cells are here
---@field rows plateau.Record[] a sample of what follows
---@field width integer the usual number of cells in a row
---@field above? plateau.Record the record before the header
---@field titles integer records above the header
---@field nameless boolean the header seems to be a row of data
---@field score number

---In order of preference: a comma is the likeliest to stand inside a cell.
local DELIMITERS = { "\t", ";", "|", ",", " " }
local is_value = spellings.is_value
local SAMPLE = { records = 400, bytes = 1 << 18, cells = 40 }

---@param record plateau.Record
local function is_comment(record)
  return not record.quoted and record.cells[1] ~= nil and record.cells[1]:find "^#" ~= nil
end

---The commonest width above one, or 1.
---@param records plateau.Record[]
---@return integer
local function usual_width(records)
  local counts, best = { 0 }, 1
  for _, record in ipairs(records) do
    local width = record.width
    if width > 1 and not record.misquoted and not is_comment(record) then
      counts[width] = (counts[width] or 0) + 1
      best = counts[width] >= counts[best] and width or best
    end
  end
  return best
end

---A test for records that hold values in the columns where the later rows do, or nil if no column does.
---@param rows plateau.Record[]
---@return (fun(record: plateau.Record): boolean)?
local function data_test(rows)
  local columns = {}
  for j = 1, #rows > 0 and #rows[1].cells or 0 do
    local balance = 0
    for i = math.max(#rows // 2 + 1, #rows - 20), #rows do
      local cell = rows[i].cells[j]
      balance = balance + (cell == "" and 0 or is_value(cell) and 1 or -1)
    end
    columns[#columns + 1] = balance > 0 and j or nil
  end
  return #columns > 0
      and function(record)
        local balance = 0
        for _, j in ipairs(columns) do
          local cell = record.cells[j] or ""
          balance = balance + (cell == "" and 0 or is_value(cell) and 1 or -1)
        end
        return balance > 0
      end
    or nil
end

---@param record plateau.Record
---@return boolean
local function has_missing(record)
  return #list.filter(record.cells, function(cell)
    return spellings.is_missing[cell]
  end) > 0
end

---The header is the first record that is as full as the rows. If that one holds data, the header has gaps, is
---commented out, or lacks a name for R's row names, and is the last likely record above it.
---@param records plateau.Record[]
---@param width integer
---@param rows plateau.Record[] those of that width
---@param is_data? fun(record: plateau.Record): boolean
---@return integer? position
local function find_header(records, width, rows, is_data)
  local fullest, first, likely = 0, nil, nil
  for _, row in ipairs(rows) do
    fullest = math.max(fullest, row.filled)
  end
  for i, record in ipairs(records) do
    local filled = record.filled + (record.cells[1] == "" and record.extent == width and 1 or 0)
    local wide = record.width >= width or record.width == width - 1 and (width > 2 or record.quoted)
    if wide and not record.misquoted and 2 * (filled + math.max(0, width - record.width)) > fullest then
      local comment = is_comment(record) and record.cells[1] ~= "#"
      if not comment and not is_data then
        return i
      elseif is_data and (is_data(record) or first and has_missing(record)) and not comment then
        return likely or first or i
      elseif not comment and filled >= fullest then
        return i
      end
      first = first or not comment and i or nil
      likely = (not comment or record.width == width and not first) and i or likely
    end
  end
  return first
end

---Whether names are surely measurements: all numbers, or some with decimals.
---@param header plateau.Record
---@return boolean
local function lacks_names(header)
  local values, decimals = 0, 0
  for _, cell in ipairs(header.cells) do
    values = values + ((cell == "" or is_value(cell)) and 1 or 0)
    decimals = decimals + (spellings.mark_of(cell) and 1 or 0)
  end
  return values == #header.cells and header.cells[1] ~= "" or decimals > 0 and 2 * values > #header.cells
end

---How well a delimiter explains the sample: about a point for each record that fits.
---@param found plateau.TextLayout
---@param has_values boolean
---@return number
local function score(found, has_values)
  local header, width = found.header, found.width
  local fitting = #list.filter(found.rows, function(row)
    return row.width == width and not row.misquoted
  end)
  local points = fitting + (header.width == width and 1 or 0.75) - (found.nameless and 2 or 0)
  if width == 1 or 2 * fitting < #found.rows then
    return -math.huge
  elseif found.delimiter ~= " " then
    return points
  end
  -- The words in a single column of text would pass for cells, so spaces need more.
  local plain = has_values and not (found.nameless and found.titles > 0) and (header.width == width or width > 3)
  return fitting >= 0.9 * #found.rows and (plain or header.quoted) and points - 1.5 or -math.huge
end

---@param source plateau.Source
---@param delimiter string
---@param header_line? integer
---@return plateau.TextLayout?
local function try(source, delimiter, header_line)
  local peek = options.merge(SAMPLE, { delimiter = delimiter, skip = header_line and header_line - 1 })
  local records = list.filter(core.peek_records(source, peek), function(record)
    return record.filled > 0 or record.misquoted
  end)
  local width = usual_width(records)
  local full = list.filter(records, function(record)
    return record.width == width and not is_comment(record)
  end)
  local is_data = data_test(full)
  local position = header_line and 1 or find_header(records, width, full, is_data) or 1
  local header = records[position]
  if not header then
    return nil
  end
  local found = { delimiter = delimiter, header = header, width = width, titles = position - 1 }
  found.rows = list.filter(records, function(record, i)
    return i > position and (not is_comment(record) or record.width >= width)
  end)
  -- Numbers can be names, as of genes or samples, but not if the real names may be what was passed over.
  local passed_over = position > 1 and not is_comment(records[position - 1])
  found.above = passed_over and records[position - 1] or nil
  found.nameless = lacks_names(header) or passed_over and is_data ~= nil and is_data(header)
  found.score = score(found, is_data ~= nil)
  return found
end

---@param source plateau.Source
---@param delimiter? string if known
---@param header_line? integer if known
---@return plateau.TextLayout
function layout.find(source, delimiter, header_line)
  local start, best, fallback = core.load_source(source, 1 << 16), nil, nil
  for _, candidate in ipairs(delimiter and { delimiter } or DELIMITERS) do
    -- A later candidate must score higher to win, and spaces never do against one that fits a whole sample.
    local outdone = best and candidate == " " and best.score >= #best.rows + 1 and best.titles == 0
    if delimiter or candidate == "," or not outdone and start:find(candidate, 1, true) then
      local found = try(source, candidate, header_line)
      best = found and found.score > (best and best.score or -math.huge) and found or best
      -- If nothing fits, the table has one column or is ragged, and reading it will name the line.
      local plausible = found and (candidate == (delimiter or ",") or candidate ~= " " and found.header.width > 1)
      fallback = fallback or plausible and found or nil
    end
  end
  if not best and fallback and fallback.titles > 0 and fallback.width > 1 and not header_line then
    return layout.find(source, fallback.delimiter, 1)
  end
  if not (best or fallback) then
    errors.raise("%s holds no table%s", source.path, header_line and " from that line on" or "")
  end
  return assert(best or fallback)
end

---The decimal mark that most of the sample's numbers show, if any shows one.
---@param rows plateau.Record[]
---@return ("."|",")?
function layout.decimal_mark(rows)
  local votes = { ["."] = 0, [","] = 0, either = 0 }
  for _, row in ipairs(rows) do
    for _, cell in ipairs(row.cells) do
      local mark = spellings.mark_of(cell) or "either"
      votes[mark] = votes[mark] + 1
    end
    if math.abs(votes["."] - votes[","]) > 100 then
      break
    end
  end
  return votes[","] > votes["."] and "," or votes["."] > 0 and "." or nil
end

return layout
