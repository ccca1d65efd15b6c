-- What GEO's files share: lines of facts above a table, with marks around the table.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local spellings = require "plateau.io.spellings"

local soft = {}

local MOST_RECORDS, MOST_TYPES = 100000, 100
local USED = { "^!Sample_title", "^!Sample_source_name_ch1", "^!Sample_characteristics", "^!subset_" }

---GEO puts quotes around a cell without doubling those inside, so they are taken off here.
---@param cell string
---@return string
function soft.unquoted(cell)
  local inner = cell:match '^"(.*)"$' or cell
  return inner:find "%S" and inner:match "^%s*(.*%S)" or ""
end

---The lines above a table, and the table's header.
---@param source plateau.Source
---@param table_name string
---@return plateau.Record[] above
---@return plateau.Record header
function soft.preamble(source, table_name)
  local marker = table_name .. "_begin"
  local peek = { delimiter = "\t", plain_quotes = true, records = MOST_RECORDS, ending = marker }
  local above = core.peek_records(source, peek)
  local last = above[#above]
  local reached = last and last.cells[1] == marker
  local below = reached and core.peek_records(source, { delimiter = "\t", plain_quotes = true, skip = last.last_line })
  local header = (below or {})[1]
  if not header then
    local format = "%s, line %d: the file stops before its table (%s); get it again"
    errors.raise(format, source.path, last and last.line or 1, marker)
  end
  for _, record in ipairs(list.concat(above, { header })) do
    record.cells = list.map(record.cells, soft.unquoted)
    local used = record == header
    for _, pattern in ipairs(USED) do
      used = used or (record.cells[1] or ""):find(pattern) ~= nil
    end
    if used and not utf8.len(table.concat(record.cells, "\t")) then
      errors.raise(
        '%s, line %d: this is not UTF-8 text; give encoding = "windows-1252" or the like',
        source.path,
        record.line
      )
    end
  end
  return above, header
end

---@param source plateau.Source
---@param header plateau.Record
---@param settings table
---@param particular table fields of the layout
---@return plateau.Body
function soft.body(source, header, settings, particular)
  local common = { delimiter = "\t", skip = header.last_line, width = header.extent }
  return core.read_delimited(source, options.merge(spellings.missing_rules(settings.missing), common, particular))
end

---A DataSet describes its samples by listing subsets, such as those whose disease state is relapse.
---@param path string
---@param above plateau.Record[]
---@return string[] types
---@return table<string, table<string, string>> descriptions by type and sample
function soft.subsets(path, above)
  local subsets, types, descriptions = {}, {}, {}
  for _, record in ipairs(above) do
    local line = record.cells[1] or ""
    local key, value = line:match "^!subset_([%a_]+) *= *(.*)$"
    if line:find "^%^SUBSET" then
      subsets[#subsets + 1] = { line = record.line }
    elseif key and subsets[1] then
      subsets[#subsets]["its " .. key] = value
    end
  end
  for _, subset in ipairs(subsets) do
    local kind, samples, description = subset["its type"], subset["its sample_id"], subset["its description"]
    if not (kind and samples and description) or #types > MOST_TYPES then
      errors.raise(
        "%s, line %d: a subset lacks its type, samples or description; get the file again",
        path,
        subset.line
      )
    elseif not descriptions[kind] then
      types[#types + 1], descriptions[kind] = kind, {}
    end
    for sample in samples:gmatch "[^,%s]+" do
      local earlier = descriptions[kind][sample]
      descriptions[kind][sample] = earlier and earlier .. "; " .. description or description
    end
  end
  return types, descriptions
end

return soft
