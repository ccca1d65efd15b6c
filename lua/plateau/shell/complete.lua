-- What Tab does: completes commands, options, variables, files and Lua names.

local commands = require "plateau.commands"
local host = require "plateau.host"
local list = require "plateau.base.list"
local session = require "plateau.commands.session"
local text = require "plateau.base.text"
local translate = require "plateau.shell.translate"
local words = require "plateau.commands.words"

local MOST_SHOWN = 48

---The word being typed, and the words that might be meant, each with the text that follows it when it is the only one.
---@alias plateau.Offer { word: string, names: string[], ending: string|fun(name: string): string }

---Names with control characters are left out, since they would drive the terminal.
---@param word string
---@param names string[]
---@return string[]
local function starting_with(word, names)
  return list.filter(names, function(name)
    return name:sub(1, #word) == word and text.plain(name) == name
  end)
end

---@param typed string
---@return plateau.Offer
local function variables(typed)
  local word = typed:match '"([^"]*)$'
  word = word and select(2, words.mask(typed, true)) and word or typed:match '[^%s,("=<>!&|+*/]*$'
  word = word:gsub("^i%.", "")
  return { word = word, names = session.state.data and session.state.data.order or {}, ending = "" }
end

---@param typed string
---@return plateau.Offer
local function files(typed)
  local _, quote = words.mask(typed, true)
  local word = quote and typed:sub(quote + 1) or typed:match "[^%s(]*$"
  local function ending(name)
    return quote and not name:find "/$" and typed:sub(quote, quote) or ""
  end
  word = words.expand_home(word)
  return { word = word, names = host.files(word:gsub("[*?[\\]", "\\%0") .. "*"), ending = ending }
end

---@param option plateau.Argument|plateau.Option|nil
---@param typed string
---@return plateau.Offer?
local function values(option, typed)
  local types = option and words.types(option) or {}
  local names = option and (option.choices or option.complete and option.complete())
  if names then
    return { word = typed:match "[%w_]*$", names = names, ending = "" }
  elseif types.file then
    return files(typed)
  elseif types.variable or types.varlist or types.string then
    return variables(typed)
  end
end

---@param command plateau.Command
---@param typed string
---@param in_lua boolean
---@return plateau.Offer
local function option_names(command, typed, in_lua)
  local names, endings = {}, {}
  for i, option in ipairs((in_lua and commands.options or commands.spelled_options)(command)) do
    names[i], endings[option.name] = option.name, in_lua and " = " or option.type == "boolean" and " " or "("
  end
  local function ending(name)
    return endings[name]
  end
  return { word = typed:match "[%w_]*$", names = names, ending = ending }
end

---@param command plateau.Command
---@param name string?
---@return plateau.Option?
local function option_named(command, name)
  return name and words.option(commands.spelled_options(command), name, command.name)
end

---@param family plateau.Command[]
---@param rest string
---@return plateau.Offer?
local function in_command(family, rest)
  local members = {}
  for _, command in ipairs(family) do
    members[#members + 1] = select(2, commands.parts(command))
  end
  local word = rest:match "^%s+([%w_]*)$"
  if word and (#members == #family or word ~= "" and starting_with(word, members)[1]) then
    return { word = word, names = members, ending = " " }
  end
  local command, body = commands.choose(family, rest)
  local masked, open = words.mask(body)
  if masked:find "," and open then
    return values(option_named(command, body:sub(1, open - 1):match "([%w_]+)%s*$"), body)
  elseif masked:find "," then
    return option_names(command, body, false)
  elseif masked:find "%susing%s" then
    return files(body)
  end
  return masked:find "%sif%s" and variables(body) or values(command.argument, body)
end

---@param typed string
---@return plateau.Offer?
local function in_lua(typed)
  local masked, quote = words.mask(typed, true)
  local first, second, call = masked:match "([%w_]+)%.?([%w_]*)%s*([{(\"'][^})]*)$"
  local family = first and commands.family(first) or {}
  if #family > 0 and (quote or call:find "[{,]%s*[%w_]*$") then
    local command = commands.choose(family, second)
    local option = option_named(command, masked:match "[{,]%s*([%w_]+)%s*=[^,]*$") or command.argument
    return quote and values(option, typed) or option_names(command, typed, true)
  elseif quote then
    return files(typed)
  end
  local path, word = typed:match "([%w_.]-)[.:]?([%w_]*)$"
  local owner = _G ---@type any
  for key in path:gmatch "[%w_]+" do
    owner = type(owner) == "table" and owner[key] or nil
  end
  local names = path == "" and commands.names() or {}
  local class = getmetatable(owner)
  for _, fields in ipairs { owner, class and class.__index } do
    for key in pairs(type(fields) == "table" and fields or {}) do
      names[#names + 1] = type(key) == "string" and not key:find "^__" and key or nil
    end
  end
  table.sort(names)
  return { word = word, names = list.unique(names), ending = "" }
end

---@param typed string
---@return plateau.Offer?
local function offer(typed)
  local word = typed:match "^%s*([%w_]*)$"
  local family, rest = translate.opening(typed)
  if word then
    local names = commands.names()
    return starting_with(word, names)[1] and { word = word, names = names, ending = " " } or in_lua(typed)
  end
  return #family > 0 and not rest:find "^%s*[{=]" and in_command(family, rest) or in_lua(typed)
end

---@param names string[]
---@return string
local function common_start(names)
  local start = names[1]
  for _, name in ipairs(names) do
    while name:sub(1, #start) ~= start do
      start = start:sub(1, (utf8.len(start) and utf8.offset(start, -1) or #start) - 1)
    end
  end
  return start
end

---@param names string[]
---@return string
local function listing(names)
  local shown = table.concat(names, " ", 1, math.min(#names, MOST_SHOWN))
  local more = #names - MOST_SHOWN
  return text.wrap(shown) .. (more > 0 and ("\n(and %s; type more)"):format(text.count(more, "other")) or "")
end

---@param typed string the line up to the cursor
---@return string? insertion
---@return string? choices
return function(typed)
  local found = offer(typed)
  local names = found and starting_with(found.word, found.names) or {}
  if not found or #names == 0 then
    return nil
  end
  local word = found.word
  if #names == 1 then
    local ending = found.ending
    return names[1]:sub(#word + 1) .. (type(ending) == "string" and ending or ending(names[1]))
  end
  local insertion = common_start(names):sub(#word + 1)
  return insertion, insertion == "" and listing(names) or nil
end
