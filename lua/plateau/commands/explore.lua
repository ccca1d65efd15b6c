-- Commands that look at the data.

local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local session = require "plateau.commands.session"
local spellings = require "plateau.commands.spellings"
local summary = require "plateau.data.summary"
local table1 = require "plateau.data.table1"
local text = require "plateau.base.text"

local VARIABLES = { name = "variables", type = "varlist", help = "The variables; all by default." }
local LISTED_ROWS, LISTED_VARIABLES = 20, 12

---@param name string
---@return plateau.Spelling
local function percent(name)
  return spellings.switch(name, ("The same as percent(%s)."):format(name), { percent = name })
end

---@param own table
---@return plateau.Reply
local function list_data(own)
  local listed = session.data():list(own.variables, { where = own.where })
  local hidden = {}
  local function abridge(field, noun, most)
    if not own.all and #listed[field] > most then
      hidden[#hidden + 1] = text.count(#listed[field] - most, noun)
      listed[field] = list.first(listed[field], most)
    end
  end
  abridge("rows", "more row", own.range and math.maxinteger or LISTED_ROWS)
  abridge("names", "more variable", own.variables and 10 * LISTED_VARIABLES or LISTED_VARIABLES)
  local closing = ("... and %s; choose some, or add ', all'"):format(table.concat(hidden, " and "))
  return { value = listed, says = hidden[1] and tostring(listed) .. "\n" .. text.wrap(closing) }
end

---@type plateau.CommandGroup
return {
  title = "Looking at data",
  {
    name = "describe",
    shortest = "d",
    summary = "Show each variable's type, missing values and label.",
    argument = VARIABLES,
    examples = { "describe id-gene5" },
    run = function(own)
      return { value = session.data():describe(own.variables) }
    end,
  },
  {
    name = "list",
    shortest = "l",
    summary = "Show the data's cells.",
    argument = VARIABLES,
    takes_rows = true,
    options = { { name = "all", type = "boolean", help = "Show everything, however long or wide." } },
    examples = { "list in 1/5", "list id age stage if age > 80" },
    run = list_data,
  },
  {
    name = "count",
    summary = "Count rows.",
    takes_rows = true,
    examples = { 'count if stage == "III" & !missing(wbc)' },
    run = function(own)
      return { value = #expression.rows(session.data(), own.where) }
    end,
  },
  {
    name = "summarize",
    shortest = "su",
    summary = "Show means, standard deviations and ranges.",
    argument = VARIABLES,
    takes_rows = true,
    passes = summary.summarize_options,
    examples = { "summarize age wbc if relapse == 1, detail" },
    run = function(own, passed)
      return { value = session.data():summarize(own.variables, passed) }
    end,
  },
  {
    name = "tabulate",
    shortest = "ta",
    summary = "Count the levels of one variable, or of two together.",
    argument = { name = "variables", type = "varlist", required = true, help = "One or two variables." },
    takes_rows = true,
    passes = require("plateau.data.tabulate").options,
    spellings = { percent "row", percent "column", percent "cell" },
    examples = { "tabulate stage", "tabulate stage relapse, row chi2" },
    run = function(own, passed)
      return { value = session.data():tabulate(own.variables, passed) }
    end,
  },
  {
    name = "table1",
    summary = "Make a paper's table of patient characteristics.",
    argument = { name = "variables", type = "varlist", required = true, help = "The characteristics." },
    takes_rows = true,
    passes = table1.options,
    examples = { "table1 age sex stage wbc, by(arm)" },
    run = function(own, passed)
      return { value = session.data():table1(own.variables, passed) }
    end,
  },
}
