-- Files of the Gene Expression Omnibus: series matrices, DataSets and platform annotations.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local soft = require "plateau.io.formats.soft"
local spellings = require "plateau.io.spellings"
local typing = require "plateau.io.typing"

local geo = {}

local MOST_FIELDS = 5000
local unquoted = soft.unquoted

---Facts about samples that are worth a variable, beside their characteristics.
local FACTS = { ["!Sample_title"] = "title", ["!Sample_source_name_ch1"] = "source" }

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

---One row a sample: its identifier, its facts and the probes.
---@param source plateau.Source
---@param settings table
---@param ids string[]
---@param samples (integer|string)[] where each stands in `values`
---@param keys string[] the facts
---@param values table<string, table<integer|string, string>> by key and sample
---@param body plateau.Body
---@return plateau.FileTable
local function samples_table(source, settings, ids, samples, keys, values, body)
  local rules, probes = spellings.missing_rules(settings.missing), body.texts[1]
  local missing = list.positions(list.concat(rules.missing, core.array(rules.codes)))
  local fields = list.map(keys, function(key)
    return column.texts(list.map(samples, function(sample)
      local value = values[key][sample] or ""
      return (missing[value] or missing[core.read_decimal(value)]) and "" or value
    end))
  end)
  local found = {
    names = list.concat({ "id" }, keys, probes),
    columns = list.concat({ column.texts(ids) }, fields, body.columns),
    notes = {
      #probes == 0 and "This series has no expression table; look among its supplementary files."
        or ("The probes are the %d variables from %s to %s."):format(#probes, probes[1], probes[#probes]),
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
local function read_series(source, settings)
  local above, header = soft.preamble(source, "!series_matrix_table")
  local ids = table.move(header.cells, 2, header.extent, 1, {})
  local body =
    soft.body(source, header, settings, { transposed = true, text = { 1 }, ending = "!series_matrix_table_end" })
  local keys, values = read_fields(source.path, above, #ids)
  return samples_table(source, settings, ids, match_samples(source.path, above, ids), keys, values, body)
end

---@param source plateau.Source
---@param settings table
---@return plateau.FileTable
local function read_dataset(source, settings)
  local above, header = soft.preamble(source, "!dataset_table")
  local ids, describing = {}, {}
  for j = 2, header.extent do
    local is_sample = header.cells[j]:find "^GSM%d+$"
    table.insert(is_sample and ids or describing, is_sample and header.cells[j] or j)
  end
  local particular = { transposed = true, plain_quotes = true, text = { 1 }, ignored = describing }
  local body = soft.body(source, header, settings, options.merge(particular, { ending = "!dataset_table_end" }))
  local keys, values = soft.subsets(source.path, above)
  return samples_table(source, settings, ids, ids, keys, values, body)
end

---@param source plateau.Source
---@param settings table
---@return plateau.FileTable
local function read_platform(source, settings)
  if settings.transpose then
    errors.raise("read: option 'transpose' does not apply to %s, which is a GEO platform", source.path)
  end
  local _, header = soft.preamble(source, "!platform_table")
  -- Probes become names of variables, so they are text even where they look like numbers.
  local body =
    soft.body(source, header, settings, { plain_quotes = true, text = { 1 }, ending = "!platform_table_end" })
  return { names = table.move(header.cells, 1, header.extent, 1, {}), columns = body.columns, notes = {} }
end

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function geo.read(source, settings)
  local start = "\n" .. core.load_source(source, 4096)
  local reader = start:sub(1, 64):find "^[^%^]*!S" and read_series or start:find "[\n\r\xBF]%^DATASET" and read_dataset
  return (reader or read_platform)(source, settings)
end

return geo
