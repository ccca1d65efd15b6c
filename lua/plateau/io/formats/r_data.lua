-- R's .rds and .RData files: data frames, and matrices of numbers.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local guarded = require "plateau.io.formats.guarded"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local r_data = {}

---@class plateau.RObject
---@field name string
---@field columns (plateau.Column|false)[] false where the kind is not understood
---@field names? string[]
---@field row_names? string[]
---@field reordered table<integer, string> the first level of each factor in which another would be the base here

local SECONDS = 86400

---A factor becomes text, so that it merges by what it says and is never taken for an amount.
---@param codes plateau.Vector
---@param levels string[]
---@return plateau.Column|false
local function as_factor(codes, levels)
  local valid, texts = errors.attempt(column.texts_at, levels, codes)
  return valid and texts
end

---@param part plateau.RPart
---@param levels? string[]
---@return plateau.Column|false
local function as_column(part, levels)
  if part.texts then
    return column.texts(part.texts)
  elseif part.kind == "unknown" or #part.columns ~= 1 then
    return false
  elseif levels then
    return as_factor(part.columns[1], levels)
  end
  local values = part.kind == "seconds" and core.recount(part.columns[1], { over = SECONDS }) or part.columns[1]
  return { type = part.kind == "numbers" and "number" or "date", values = values }
end

---@param object plateau.RObject
---@param part plateau.RPart
---@param dimension_names string[][]
local function fill_matrix(object, part, dimension_names)
  object.columns = list.map(part.columns, column.numbers)
  local row_names = dimension_names[1]
  object.row_names = row_names and row_names[1] ~= "" and row_names or nil
  object.names = dimension_names[2] or list.map(part.columns, function()
    return ""
  end)
end

---@param parts plateau.RPart[]
---@return plateau.RObject[]
local function assemble(parts)
  local objects, before = {}, {}
  for k, part in ipairs(parts) do
    local object, kind = objects[#objects], part.kind
    if kind == "object" then
      objects[#objects + 1], before = { name = part.texts[1], columns = {}, reordered = {} }, {}
    elseif kind == "levels" or kind == "dimensions" then
      before[kind] = part.texts or {}
    elseif kind == "dimension_names" then
      table.insert(before.dimensions or {}, part.texts)
    elseif object and (kind == "names" or kind == "row_names") then
      object[kind] = part.texts
    elseif object then
      local is_alone = #object.columns == 0 and (parts[k + 1] or { kind = "object" }).kind == "object"
      if is_alone and before.dimensions and kind == "numbers" then
        fill_matrix(object, part, before.dimensions)
      else
        table.insert(object.columns, as_column(part, before.levels))
        local first = before.levels and before.levels[1]
        object.reordered[#object.columns] = first
            and first ~= before.levels[core.text_order(before.levels)[1]]
            and first
          or nil
      end
      before = {}
    end
  end
  return objects
end

---@param objects plateau.RObject[]
---@param wanted? string
---@param path string
---@return plateau.RObject
local function choose(objects, wanted, path)
  local tables = list.filter(objects, function(object)
    return object.names and #object.columns > 0
  end)
  local names = list.pluck(tables, "name")
  if #tables == 0 then
    errors.raise("%s holds no data frame or matrix; in R, save one with saveRDS(as.data.frame(x), file)", path)
  elseif wanted and not list.positions(names)[wanted] then
    errors.raise(
      "%s has no table '%s'; it has %s",
      path,
      wanted,
      names[1] ~= "" and text.some(names, 20) or "one, without a name"
    )
  elseif not wanted and #tables > 1 then
    errors.raise("%s holds several tables; give option 'object' as one of %s", path, text.some(names, 20))
  end
  return tables[list.positions(names)[wanted] or 1]
end

---@param object plateau.RObject
---@param path string
---@return plateau.FileTable
local function as_table(object, path)
  local names, columns, notes = assert(object.names), object.columns, {}
  local rows = columns[1] and #columns[1].values
  for j = 1, math.max(#names, #columns) do
    if not (names[j] and columns[j]) or #columns[j].values ~= rows then
      local format =
        "%s: the column '%s' is no plain vector, factor or date; in R, convert it, and save the table alone"
      errors.raise(format, path, names[j] or j)
    end
  end
  local bases = list.map(list.keys(object.reordered), function(j)
    return ("%s (%s)"):format(names[j], object.reordered[j])
  end)
  if bases[1] then
    notes[1] = ("Factors are text, so a model's base is the first level in the alphabet, not R's: %s."):format(
      text.some(bases)
    )
  end
  if object.row_names and #object.row_names == rows then
    table.insert(names, 1, list.positions(names)["id"] and "row" or "id")
    table.insert(columns, 1, column.texts(object.row_names))
  end
  return { names = names, columns = columns, notes = notes }
end

---@param found plateau.FileTable with one gene a row
---@param named? string the column that names the genes
---@param path string
---@return plateau.FileTable
local function turned(found, named, path)
  local genes = found.columns[named and list.positions(found.names)[named] or not named and 1]
  if not genes or genes.type ~= "text" then
    errors.raise("%s has no row names; give option 'names', the column of text that names the genes", path)
  end
  local ids, samples, left_out = {}, {}, {}
  for j, source in ipairs(found.columns) do
    if source.type == "number" then
      ids[#ids + 1], samples[#ids + 1] = found.names[j], source.values
    elseif source ~= genes then
      left_out[#left_out + 1] = found.names[j]
    end
  end
  local names = list.map(genes.values, function(code)
    return genes.levels[code] or ""
  end)
  return {
    names = list.concat({ "id" }, names),
    columns = list.concat({ column.texts(ids) }, list.map(core.transpose(samples, #names), column.numbers)),
    notes = { left_out[1] and ("Left out as not being samples: %s."):format(text.some(left_out)) },
  }
end

---@param source plateau.Source
---@param settings table the options of `read`
---@return plateau.FileTable
function r_data.read(source, settings)
  local parts = guarded(core.read_r_data, source)
  local found = as_table(choose(assemble(parts), settings.object, source.path), source.path)
  return settings.transpose and turned(found, settings.names, source.path) or found
end

return r_data
