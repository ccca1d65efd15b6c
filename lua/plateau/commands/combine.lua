-- Commands that combine datasets.

local append = require "plateau.data.append"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local merge = require "plateau.data.merge"
local options = require "plateau.base.options"
local read = require "plateau.io.read"
local session = require "plateau.commands.session"
local sources = require "plateau.commands.sources"
local spellings = require "plateau.commands.spellings"
local varlist = require "plateau.data.varlist"

---@param data plateau.Frame
---@param key string|string[]
---@param side string
local function require_unique(data, key, side)
  local columns, seen = list.map(varlist.names(data, key), function(name)
    return data:column(name)
  end), {}
  for row = 1, data.size do
    local cells = list.map(columns, function(values)
      return values[row] == values[row] and values[row] or ""
    end)
    local value = table.concat(
      list.map(cells, function(cell)
        return ("%q"):format(cell)
      end),
      " "
    )
    if seen[value] and not list.positions(cells)[""] then
      errors.raise("merge: rows %d and %d of %s have the same key; write m for that side", seen[value], row, side)
    end
    seen[value] = row
  end
end

---@param own table
---@param passed table
---@return plateau.Reply
local function merge_file(own, passed)
  local data, other = session.data(), sources.frame(own.using, passed)
  local here, there, key = tostring(own.on):match "^([1m]):([1m])%s+(.*)$"
  if here == "1" then
    require_unique(data, key, "the data in memory")
  end
  local merged = data:merge(other, options.merge(options.pick(merge.options, passed), { on = key }))
  if there == "1" then
    require_unique(other, own.other_on or key, "the other data")
  end
  return session.adopt(merged:derive { notes = list.concat(other.notes or {}, merged.notes) })
end

---@type plateau.CommandGroup
return {
  title = "Combining data",
  {
    name = "merge",
    summary = "Add another file's variables to the rows with the same key.",
    details = "Unmatched rows are reported and, unlike in Stata, dropped unless keep() says otherwise.",
    argument = {
      name = "on",
      type = "varlist",
      required = true,
      help = "The key. With 1:1, m:1 or 1:m before it, each side marked 1 is checked for repeats.",
    },
    options = { sources.USING },
    passes = list.concat(merge.options, read.options),
    spellings = { spellings.without_effect("nogenerate", "Has no effect: no _merge variable is made.") },
    examples = {
      "keep id gene*",
      "save genes.csv",
      "sysuse cohort",
      "drop gene*",
      "merge 1:1 id using genes.csv",
    },
    run = merge_file,
  },
  {
    name = "append",
    summary = "Add another file's rows below the data.",
    argument = options.merge(sources.FILE, { type = sources.USING.type }),
    passes = list.concat(append.options, read.options),
    examples = { "save first.csv", "sysuse validation", "append using first.csv, generate(added)" },
    run = function(own, passed)
      local other = sources.frame(own.file, passed)
      local longer = session.data():append(other, options.pick(append.options, passed))
      return session.adopt(longer:derive { notes = list.concat(other.notes or {}, longer.notes) })
    end,
  },
}
