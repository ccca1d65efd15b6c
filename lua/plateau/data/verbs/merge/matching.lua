-- Which rows of two frames have the same key.

local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"

local matching = {}

---Whether two sets of labels give one code different names.
---@param ours plateau.Column
---@param theirs plateau.Column
---@return boolean
function matching.labels_clash(ours, theirs)
  for code, label in pairs(theirs.value_labels and ours.value_labels or {}) do
    if (theirs.value_labels[code] or label) ~= label then
      return true
    end
  end
  return false
end

---Whether two keys can only meet as the text that they show. Otherwise numbers meet by code, whatever their labels.
---@param ours plateau.Column
---@param theirs plateau.Column
---@return boolean
function matching.is_by_text(ours, theirs)
  return ours.type ~= theirs.type or (ours.encoded or theirs.encoded or false) and matching.labels_clash(ours, theirs)
end

---A row that lacks part of its key has no partner.
---@param d plateau.Frame
---@param other plateau.Frame
---@param key string[]
---@param kept table<string, boolean>
---@return plateau.Joined
function matching.join(d, other, key, kept)
  local above, below = {}, {}
  for k, name in ipairs(key) do
    local ours, theirs = d.columns[name], other.columns[name]
    if ours.uneven or theirs.uneven then
      errors.raise(
        "merge: '%s' was read as numbers, which makes 1.10 and 1.1 one key; read it with text(%s)",
        name,
        name
      )
    elseif matching.is_by_text(ours, theirs) then
      ours, theirs = column.as_text(ours), column.as_text(theirs)
    end
    above[k], below[k] =
      ours.values, theirs.levels and column.recoded(theirs.values, theirs.levels, ours.levels) or theirs.values
  end
  return core.join_rows(above, d.size, below, other.size, kept)
end

---The keys of some rows, as a listing shows them.
---@param d plateau.Frame
---@param key string[]
---@param rows integer[]
---@return string[]
function matching.shown(d, key, rows)
  return list.map(rows, function(row)
    local parts = list.map(key, function(name)
      return column.show(d.columns[name], d.columns[name].values[row])
    end)
    return list.positions(parts)[""] and ("(no key in row %d)"):format(row) or table.concat(parts, "/")
  end)
end

return matching
