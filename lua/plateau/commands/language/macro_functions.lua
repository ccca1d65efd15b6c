-- Stata's functions for macros, which follow a colon: local n : word count `list'.

local column = require "plateau.data.column"
local core = require "plateau.core"
local display = require "plateau.commands.language.display"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"
local labels = require "plateau.data.verbs.labels"
local list = require "plateau.base.list"
local macros = require "plateau.commands.language.macros"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local words = require "plateau.commands.words"

---@param items string[]
---@return string
local function joined(items)
  local quoted = list.map(items, function(item)
    return item:find "%s" and '`"' .. item .. "\"'" or item
  end)
  return table.concat(quoted, " ")
end

---@param name string
---@return string[]
local function items_of(name)
  return macros.words(macros.get(name))
end

---@param name string
---@return plateau.Column
local function variable(name)
  return session.data():find(words.unquote(name))
end

---Each form's pattern, and its value from what that captures.
---@type { [1]: string, [2]: fun(...: string): any }[]
local FORMS = {}

---@param pattern string in which a space stands for any
---@param value fun(...: string): any
local function form(pattern, value)
  FORMS[#FORMS + 1] = { "^" .. pattern:gsub(" ", "%%s+") .. "$", value }
end

form("word count(.*)", function(content)
  return #macros.words(content)
end)
form("word (%d+) of(.*)", function(place, content)
  return macros.words(content)[tonumber(place)]
end)
form("var%l* l%l* (%S.*)", function(name)
  return variable(name).label
end)
form("val%l* l%l* (%S.*)", function(name)
  return variable(name).label_set or variable(name).value_labels and name
end)
form("lab%l* (%S+) (%S+)", function(set, code)
  local data, name = session.data(), set:match "^%((.*)%)$"
  local names = name and variable(name).value_labels
    or labels.sets(data)[set]
    or data.columns[set] and variable(set).value_labels
  return names and names[tonumber(code) or code] or code
end)
form("type (%S.*)", function(name)
  return variable(name).type == "text" and "strL" or "double"
end)
form("format (%S.*)", function(name)
  return variable(name).format or ({ text = "%9s", date = "%td", number = "%10.0g" })[variable(name).type]
end)
form("di (.*)", display.shown)
form("dis%l* (.*)", display.shown)
form("u?s?t?r?len%l* local (%S+)", function(name)
  return #macros.get(name)
end)
form("list sizeof (%S+)", function(name)
  return #items_of(name)
end)
form("list uniq (%S+)", function(name)
  return joined(list.unique(items_of(name)))
end)
form("list sort (%S+)", function(name)
  local items = items_of(name)
  table.sort(items)
  return joined(items)
end)
form('list posof "(.*)" in (%S+)', function(item, name)
  return list.positions(items_of(name))[item] or 0
end)
form("list ([%w_]+) in ([%w_]+)", function(some, all)
  return list.without(items_of(some), items_of(all))[1] and 0 or 1
end)
form("list ([%w_]+)%s*([-|&])%s*([%w_]+)", function(left, operator, right)
  local a, b = items_of(left), items_of(right)
  local only_a = list.without(a, b)
  return joined(
    operator == "-" and only_a or operator == "&" and list.without(a, only_a) or list.concat(a, list.without(b, a))
  )
end)
form('subinstr local (%S+) "([^"]*)" "([^"]*)"([,%sa-z]*)', function(name, old, new, more)
  local subinstr = require("plateau.data.expression.functions")[more:find "word" and "subinword" or "subinstr"].each
  return assert(subinstr)(macros.get(name), old, new, more:find "all" and math.huge or 1)
end)
form('dir (.-) files "([^"]*)".*', function(folder, glob)
  folder = words.expand_home(macros.unquoted(folder))
  local matches = varlist.matcher(glob)
  return joined(list.filter(files.list(folder), function(name)
    return matches(name) and core.file_kind(folder .. "/" .. name) == "file"
  end))
end)

---@param call string the text after the colon
---@return string
return function(call)
  for _, each in ipairs(FORMS) do
    local captures = { words.trim(call):match(each[1]) }
    if captures[1] then
      local value = each[2](table.unpack(captures))
      return type(value) == "number" and column.digits(value) or value or ""
    end
  end
  return errors.raise(
    "plateau does not have the macro function '%s'; see 'help macros'",
    text.shorten(text.plain(words.trim(call)), 40)
  ) --[[@as any]]
end
