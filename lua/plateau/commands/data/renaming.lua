-- The command that renames variables: one, a group, or all that match a pattern.

local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local words = require "plateau.commands.words"

---The new name of one that matches a pattern: each * of the new pattern is what that * of the old one stood for.
---@param name string
---@param old string
---@param new string
---@return string
local function carried(name, old, new)
  local stars = select(2, old:gsub("%*", ""))
  if stars > 3 or old:find "[?#]" or select(2, new:gsub("%*", "")) ~= stars then
    errors.raise "rename: a pattern may have up to three *, and the new one needs as many"
  end
  local parts, k = { name:match("^" .. old:gsub("[^%w*]", "%%%0"):gsub("%*", "(.-)") .. "$") }, 0
  return (new:gsub("%*", function()
    k = k + 1
    return parts[k]
  end))
end

---@param data plateau.Frame
---@param own table
---@return table<string, string>
local function new_names(data, own)
  local change, renamed = own.lower and string.lower or own.upper and string.upper, {}
  if change then
    for _, name in ipairs(varlist.required(data, own.names, "rename")) do
      renamed[name] = change(name)
    end
    return renamed
  end
  local parts = type(own.names) == "table" and own.names or words.split((own.names:gsub("%)%(", ") (")))
  if #parts ~= 2 then
    errors.raise "rename: give the old name and the new one, with quotes around a name that has spaces"
  end
  local old, new = table.unpack(list.map(parts, words.unquote))
  if not data.columns[old] and old:find "^%(.*%)$" then
    local names, targets = varlist.required(data, old:sub(2, -2), "rename"), words.names(new:match "^%((.*)%)$" or new)
    for k, name in ipairs(names) do
      renamed[name] = #targets == #names and targets[k]
        or errors.raise("rename: %s needed", text.count(#names, "new name"))
    end
  elseif not data.columns[old] and old:find "%*" then
    for _, name in ipairs(varlist.required(data, old, "rename")) do
      renamed[name] = carried(name, old, new)
    end
  else
    renamed[old] = new
  end
  return renamed
end

---@type plateau.Command
return {
  name = "rename",
  shortest = "ren",
  summary = "Give variables other names.",
  argument = {
    name = "names",
    type = "varlist",
    shown = "old new",
    required = true,
    help = "Two names, two lists in parentheses, or two patterns with *.",
  },
  options = {
    { name = "lower", type = "boolean", help = "Put the listed variables' names in lower case." },
    { name = "upper", type = "boolean", help = "Or in upper case." },
  },
  examples = { "rename wbc white_cells", "rename (age sex) (years gender)", "rename gene* g*" },
  run = function(own)
    local data = session.data()
    local renamed = new_names(data, own)
    local olds = list.keys(renamed)
    local says = #olds == 1 and ("%s to %s"):format(olds[1], renamed[olds[1]]) or text.count(#olds, "variable")
    return session.adopt(data:rename(renamed), ("Renamed %s."):format(says))
  end,
}
