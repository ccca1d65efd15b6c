-- Files of the Gene Expression Omnibus: series matrices and platform annotations.

local column = require "plateau.data.column"
local core = require "plateau.core"
local delimited = require "plateau.io.delimited"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local typing = require "plateau.io.typing"

local geo = {}

local MOST_RECORDS, MOST_FIELDS = 100000, 5000

---Facts about samples that are worth a variable, beside their characteristics.
local FACTS = { ["!Sample_title"] = "title", ["!Sample_source_name_ch1"] = "source" }

---GEO puts quotes around a cell without doubling those inside, so they are taken off here.
---@param cell string
---@return string
local function unquoted(cell)
  local inner = cell:match '^"(.*)"$' or cell
  return inner:find "%S" and inner:match "^%s*(.*%S)" or ""
end

---The lines above a table, and the table's header.
---@param source plateau.Source
---@param table_name string
---@return plateau.Record[] above
---@return plateau.Record header
local function read_preamble(source, table_name)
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
    record.cells = list.map(record.cells, unquoted)
    local used = record == header or FACTS[record.cells[1]] or record.cells[1]:find "^!Sample_characteristics"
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
local function read_body(source, header, settings, particular)
  local common = { delimiter = "\t", skip = header.last_line, width = header.extent }
  return core.read_delimited(source, options.merge(delimited.missing(settings.missing), common, particular))
end

---The keys and values in a cell: "age: 61", or in old series "age: 61; stage: III".
---@param cell string
---@param fallback string the key of a cell that has none
---@return string[][]
local function characteristics_in(cell, fallback)
  local function split(text)
    local key, value = text:match "^([^:]+):(.*)$"
    return key and unquoted(key) ~= "" and { unquoted(key), unquoted(value) } or nil
  end
  local found = {}
  for piece in cell:gmatch "[^;]+" do
    local pair = piece:find ": " and split(piece)
    if not pair then
      return { split(cell) or { fallback, cell } }
    end
    found[#found + 1] = pair
  end
  return found
end

---The samples' facts and characteristics. A sample that lacks one has its others moved up a line in the file, so
---only the keys say which is which.
---@param path string
---@param above plateau.Record[]
---@param count integer of samples
---@return string[] keys
---@return table<string, table<integer, string>> values by key and sample
local function read_fields(path, above, count)
  local keys, values = {}, {}
  local function put(key, sample, value, line)
    local name, copy = key, 1
    while values[name] and values[name][sample] do
      copy = copy + 1
      name = key .. "_" .. copy
    end
    if not values[name] then
      keys[#keys + 1], values[name] = name, {}
    end
    if #keys > MOST_FIELDS or copy > 100 then
      errors.raise("%s, line %d: the samples have too many characteristics", path, line)
    end
    values[name][sample] = value
  end
  for _, record in ipairs(above) do
    local fact, channel = FACTS[record.cells[1]], record.cells[1]:match "^!Sample_characteristics_(ch%d)$"
    if (fact or channel) and (record.width <= count or record.extent > count + 1) then
      errors.raise(
        "%s, line %d: %d values for %d samples; get the file again",
        path,
        record.line,
        record.width - 1,
        count
      )
    end
    for sample = 1, (fact or channel) and count or 0 do
      local cell = record.cells[sample + 1]
      for _, pair in ipairs(fact and { { fact, cell } } or characteristics_in(cell, "characteristic")) do
        put(pair[1] .. ((channel or "ch1") == "ch1" and "" or "_" .. channel), sample, pair[2], record.line)
      end
    end
  end
  return keys, values
end

---Where each sample of the table stands in the lines above it.
---@param path string
---@param above plateau.Record[]
---@param ids string[]
---@return integer[]
local function match_samples(path, above, ids)
  for _, record in ipairs(above) do
    if record.cells[1] == "!Sample_geo_accession" then
      local positions = list.positions(table.move(record.cells, 2, record.extent, 1, {}))
      return list.map(ids, function(id)
        return positions[id] or errors.raise("%s, line %d: the table's sample %s is not listed", path, record.line, id)
      end)
    end
  end
  return list.range(#ids)
end

---@param source plateau.Source
---@param settings table
---@return plateau.FileTable
local function read_series(source, settings)
  local above, header = read_preamble(source, "!series_matrix_table")
  local ids = table.move(header.cells, 2, header.extent, 1, {})
  local body =
    read_body(source, header, settings, { transposed = true, text = { 1 }, ending = "!series_matrix_table_end" })
  local keys, values = read_fields(source.path, above, #ids)
  local samples, rules = match_samples(source.path, above, ids), delimited.missing(settings.missing)
  local missing = list.positions(list.concat(rules.missing, core.array(rules.codes)))
  local fields = list.map(keys, function(key)
    return column.texts(list.map(samples, function(sample)
      local value = values[key][sample] or ""
      return (missing[value] or missing[core.read_decimal(value)]) and "" or value
    end))
  end)
  local found = {
    names = list.concat({ "id" }, keys, body.names),
    columns = list.concat({ column.texts(ids) }, fields, body.columns),
    notes = {
      #body.names == 0 and "This series has no expression table; look among its supplementary files."
        or ("The probes are the %d variables from %s to %s."):format(
          #body.names,
          body.names[1],
          body.names[#body.names]
        ),
    },
  }
  local context = { path = source.path, notes = found.notes, dates = settings.dates, last_year = settings.last_year }
  context.mark, context.sure = ".", true
  function context.place(variable, row)
    return ("%s of sample %s"):format(found.names[variable], ids[row])
  end
  typing.settle(found.names, found.columns, context)
  return found
end

---@param source plateau.Source
---@param settings table
---@return plateau.FileTable
local function read_platform(source, settings)
  if settings.transpose then
    errors.raise("read: option 'transpose' does not apply to %s, which is a GEO platform", source.path)
  end
  local _, header = read_preamble(source, "!platform_table")
  -- Probes become names of variables, so they are text even where they look like numbers.
  local body =
    read_body(source, header, settings, { plain_quotes = true, text = { 1 }, ending = "!platform_table_end" })
  return { names = table.move(header.cells, 1, header.extent, 1, {}), columns = body.columns, notes = {} }
end

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function geo.read(source, settings)
  local is_series = core.load_source(source, 64):find "^[^%^]*!S"
  return (is_series and read_series or read_platform)(source, settings)
end

return geo
