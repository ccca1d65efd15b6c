-- Help for commands and options, from their declarations.

local commands = require "plateau.commands"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"

local help = {}

local PLACEHOLDERS = {
  number = "#",
  integer = "#",
  numbers = "numlist",
  string = "text",
  table = "...",
  variable = "varname",
}

local WIDEST_TERM = 26

---What stands for an option's value; nil for a switch.
---@param option plateau.Option|plateau.Argument
---@return string?
function help.placeholder(option)
  local first = options.types(option)[1]
  return first ~= "boolean" and (option.shown or option.choices and "name" or PLACEHOLDERS[first] or first) or nil
end

---An option as a Stata-style line writes it.
---@param option plateau.Option
---@return string
function help.spelling(option)
  local placeholder = help.placeholder(option)
  return placeholder and ("%s(%s)"):format(option.name, placeholder) or (option.default and "[no]" or "") .. option.name
end

---An option's sentence, with its choices and its default.
---@param option plateau.Option
---@return string
function help.meaning(option)
  local sentences, default = { option.help }, option.default
  sentences[#sentences + 1] = option.choices and "One of " .. table.concat(option.choices, ", ") .. "." or nil
  if type(default) == "table" then
    default = #default > 0 and table.concat(default, " ")
  end
  sentences[#sentences + 1] = option.required and "Required."
    or default == true and "On by default."
    or default and ("Default: %s."):format(default)
    or nil
  return table.concat(sentences, " ")
end

---The same for a Stata-style line, where the table { a = ..., b = ... } is written a(...) b(...).
---@param option plateau.Option
---@return string
function help.spelled_meaning(option)
  return (
    help.meaning(option):gsub("{ ([%w_]+ =[^{}]*)}", function(fields)
      return (
        fields
          :gsub("([%w_]+) = ?([^, ]*),?", function(name, value)
            return ("%s(%s)"):format(name, value ~= "" and value or "...")
          end)
          :gsub(" $", "")
      )
    end)
  )
end

---@param command plateau.Command with an argument
---@return string
function help.argument_meaning(command)
  return help.spelled_meaning(options.merge(command.argument, { required = false }))
end

---@param command plateau.Command
---@return string
function help.usage(command)
  local parts, argument = { command.name }, command.argument
  if argument then
    parts[2] = (argument.required and "%s" or "[%s]"):format(help.placeholder(argument))
  end
  local others, needs_options = 0, false
  for _, option in ipairs(commands.options(command)) do
    if option.name == "using" then
      parts[#parts + 1] = option.required and "using file" or "[using file]"
    else
      others, needs_options = others + 1, needs_options or option.required == true
    end
  end
  parts[#parts + 1] = command.takes_rows and "[if] [in]" or nil
  return table.concat(parts, " ") .. (needs_options and ", options" or others > 0 and " [, options]" or "")
end

---The options that help lists after the usage line.
---@param command plateau.Command
---@return plateau.Option[]
function help.options(command)
  return list.filter(commands.spelled_options(command), function(option)
    return option.name ~= "using"
  end)
end

---Terms, each with its meaning beside it.
---@param entries string[][]
---@param column? integer the width of the terms
---@return string
function help.definitions(entries, column)
  for _, entry in ipairs(not column and entries or {}) do
    column = math.max(column or 0, #entry[1] <= WIDEST_TERM and #entry[1] or 0)
  end
  local indent = (" "):rep((column or 0) + 4)
  local lines = list.map(entries, function(entry)
    -- Wrapping folds spaces, so a word as long as the indent holds the term's place.
    local meaning = text.wrap(("x"):rep(#indent - 1) .. " " .. entry[2], indent):sub(#indent + 1)
    local term = "  " .. entry[1]
    return term .. (#term + 2 > #indent and "\n" .. indent or indent:sub(#term + 1)) .. meaning
  end)
  return table.concat(lines, "\n")
end

---@param some plateau.Command[]
---@return string
local function summaries(some)
  local entries = list.map(some, function(command)
    return { command.name, command.summary }
  end)
  return help.definitions(entries)
end

---@param command plateau.Command
---@return string
local function page(command)
  local sections = { help.usage(command), text.wrap(command.summary .. " " .. (command.details or "")) }
  local entries = list.map(help.options(command), function(option)
    return { help.spelling(option), help.spelled_meaning(option) }
  end)
  if command.argument then
    sections[#sections + 1] =
      help.definitions { { help.placeholder(command.argument), help.argument_meaning(command) } }
  end
  sections[#sections + 1] = #entries > 0 and "Options\n" .. help.definitions(entries) or nil
  sections[#sections + 1] = "Examples, after 'sysuse cohort'\n  . " .. table.concat(command.examples, "\n  . ")
  sections[#sections + 1] = command.shortest and ("It may be shortened to '%s'."):format(command.shortest) or nil
  return table.concat(sections, "\n\n")
end

---Subjects that are not commands.
help.topics = require "plateau.commands.topics"

local TOPIC_OF = { foreach = "loops", forvalues = "loops", ["while"] = "loops", by = "syntax", bysort = "syntax" }

---@param topic plateau.Topic
---@return string
local function topic_page(topic)
  local paragraphs = list.map(topic, function(paragraph)
    return type(paragraph) == "string" and text.wrap(paragraph) or help.definitions(paragraph --[[@as string[][] ]])
  end)
  return table.concat(paragraphs, "\n\n")
end

---@return string
local function overview()
  local sections = list.map(commands.groups(), function(group)
    local by_family, entries = {}, {}
    for _, command in ipairs(group) do
      local first, second = commands.parts(command)
      if not by_family[first] then
        by_family[first] = { first, command.summary, members = {} }
        entries[#entries + 1] = by_family[first]
      end
      table.insert(by_family[first].members, second)
    end
    for _, entry in ipairs(entries) do
      local family = group.families and group.families[entry[1]]
      entry[2] = family and ("%s: %s."):format(family, table.concat(entry.members, ", ")) or entry[2]
    end
    return group.title .. "\n" .. help.definitions(entries, 11)
  end)
  local closing = "Type 'help' and a command for its options and examples, or 'help' and one of: %s."
  sections[#sections + 1] = text.wrap(closing:format(table.concat(list.keys(help.topics), ", ")))
  return table.concat(sections, "\n\n")
end

---@return string[]
function help.subjects()
  return list.concat(commands.names(), list.keys(help.topics))
end

---@param subject string? a command or a topic; without one, the list of commands
---@return string
function help.about(subject)
  local word, rest = (subject or ""):match "^%s*(%S+)(.*)$"
  if not word then
    return overview()
  end
  word = TOPIC_OF[word] or word
  if help.topics[word] then
    return topic_page(help.topics[word])
  end
  local family = list.concat(commands.family(word == "do" and "run" or word))
  if #family == 0 then
    local instead = require "plateau.commands.language.instead"(word)
    local hint = instead and "; " .. instead or errors.suggest(word, help.subjects())
    errors.raise("there is no help for '%s'%s", word, hint ~= "" and hint or "; 'help' alone lists the commands")
  elseif #family == 1 and not rest:find "%S" then
    return page(family[1])
  elseif rest:find "%S" then
    return page((commands.choose(family, rest)))
  end
  local plain = not select(2, commands.parts(family[1])) and table.remove(family, 1)
  local members = ("%s\n\nType 'help %s' and so on for more."):format(summaries(family), family[#family].name)
  return plain and page(plain) .. "\n\nSee also\n" .. members or members
end

return help
