-- The names of a text table, which may take two rows or have more rows below them.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local spellings = require "plateau.io.spellings"

local header = {}

---@param name string
---@return string
function header.tidy(name)
  return name:find "^['=]" and spellings.unguard(name) or name:find "%c" and name:gsub("[%s%c]+", " ") or name
end

---A record with all its cells.
---@param source plateau.Source
---@param found plateau.TextLayout
---@param line integer
---@return plateau.Record
---@return string[] names
local function names_on(source, found, line)
  local record = core.peek_records(source, { delimiter = found.delimiter, skip = line - 1 })[1]
  if not record or record.misquoted then
    errors.raise("%s, line %d: the header has a quote that is not closed, or text after one", source.path, line)
  elseif not utf8.len(table.concat(record.cells, ",")) then
    errors.raise(
      '%s, line %d: this is not UTF-8 text; name its encoding, as in encoding = "windows-1252"',
      source.path,
      line
    )
  end
  local width = math.max(record.extent, math.min(record.width, found.width))
  return record, list.map(table.move(record.cells, 1, width, 1, {}), header.tidy)
end

---@param record plateau.Record
---@return boolean
local function is_all_words(record)
  return #list.filter(record.cells, spellings.is_value) == 0
end

---Whether a column stands with the one before it under one group, whose name is left blank or repeated.
---@param groups string[]
---@param j integer
---@return boolean
local function continues(groups, j)
  return j > 1 and groups[j] ~= nil and (groups[j] == "" or groups[j] == groups[j - 1])
end

---Whether the first row names the columns of the header's groups: it has two different words above two columns of
---numbers in one group, and no number anywhere.
---@param found plateau.TextLayout
---@return boolean
local function has_names_below(found)
  local groups, below, later = found.header.cells, found.rows[1], found.rows[2]
  if not later or below.line ~= found.header.last_line + 1 or not is_all_words(below) then
    return false
  end
  local names, measured = below.cells, false
  for j = 2, math.min(#groups, #names) do
    if continues(groups, j) and names[j] ~= "" then
      if spellings.is_empty(names[j]) or spellings.is_empty(names[j - 1]) or names[j] == names[j - 1] then
        return false
      end
      measured = measured or spellings.is_value(later.cells[j] or "") or spellings.is_value(later.cells[j - 1] or "")
    end
  end
  return measured
end

---Whether the record above the header names groups of columns, and the header needs it: for a name that it lacks, or
---to tell its names apart.
---@param found plateau.TextLayout
---@return boolean
local function has_groups_above(found)
  local above, names = found.above, found.header.cells
  if not above or above.last_line + 1 ~= found.header.line or above.filled < 2 or not is_all_words(above) then
    return false
  end
  local first = list.positions(names)
  return #list.filter(names, function(name, j)
    return (above.cells[j] or "") ~= "" and (name == "" or first[name] ~= j)
  end) > 0
end

---Each column's own name, or else its group's. A name that several groups have follows the group's: Baseline_WBC.
---@param groups string[]
---@param names string[]
---@return string[]
local function joined(groups, names)
  local counts, group = {}, ""
  for _, name in ipairs(names) do
    counts[name] = (counts[name] or 0) + 1
  end
  return list.map(list.range(math.max(#groups, #names)), function(j)
    local name = names[j] or ""
    group = (groups[j] or "") ~= "" and groups[j] or group
    return name == "" and (groups[j] or "") or counts[name] > 1 and group ~= "" and group .. "_" .. name or name
  end)
end

---The last of the rows that TCGA puts below its names: other names and CDE numbers, or the kind of each value.
---@param found plateau.TextLayout
---@return plateau.Record?
local function last_description(found)
  for _, row in ipairs(list.first(found.rows, 2)) do
    if (row.cells[1] or ""):find "^CDE_ID:" or found.header.cells[1] == "Hybridization REF" and is_all_words(row) then
      return row
    end
  end
end

---@param source plateau.Source
---@param found plateau.TextLayout
---@param settings table the options of `read`
---@param notes string[]
---@return string[] names one for each column of the file
---@return integer lines above the first row
function header.read(source, found, settings, notes)
  local record, names = names_on(source, found, found.header.line)
  if record.filled > 1 and not record.quoted and names[1]:find "^#[^#]" then
    names[1] = names[1]:match "^#%s*(.*)$"
  end
  local width, longer, alike = #names, false, false
  for _, row in ipairs(found.rows) do
    longer, alike = longer or row.extent > width, alike or row.width == width
  end
  if width == found.width - 1 and longer and not alike then
    table.insert(names, 1, "")
    notes[#notes + 1] = "The header is one name short, so the first column was taken for row names."
  end
  local top, last, described = record, record, settings.header ~= false and last_description(found)
  if has_groups_above(found) then
    local groups
    top, groups = names_on(source, found, found.above.line)
    names = joined(groups, names)
  elseif not (settings.header ~= nil or settings.skip or described) and has_names_below(found) then
    local below
    last, below = names_on(source, found, found.rows[1].line)
    names = joined(
      names,
      list.map(below, function(name, j) -- a word below a lone name is a unit
        return (continues(names, j) or continues(names, j + 1) or names[j] == "") and name or ""
      end)
    )
  end
  if top ~= last then
    notes[#notes + 1] = ("The names are from lines %d and %d."):format(top.line, last.line)
  elseif found.titles > 0 then
    notes[#notes + 1] = ("The names are on line %d; what is above them was passed over."):format(record.line)
  end
  local above = (settings.header == false and record.line - 1 or last.last_line) + (settings.skip or 0)
  if described and described.last_line > above then
    above = described.last_line
    notes[#notes + 1] = ("The lines down to %d describe the columns, and were passed over."):format(above)
  end
  return names, above
end

return header
