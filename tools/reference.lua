-- Prints docs/reference.md from the declarations: build/plateau tools/reference.lua

local commands = require "plateau.commands"
local help = require "plateau.commands.help"
local list = require "plateau.base.list"

---Each call, its meaning, and the module and field that declare its options.
local LIBRARY = {
  { "plateau.read(path, options)", "A frame from a file.", "io.read" },
  { "plateau.write(d, path, options)", "Writes a frame; so does `d:write`.", "io.write" },
  { "plateau.frame(names, columns)", "A frame from an array of names and an array of arrays." },
  { "plateau.recipe(steps)", "A checked recipe: one table of steps, or an array of them in order.", "data.recipe" },
  { "plateau.km(d, options)", "Kaplan-Meier curves and the log-rank test.", "model.km" },
  { "plateau.curetest(d, options)", "Tests for cure, with `.verdict` and `.supported`.", "workflow.curetest" },
  { "plateau.fit(d, options)", "A model.", "model.fit" },
  { "plateau.load(path)", "A saved model." },
  { "plateau.lrtest(small, large)", "The likelihood-ratio test of two models: `.chi2`, `.df`, `.p`." },
  {
    "plateau.stepwise(d, options)",
    "A screening `s`, with `.incidence`, `.latency`, `.trace`, `.model`, `s:fit(d, more)` and `s:select(d, more)`.",
    "workflow.stepwise",
  },
  {
    "plateau.select(d, options)",
    "A selection: `.incidence`, `.latency` and `.any` are arrays of names, and `.table` has every candidate.",
    "workflow.select",
  },
  { "plateau.calibrate(d, options)", "The FDR and power to expect of a selection.", "workflow.calibrate" },
  { "plateau.knockoffs(d, options)", "Knockoffs as `.frame`, with `.diagnostics`.", "model.knockoffs" },
  { "plateau.compare(d, options)", "Scores for each split in `.table`, and their `.summary`.", "workflow.compare" },
  {
    "plateau.validate(source, d, options)",
    "Validates a model, a selection, an array of genes, or several of these by name.",
    "workflow.validate",
  },
  { "plateau.analyze(data, options)", "The whole study on a frame or a file, with a report.", "workflow.analyze" },
  { "plateau.simulate(options)", "A frame with its outcome declared, and the truth.", "workflow.simulate" },
  { "plateau.study(definition, options)", "Runs a study file, or the table that one returns.", "workflow.study" },
  { "plateau.graph(result, options)", "A picture as text, or the name of the file written.", "report.graph" },
}

local FRAME = {
  { "d:nrow()", "The number of rows." },
  { "d:names()", "The variables' names, in order." },
  { "d:column(name)", 'A Lua array, in which a missing number is NaN and missing text is `""`.' },
  { "d:take(rows)", "These rows, in this order." },
  { "d:stset(options)", "Declares the outcome.", "data.outcome" },
  { "d:keep(variables)", "Only these variables; `d:drop` is the opposite." },
  { "d:keep_if(condition)", "Only the rows that meet it; `d:drop_if` drops them." },
  { "d:rename(old, new)", "Also takes a table from old names to new ones." },
  { "d:sort(variables, options)", "Sorts the rows.", "data.arrange", "sort_options" },
  { "d:generate(name, source, options)", "Adds an expression or an array.", "data.compute", "generate_options" },
  { "d:replace(name, expression, options)", "Changes values.", "data.compute", "replace_options" },
  { "d:destring(variables, options)", "Text as numbers.", "data.compute", "destring_options" },
  { "d:encode(variables, options)", "Text as labelled codes.", "data.compute", "encode_options" },
  { "d:decode(variables)", "Anything as text." },
  { "d:append(other, options)", "Adds rows.", "data.append" },
  { "d:merge(other, options)", "Adds variables by a key.", "data.merge" },
  { "d:filter(variables, steps)", "Applies a recipe for good.", "data.recipe" },
  { "d:describe(variables)", "Types, missing values and labels." },
  { "d:list(variables, options)", "The cells.", "data.summary", "list_options" },
  { "d:summarize(variables, options)", "Summaries, as `.table`.", "data.summary", "summarize_options" },
  { "d:tabulate(variables, options)", "Counts, as `.counts`.", "data.summary", "tabulate_options" },
  { "d:table1(variables, options)", "Patient characteristics.", "data.table1" },
}

local MODEL = {
  { "fit.n", "The rows used. Other fields are `events`, `loglik`, `cure_fraction`, `shape`, `rate` and `tuning`." },
  {
    "fit:coef(part, options)",
    'The non-zero coefficients of `"incidence"` or `"latency"` by name; the intercept is `_cons`.',
    "model.fitted",
    "coef_options",
  },
  { "fit:se(part, options)", "Their standard errors, if unpenalized.", "model.fitted", "coef_options" },
  { "fit:path(part, options)", "A frame of the coefficients along the path.", "model.fit", "path_options" },
  { "fit:predict(d, options)", "A frame with one row for each row of `d`.", "model.predict" },
  { "fit:score(d, options)", "`cure_c`, `harrell_c` and `auc`.", "model.score" },
  { "fit:save(path, options)", "Writes JSON that holds no patient's record.", "model.store" },
}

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
  LIBRARY
)
print_calls("Frames", "A frame never changes. Methods return a new one, whose `notes` say what happened.", FRAME)
print_calls("Models", "A positive coefficient is bad for the patient in both parts.", MODEL)
