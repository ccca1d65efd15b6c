-- Prints docs/reference.md from the declarations: build/plateau tools/reference.lua

local commands = require "plateau.commands"
local help = require "plateau.commands.help"
local list = require "plateau.base.list"

---@param name string of a file in tools/reference
---@return string[][]
local function calls_in(name)
  return dofile((arg[0]:gsub("%.lua$", "/" .. name .. ".lua")))
end

local TOPICS = { "syntax", "varlist", "expressions", "lua" } ---@type string[]

---The first command that lists each option, so that later ones can refer to it.
local homes = {}
local FEWEST_REFERRED = 5

---@param words string
---@return string
local function prose(words)
  return (words:gsub("[*<|`]", "\\%0"):gsub("%f[%w_]_", "\\_"))
end

---@param words string
---@return string
local function code(words)
  return (words:find "`" and "`` %s ``" or "`%s`"):format((words:gsub("|", "\\|")))
end

---@param header string
---@param rows string[][]
local function print_table(header, rows)
  if #rows > 0 then
    print(("| %s | %s |\n|---|---|"):format(header, header == "Subject" and "Entries" or "Meaning"))
    for _, row in ipairs(rows) do
      print(("| %s | %s |"):format(row[1], row[2]))
    end
    print()
  end
end

---@param name string
---@return string
local function link(name)
  return ("[%s](#%s)"):format(name, (name:gsub(" ", "-")))
end

---Parts the options into sentences that refer to a command's, and the rest.
---@param declared plateau.Option[]
---@return string[] references
---@return plateau.Option[] others
local function refer(declared)
  local names, order = {}, {}
  for _, option in ipairs(declared) do
    local home = homes[option]
    if home then
      order[#order + 1], names[home] = home, list.append(names[home] or {}, { code(option.name) })
    end
  end
  local referred = list.filter(list.unique(order), function(home)
    return #names[home] >= FEWEST_REFERRED
  end)
  local references = list.map(referred, function(home)
    return ("As in %s: %s."):format(link(home), table.concat(names[home], ", "))
  end)
  return references,
    list.filter(declared, function(option)
      return not list.positions(referred)[homes[option] or ""]
    end)
end

---@param command plateau.Command
local function print_command(command)
  print(("### %s\n\n    %s\n"):format(command.name, help.usage(command)))
  local short = command.shortest and ("It may be shortened to `%s`."):format(command.shortest)
  print(
    table.concat(
      list.concat({ prose(command.summary) }, { command.details and prose(command.details) }, { short }),
      " "
    ) .. "\n"
  )
  local references, others = refer(help.options(command))
  local rows = list.map(others, function(option)
    homes[option] = homes[option] or command.name
    return { code(help.spelling(option)), prose(help.spelled_meaning(option)) }
  end)
  if command.argument then
    table.insert(
      rows,
      1,
      { "*" .. prose(help.placeholder(command.argument) or "") .. "*", prose(help.argument_meaning(command)) }
    )
  end
  print_table("Argument or option", rows)
  for _, reference in ipairs(references) do
    print(reference .. "\n")
  end
  print("    . " .. table.concat(command.examples, "\n    . ") .. "\n")
end

---@param title string
---@param introduction string
---@param calls string[][]
local function print_calls(title, introduction, calls)
  print(("## %s\n\n%s\n"):format(title, introduction))
  print_table(
    "Call",
    list.map(calls, function(call)
      local declared = call[3] and require("plateau." .. call[3])[call[4] or "options"] or {}
      local references, others = refer(declared)
      local described = list.map(others, function(option)
        return code(option.name) .. ": " .. prose(help.meaning(option))
      end)
      return { code(call[1]), table.concat(list.concat({ call[2] }, described, references), "<br>") }
    end)
  )
end

print "# Reference\n"
print "`make docs` writes this page from the declarations behind `help`. Examples run after `sysuse cohort`.\n"
print_table(
  "Subject",
  list.concat(
    { { "Syntax", table.concat(list.map(TOPICS, link), ", ") } },
    list.map(commands.groups(), function(group)
      return {
        group.title,
        table.concat(
          list.map(group, function(command)
            return link(command.name)
          end),
          ", "
        ),
      }
    end),
    { { "Lua", "[the library](#the-library), [frames](#frames), [models](#models)" } }
  )
)
print "## Writing commands\n"
for _, name in ipairs(TOPICS) do
  print(("### %s\n"):format(name))
  for _, paragraph in ipairs(help.topics[name]) do
    if type(paragraph) == "string" then
      print(prose(paragraph) .. "\n")
    else
      print_table(
        "Form",
        list.map(paragraph, function(entry)
          return { name == "expressions" and entry[1] or code(entry[1]), prose(entry[2]) }
        end)
      )
    end
  end
end
for _, group in ipairs(commands.groups()) do
  print(("## %s\n"):format(group.title))
  list.map(group, print_command)
end
print_calls(
  "The library",
  '`require "plateau"` also works in stock `lua5.4`. Functions print nothing, and every result can be printed.',
  calls_in "library"
)
print_calls(
  "Frames",
  "A frame never changes. Methods return a new one, whose `notes` say what happened.",
  calls_in "frames"
)
print_calls("Models", "A positive coefficient is bad for the patient in both parts.", calls_in "models")
