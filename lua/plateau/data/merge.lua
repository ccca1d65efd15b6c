-- Adds one frame's variables to another's rows, by a key.

local append = require "plateau.data.append"
local column = require "plateau.data.column"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

local merge = {}

local MISSING = 0 / 0

---@type plateau.Option[]
merge.options = {
  { name = "on", type = "varlist", required = true, help = "The key: the variables that identify a row." },
  { name = "other_on", type = "varlist", help = "The key's names in the other data, if they differ." },
  {
    name = "keep",
    type = "string",
    choices = { "matched", "left", "all" },
    default = "matched",
    help = "The rows to keep: those in both sets, all of the first set, or all of both.",
  },
  { name = "suffix", type = "string", help = "Added to the other data's variables whose names are taken." },
}

---@class plateau.Keys
---@field of (string|false)[] each row's key as a listing shows it; false if part of it is missing
---@field rows table<string, integer[]>

---@param d plateau.Frame
---@param names string[]
---@param other plateau.Frame labelled codes meet its plain numbers as numbers, and anything else as labels
---@return plateau.Keys
local function keys_of(d, names, other)
  local keys, as_code = { of = {}, rows = {} }, {}
  for _, name in ipairs(names) do
    local ours, theirs = d.columns[name], other.columns[name]
    as_code[name] = ours.value_labels and theirs.type == "number" and not theirs.value_labels
  end
  for row = 1, d.size do
    local parts = list.map(names, function(name)
      local source = d.columns[name]
      return column.show(as_code[name] and { type = "number" } or source, source.values[row])
    end)
    local key = not list.positions(parts)[""] and table.concat(parts, "\0")
    keys.of[row] = key
    if key then
      keys.rows[key] = keys.rows[key] or {}
      table.insert(keys.rows[key], row)
    end
  end
  return keys
end

---@param keys plateau.Keys
---@param rows integer[]
---@return string[]
local function shown_keys(keys, rows)
  return list.map(rows, function(row)
    return keys.of[row] and keys.of[row]:gsub("\0", "/") or ("(no key in row %d)"):format(row)
  end)
end

---@param keys plateau.Keys
---@param other plateau.Keys
---@return integer[] unmatched the rows with no partner
---@return integer[] repeated the first row of each key that has several partners
local function survey(keys, other)
  local unmatched, several = {}, {}
  for row, key in ipairs(keys.of) do
    local partners = other.rows[key]
    if not partners then
      unmatched[#unmatched + 1] = row
    elseif #partners > 1 and #keys.rows[key] > 1 then
      local message = "merge: the key %s is in %d rows here and %d in the other data; drop repeats or extend the key"
      errors.raise(message, text.plain(shown_keys(keys, { row })[1]), #keys.rows[key], #partners)
    elseif #partners > 1 then
      several[#several + 1] = row
    end
  end
  return unmatched, several
end

---These variables in these rows, where a row past the last is missing.
---@param d plateau.Frame
---@param names string[]
---@param rows integer[]
---@return plateau.Column[]
local function gathered(d, names, rows)
  local blank = list.positions(rows)[d.size + 1] and frame.new({}, {}):derive { size = 1 }
  local taken = (blank and append.stacked(d, blank, names, "merge") or d:derive { order = names }):take(rows)
  return list.map(names, function(name)
    return taken.columns[name]
  end)
end

---The two slips in merging a file that has one gene a row.
---@param d plateau.Frame
---@param other plateau.Frame
---@param name string a key that the other frame lacks
local function refuse_lost_key(d, other, name)
  local source = d.columns[name]
  local as_names = list.filter(column.distinct(source), function(value)
    return other.columns[column.show(source, value)]
  end)
  local advice = as_names[1] and "its variables are named like your keys, so read it with transpose and " or ""
  if as_names[1] or other.columns.id then
    errors.raise("merge: the other data have no '%s'; %sgive other_on = \"id\"", name, advice)
  end
end

---The other frame with its key named as ours. A key that must hold both sides' numbers and text becomes text.
---@param d plateau.Frame
---@param other plateau.Frame
---@param settings table
---@return plateau.Frame d
---@return plateau.Frame other
---@return string[] key
local function aligned(d, other, settings)
  local key = varlist.required(d, settings.on, "merge")
  if #key == 1 and not settings.other_on and not other.columns[key[1]] then
    refuse_lost_key(d, other, key[1])
  end
  local other_key, renamed = varlist.required(other, settings.other_on or key, "merge"), {}
  if #key ~= #other_key then
    errors.raise("merge: on names %d variables and other_on %d", #key, #other_key)
  end
  for _, name in ipairs(list.without(other.order, other_key)) do
    renamed[name] = settings.suffix and d.columns[name] and name .. settings.suffix or nil
  end
  for k, name in ipairs(key) do
    renamed[other_key[k]] = other_key[k] ~= name and name or nil
    local ours, theirs = d.columns[name], other.columns[other_key[k]]
    if settings.keep == "all" and ours.type ~= theirs.type then
      d, other = d:decode { name }, other:decode { other_key[k] }
    end
  end
  return d, next(renamed) and other:rename(renamed) or other, key
end

---Variables that both frames have must agree wherever both know them; each then fills the other's gaps.
---@param d plateau.Frame
---@param other plateau.Frame
---@param name string
---@param left integer[]
---@param right integer[]
---@return plateau.Column
local function shared_column(d, other, name, left, right)
  local both = append.stacked(d, other, { name }, "merge").columns[name]
  local values = list.map(left, function(row, i)
    local ours, theirs = row <= d.size and both.values[row] or MISSING, both.values[d.size + right[i]] or MISSING
    if ours == ours and theirs == theirs and ours ~= theirs then
      local message = "merge: both sets of data have '%s', and they differ in row %d; drop one or give a suffix"
      errors.raise(message, name, row)
    end
    return ours == ours and ours or theirs
  end)
  return column.with_values(both, core.vector(values))
end

---@param ours plateau.Keys
---@param theirs plateau.Keys
---@param keep string
---@return integer[] left each result row's row in the first frame, or one past its last
---@return integer[] right
local function pair_rows(ours, theirs, keep)
  local left, right = {}, {}
  for row, key in ipairs(ours.of) do
    for _, partner in ipairs(theirs.rows[key] or keep ~= "matched" and { #theirs.of + 1 } or {}) do
      left[#left + 1], right[#right + 1] = row, partner
    end
  end
  for row, key in ipairs(keep == "all" and theirs.of or {}) do
    if not ours.rows[key] then
      left[#left + 1], right[#right + 1] = #ours.of + 1, row
    end
  end
  return left, right
end

---Rows keep the first frame's order. The result's `unmatched` lists each side's keys that found no partner.
---@param d plateau.Frame
---@param other plateau.Frame
---@param given table see `merge.options`
---@return plateau.Frame
function merge.run(d, other, given)
  frame.check(other, "merge")
  local settings = options.check(merge.options, given, "merge")
  local key
  d, other, key = aligned(d, other, settings)
  local ours, theirs = keys_of(d, key, other), keys_of(other, key, d)
  local lone, several = survey(ours, theirs)
  local unmatched = { left = shown_keys(ours, lone), right = shown_keys(theirs, (survey(theirs, ours))) }
  if #lone == d.size then
    local message = "merge: no key matches; these data have %s, and the other data %s"
    errors.raise(message, text.some(unmatched.left, 3), text.some(unmatched.right, 3))
  end

  local left, right = pair_rows(ours, theirs, settings.keep)
  local added = list.without(other.order, d.order)
  local shared = list.without(other.order, settings.keep == "all" and added or list.concat(added, key))
  local result = d:derive({ size = #left, rearranged = true })
    :with(list.concat(d.order, added), list.concat(gathered(d, d.order, left), gathered(other, added, right)))
    :with(
      shared,
      list.map(shared, function(name)
        return shared_column(d, other, name, left, right)
      end)
    )

  local notes = { ("%d of %s matched on %s."):format(d.size - #lone, text.count(d.size, "row"), text.some(key)) }
  local function note(keys, format, kept)
    notes[#notes + 1] = keys[1]
      and format:format(text.count(#keys, "row"), kept and "kept" or "dropped", text.some(keys))
  end
  note(unmatched.left, "%s only in the first data, %s: %s.", settings.keep ~= "matched")
  note(unmatched.right, "%s only in the other data, %s: %s.", settings.keep == "all")
  note(shown_keys(ours, several), "%s with several partners, %s once for each: %s.", true)
  return result:derive { notes = notes, unmatched = unmatched, outcome = d.outcome or other.outcome }
end

return merge
