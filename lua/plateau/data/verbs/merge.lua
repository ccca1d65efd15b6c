-- Adds one frame's variables to another's rows, by a key.

local append = require "plateau.data.verbs.append"
local arrange = require "plateau.data.verbs.arrange"
local barcodes = require "plateau.data.barcodes"
local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local matching = require "plateau.data.verbs.merge.matching"
local notes = require "plateau.data.verbs.merge.notes"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local merge = {}

---@type plateau.Option[]
merge.options = {
  { name = "on", type = "varlist", required = true, help = "The key: the variables that identify a row." },
  { name = "other_on", type = "varlist", help = "The key's names in the other data, if they differ." },
  {
    name = "keep",
    type = "values",
    help = "The rows to keep: matched (the default), left or all; or any of Stata's master, using and match.",
  },
  { name = "assert", type = "values", help = "Stop unless every row is of these kinds." },
  { name = "keepusing", type = "varlist", help = "Add only these variables." },
  {
    name = "generate",
    type = "string",
    help = "A new variable: 1 only here, 2 only in the other data, 3 in both; with update, 4 filled and 5 at odds.",
  },
  {
    name = "relation",
    type = "string",
    choices = { "1:1", "m:1", "1:m" },
    help = "Stop if the key repeats on a side that is marked 1.",
  },
  { name = "suffix", type = "string", help = "Added to the other data's variables whose names are taken." },
  {
    name = "shared",
    type = "string",
    choices = { "agree", "first", "update", "replace" },
    default = "agree",
    help = "A variable in both: must agree, keeps its values, has its gaps filled, or takes the other's known values.",
  },
}

---@type table<string, string[]>
local KINDS = {
  ["1 masters"] = { "left_only" },
  ["2 usings"] = { "right_only" },
  ["3 matched matches"] = { "matched" },
  left = { "left_only", "matched" },
  all = { "left_only", "matched", "right_only" },
}

---@param given (string|number)[]
---@param option string
---@return table<string, boolean>
local function kinds_in(given, option)
  local set = {}
  for _, word in ipairs(list.words(table.concat(given, " "))) do
    local meant = list.filter(list.keys(KINDS), function(names)
      return (" " .. names):find(" " .. (word:find "^ma?$" and "mat" or word), 1, true)
    end)
    if #meant ~= 1 then
      errors.raise("merge: %s takes master, using, match, left or all, not '%s'", option, word)
    end
    for _, kind in ipairs(KINDS[meant[1]]) do
      set[kind] = true
    end
  end
  return set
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

---The other frame with the variables that are wanted of it, and its key named as ours.
---@param d plateau.Frame
---@param other plateau.Frame
---@param settings table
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
  if settings.keepusing then
    local wanted = list.concat(other_key, varlist.required(other, settings.keepusing, "merge"))
    other = other:keep(list.without(other.order, list.without(other.order, wanted)))
  end
  for _, name in ipairs(settings.suffix and list.without(other.order, other_key) or {}) do
    renamed[name] = d.columns[name] and name .. settings.suffix or nil
  end
  for k, name in ipairs(key) do
    renamed[other_key[k]] = other_key[k] ~= name and name or nil
  end
  return next(renamed) and other:rename(renamed) or other, key
end

---@class plateau.Merging
---@field d plateau.Frame
---@field other plateau.Frame
---@field key string[]
---@field kept table<string, boolean>
---@field joined plateau.Joined
---@field clashes string[] the variables in both frames that disagree
---@field changed plateau.Vector? where gaps are filled: 1 in a row that had one filled, 2 in one that disagrees

---@param self plateau.Merging
---@param settings table
local function check_pairs(self, settings)
  local joined, sides = self.joined, self.joined.sides
  for k, side in ipairs { "the data in memory", "the other data" } do
    if (settings.relation or ""):sub(2 * k - 1, 2 * k - 1) == "1" and sides[k].first > 0 then
      local message = "merge: rows %d and %d of %s have the same key; write m for that side"
      errors.raise(message, sides[k].first, sides[k].again, side)
    end
  end
  if joined.ambiguous > 0 then
    local shown = matching.shown(self.d, self.key, { joined.ambiguous })[1]
    local message = "merge: the key %s is in %d rows here and %d in the other data; drop repeats or extend the key"
    errors.raise(message, text.plain(shown), sides[1].ambiguous, sides[2].ambiguous)
  end
  local allowed = settings.assert and kinds_in(settings.assert, "assert")
  local counts = { left_only = #sides[1].lone, right_only = #sides[2].lone, matched = self.d.size - #sides[1].lone }
  for _, kind in ipairs(allowed and list.keys(counts) or {}) do
    if counts[kind] > 0 and not allowed[kind] then
      local message = "merge: assert fails: %d rows match, %d are only here, and %d only in the other data"
      errors.raise(message, counts.matched, counts.left_only, counts.right_only)
    end
  end
  if counts.matched == 0 and not (allowed or settings.generate) then
    local message = "merge: no key matches; these data have %s, and the other data %s"
    local ours, theirs = list.range(math.min(self.d.size, 3)), list.range(math.min(self.other.size, 3))
    errors.raise(
      message,
      text.some(matching.shown(self.d, self.key, ours)),
      text.some(matching.shown(self.other, self.key, theirs))
    )
  end
end

---A variable that both frames have.
---@param self plateau.Merging
---@param name string
---@param rule string
---@return plateau.Column
local function shared_column(self, name, rule)
  local ours, theirs, joined = self.d.columns[name], self.other.columns[name], self.joined
  if rule == "key" and matching.is_by_text(ours, theirs) then
    ours, theirs = column.as_text(ours), column.as_text(theirs)
  elseif rule ~= "agree" and matching.labels_clash(ours, theirs) then
    theirs = { type = theirs.type, values = theirs.values }
  end
  local model, recoded = append.reconciled(ours, theirs, name, "merge")
  local left, right = vector.at(ours.values, joined.left), vector.at(recoded, joined.right)
  local clashes = vector.where({ "unequal", left, right }, #left)
  if #clashes > 0 and rule == "agree" then
    local message = "merge: both sets of data have '%s', and they differ in row %d; drop one or give a suffix"
    errors.raise(message, name, joined.left[clashes[1]])
  elseif #clashes > 0 then
    table.insert(self.clashes, name)
  end
  if rule == "update" or rule == "replace" then
    local filled =
      { "both", { "untrue", { "missing", joined.left } }, { "above", { "missing", left }, { "missing", right } } }
    local own = { "max", filled, { "multiply", 2, { "unequal", left, right } } }
    self.changed = vector.of({ "max", own, self.changed or 0 }, #left)
  end
  local formula = rule == "first" and { "choose", { "missing", joined.left }, right, left }
    or rule == "replace" and { "otherwise", right, left }
    or { "otherwise", left, right }
  return column.with_values(model, vector.of(formula, #left))
end

local MARKS = { "Master only (1)", "Using only (2)", "Matched (3)", "Missing updated (4)", "Nonmissing conflict (5)" }

---@param self plateau.Merging
---@return plateau.Column
local function marker(self)
  local joined = self.joined
  local side =
    { "subtract", { "subtract", 3, { "missing", joined.left } }, { "multiply", 2, { "missing", joined.right } } }
  local values = vector.of({ "add", side, self.changed or 0 }, #joined.left)
  return { type = "number", values = values, value_labels = list.first(MARKS, self.changed and 5 or 3) }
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
  other, key = aligned(d, other, settings)
  local on_barcodes = {}
  if #key == 1 then
    d, other, on_barcodes = barcodes.align(d, other, key[1], (settings.relation or "1:1") ~= "1:1")
  end
  local self =
    { d = d, other = other, key = key, kept = kinds_in(settings.keep or { "matched" }, "keep"), clashes = {} }
  self.joined = matching.join(d, other, key, self.kept)
  check_pairs(self, settings)

  local joined, is_key, added, shared, made = self.joined, list.positions(key), {}, {}, {}
  for _, name in ipairs(other.order) do
    if not d.columns[name] then
      added[#added + 1] = name
    elseif not is_key[name] or self.kept.right_only and #joined.sides[2].lone > 0 then
      shared[#shared + 1], made[#made + 1] = name, shared_column(self, name, is_key[name] and "key" or settings.shared)
    end
  end
  local sources = list.append(d:gather(d.order, joined.left), other:gather(added, joined.right))
  local result = d:rebuilt(list.concat(d.order, added), sources, #joined.left):with(shared, made)
  if settings.generate then
    arrange.check_new(result, { settings.generate }, "merge")
    result = result:with({ settings.generate }, { marker(self) })
  end
  local repeats = joined.sides[1].first > 0 or joined.sides[2].first > 0
  local keys = list.concat(d.keys or {}, other.keys or {}, { repeats and key or nil })
  local remembered = { outcome = d.outcome or other.outcome, keys = keys[1] and keys }
  result = result:derive(options.merge(notes(self, settings), remembered))
  list.append(result.notes, on_barcodes)
  return result
end

return merge
