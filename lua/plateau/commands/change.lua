-- Commands that change the data in memory.

local compute = require "plateau.data.compute"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local recipe = require "plateau.data.recipe"
local session = require "plateau.commands.session"
local specs = require "plateau.commands.specs"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local words = require "plateau.commands.words"

local VARIABLES = { name = "variables", type = "varlist", required = true, help = "The variables." }
local ASSIGNMENT = {
  name = "assignment",
  type = "string",
  shown = "name = expression",
  required = true,
  help = "See 'help expressions'.",
}
local STORAGE = list.positions { "byte", "int", "long", "float", "double", "str" }

---The two sides of `name = expression`. A Stata storage type before the name is passed over.
---@param assignment string
---@param owner string
---@return string name
---@return string expression
local function sides(assignment, owner)
  local equals = words.mask(assignment):find "=" or 0
  local before = words.split(assignment:sub(1, math.max(equals - 1, 0)))
  local typed = #before == 2 and STORAGE[before[1]:match "^%l*"]
  if #before ~= 1 and not typed or not assignment:find("^=%s*[^=%s]", equals) then
    errors.raise("%s: write a name, one =, and an expression, as in: %s old = age > 60", owner, owner)
  end
  return words.unquote(before[#before]), assignment:sub(equals + 1)
end

---@param verb "keep"|"drop"
---@param examples string[]
---@return plateau.Command
local function choosing(verb, examples)
  return {
    name = verb,
    summary = verb == "keep" and "Keep only some variables, or some rows." or "Drop some variables, or some rows.",
    details = "A condition that meets a missing value is never true.",
    argument = options.merge(VARIABLES, { required = false }),
    takes_rows = true,
    examples = examples,
    run = function(own)
      if (own.variables == nil) == (own.where == nil) then
        errors.raise("%s takes either variables or 'if', as in: %s", verb, table.concat(examples, "; or: "))
      end
      local data = session.data()
      return session.adopt(data[own.where and verb .. "_if" or verb](data, own.where or own.variables))
    end,
  }
end

---A command that changes variables' type, in place or in a copy.
---@param command table the fields that differ
---@return plateau.Command
local function converting(command)
  return options.merge(command, {
    argument = VARIABLES,
    options = {
      { name = "generate", type = "string", help = "Put the result in a new variable of this name." },
      { name = "replace", type = "boolean", help = "Change the variables themselves, as happens by default." },
    },
    run = function(own, passed)
      local data = session.data()
      local names = varlist.names(data, own.variables)
      if own.generate then
        if #names > 1 then
          errors.raise("%s: generate() names one variable, so convert one at a time", command.name)
        end
        data, names = data:generate(own.generate, data:find(names[1])):derive {}, { own.generate }
      end
      local converted = data[command.name](data, names, passed)
      return session.adopt(converted, not converted.notes and ("Converted %s."):format(text.some(names)) or nil)
    end,
  })
end

---@param own table
---@return plateau.Reply
local function label(own)
  local data, parts = session.data(), words.split(own.label)
  if #parts ~= 2 then
    errors.raise 'label: give a variable and a quoted text, as in: label variable age "Age at diagnosis"'
  end
  local name = words.unquote(parts[1])
  local labelled = options.merge(data:find(name), { label = words.unquote(parts[2]) })
  return session.adopt(data:with({ name }, { labelled }), ("Labelled %s."):format(name))
end

---@type plateau.CommandGroup
return {
  title = "Changing data",
  {
    name = "generate",
    shortest = "g",
    summary = "Make a variable from an expression.",
    argument = ASSIGNMENT,
    takes_rows = true,
    passes = compute.generate_options,
    examples = { "generate log_wbc = log(wbc)", "generate old = age > 60" },
    run = function(own, passed)
      local name, source = sides(own.assignment, "generate")
      return session.adopt(session.data():generate(name, source, passed), ("Made %s."):format(name))
    end,
  },
  {
    name = "replace",
    summary = "Change a variable's values.",
    argument = ASSIGNMENT,
    takes_rows = true,
    passes = compute.replace_options,
    examples = { "replace wbc = 100 if wbc > 100" },
    run = function(own, passed)
      local name, source = sides(own.assignment, "replace")
      return session.adopt(session.data():replace(name, source, passed))
    end,
  },
  choosing("keep", { "keep id-gene20", "keep if age >= 40" }),
  choosing("drop", { "drop gene1??", "drop if missing(wbc)" }),
  {
    name = "rename",
    shortest = "ren",
    summary = "Give a variable another name.",
    argument = { name = "names", type = "varlist", shown = "old new", required = true, help = "The two names." },
    examples = { "rename wbc white_cells" },
    run = function(own)
      local names = words.names(own.names)
      if #names ~= 2 then
        errors.raise "rename: give the old name and the new one, with quotes around a name that has spaces"
      end
      return session.adopt(session.data():rename(names[1], names[2]), ("Renamed %s to %s."):format(table.unpack(names)))
    end,
  },
  {
    name = "sort",
    summary = "Put the rows in order.",
    argument = VARIABLES,
    passes = require("plateau.data.rows").sort_options,
    examples = { "sort stage age, descending(age)" },
    run = function(own, passed)
      local sorted = session.data():sort(own.variables, passed)
      return session.adopt(sorted, ("Sorted %s."):format(text.count(sorted.size, "row")))
    end,
  },
  {
    name = "label",
    summary = "Describe a variable, for tables.",
    skips = { "variable", "var" },
    argument = {
      name = "label",
      type = "varlist",
      shown = 'varname "text"',
      required = true,
      help = "What to call it.",
    },
    examples = { 'label variable age "Age at diagnosis"' },
    run = label,
  },
  converting {
    name = "destring",
    summary = "Turn text that holds numbers into numbers.",
    passes = require("plateau.data.convert").destring_options,
    examples = { "decode age", "destring age, replace force" },
  },
  converting {
    name = "encode",
    summary = "Turn text into labelled codes, in an order that you choose.",
    passes = require("plateau.data.convert").encode_options,
    examples = { "encode arm, generate(group) levels(treated control)" },
  },
  converting { name = "decode", summary = "Turn codes, numbers or dates into text.", examples = { "decode id" } },
  {
    name = "filter",
    summary = "Drop, transform, impute or collapse genes.",
    details = "The steps run in the order listed here, and change the data for good. For steps that are learned again"
      .. " in each fold and replayed on new patients, give a model the same options inside recipe().",
    argument = VARIABLES,
    options = { { name = "collapse", type = { "file", "table" }, help = "Turn probes into genes by this probe map." } },
    passes = recipe.options,
    examples = { "filter gene*, min_mean(5) log2 top(100)" },
    run = function(own, passed)
      if not next(passed) then
        errors.raise "filter: name at least one step after a comma, such as top(2000); see 'help filter'"
      end
      passed.collapse = specs.frame(own.collapse)
      return session.adopt(session.data():filter(own.variables, passed))
    end,
  },
}
