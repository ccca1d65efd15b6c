-- What the commands that add a model's results to the data have in common.

local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"

local new_variables = {}

---@type plateau.Option[]
new_variables.options = {
  { name = "prefix", type = "string", help = "Put this before each new name." },
  { name = "replace", type = "boolean", help = "Overwrite variables of the same names." },
}

---@param found plateau.Frame with the rows of the current data
---@param wanted { source: string, name: string, label: string }[] its columns
---@param own { prefix: string?, replace: boolean? }
---@param owner string
---@return plateau.Reply
function new_variables.add(found, wanted, own, owner)
  local data, names, columns, added = session.data(), {}, {}, {}
  for j, one in ipairs(wanted) do
    names[j] = (own.prefix or "") .. one.name
    columns[j], added[j] = options.merge(found.columns[one.source], { label = one.label }), { names[j], one.label }
    if data.columns[names[j]] and not own.replace then
      errors.raise("%s: '%s' exists already; add ', replace', or choose other names with prefix()", owner, names[j])
    end
  end
  data = data:with(names, columns)
  local definitions = require("plateau.commands.help").definitions(added)
  local says = { ("Made %s:\n%s"):format(text.count(#names, "variable"), definitions), tostring(data:summarize(names)) }
  list.append(
    says,
    list.map(found.notes or {}, function(note)
      return text.wrap(note, "  ")
    end)
  )
  return { value = found, says = table.concat(says, "\n\n"), sets = { data = data } }
end

return new_variables
