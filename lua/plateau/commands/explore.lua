-- Commands that look at the data.

local column = require "plateau.data.column"
local core = require "plateau.core"
local declared = require "plateau.data.declared"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local session = require "plateau.commands.session"
local spellings = require "plateau.commands.spellings"
local statistics = require "plateau.data.statistics"
local stored = require "plateau.commands.stored"
local summary = require "plateau.data.summary"
local table1 = require "plateau.data.table1"
local tabulate = require "plateau.data.tabulate"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local VARIABLES = { name = "variables", type = "varlist", help = "The variables; all by default." }
local LISTED_ROWS, LISTED_VARIABLES = 20, 12

local SHARES = { "row", "column", "cell" }
local PERCENTS = { 1, 5, 10, 25, 50, 75, 90, 95, 99 }

---Stata's r() for the last variable of a summary.
---@param found plateau.Frame the summary's table
---@param own table
---@return table<string, plateau.Scalar>
local function summary_returns(found, own)
  local last = {}
  for _, field in ipairs(found.order) do
    last[field] = column.get(found.columns[field], found.size)
  end
  local count = last.type ~= "text" and last.n or 0
  local returned = { N = count, sum_w = count, sd = last.sd, Var = last.sd ^ 2 }
  for _, field in ipairs { "mean", "min", "max" } do
    returned[field] = stored.typed(last[field], last.type)
  end
  local data = declared.including(session.data(), { last.variable })
  local values = count > 0 and expression.scope(data, { where = own.where }):chosen(data.columns[last.variable].values)
  returned.sum = values and core.aggregate(values, nil, "sum")[1] or 0
  if own.detail and values then
    local shares = vector.of({ "divide", core.vector(PERCENTS), 100 }, #PERCENTS)
    for k, percentile in ipairs(core.percentiles(values, nil, shares)) do
      returned["p" .. PERCENTS[k]] = stored.typed(percentile[1], last.type)
    end
    local function moment(order)
      return core.aggregate(vector.of({ "power", { "subtract", values, last.mean }, order }, #values), nil, "mean")[1]
    end
    returned.skewness, returned.kurtosis = moment(3) / moment(2) ^ 1.5, moment(4) / moment(2) ^ 2
  end
  return returned
end

---@param own table
---@param passed table
---@return plateau.Reply
local function tabulate_levels(own, passed)
  local shares = list.filter(SHARES, function(name)
    return own[name]
  end)
  local data = session.data()
  local found = data:tabulate(own.variables, options.merge({ percent = shares[1] and shares }, passed))
  local returns =
    { N = found.total, r = #found.levels[1], c = found.levels[2] and #found.levels[2], p_exact = found.exact }
  returns.chi2, returns.p = found.test and found.test.chi2, found.test and found.test.p
  if not own.generate then
    return { value = found, returns = returns }
  elseif found.levels[2] then
    errors.raise "tabulate: generate() is for one variable"
  end
  local level = data:egen(
    "\0",
    ("group(%s)"):format(own.variables),
    { where = own.where, missing = own.missing or nil }
  ).columns["\0"]
  for k, name in ipairs(found.levels[1]) do
    local label = ("%s==%s"):format(found.variables[1], name)
    data = data:generate(own.generate .. k, vector.of({ "equal", level.values, k }, data.size), { label = label })
  end
  return { value = found, returns = returns, sets = { data = data } }
end

---@param own table
---@return plateau.Reply
local function tabstat(own)
  local data = declared.including(session.data(), own.variables)
  local wanted = list.words((table.concat(own.statistics, " "):gsub("%f[%w]q%f[%W]", "p25 p50 p75"):gsub("N", "n")))
  local scope = expression.scope(data, { where = own.where })
  local rows = vector.integers(scope.rows or scope:vector(vector.ROW))
  local levels, members = {}, {}
  if own.by then
    levels, members = summary.groups(data:find(own.by), rows)
    rows = list.concat(table.unpack(members))
  end
  local lines = {}
  for g, some in ipairs(list.concat(members, { rows })) do
    for _, name in ipairs(varlist.required(data, own.variables, "tabstat")) do
      local source = data:gather({ name }, some)[1]
      lines[#lines + 1] = list.concat(
        { levels[g] or "Total", name },
        list.map(wanted, function(statistic)
          local known = statistics.named(statistic) or errors.raise("tabstat: there is no statistic '%s'", statistic)
          local found = statistics.column(known --[[@as any]], source) or errors.raise("tabstat: '%s' is text", name)
          return found.type == "date" and column.show(found, found.values[1] // 1) or text.number(found.values[1], 5)
        end)
      )
    end
  end
  return { says = text.table(list.concat({ own.by or "", "Variable" }, wanted), lines, "ll") }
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
    spellings = { spellings.without_effect("short", "Has no effect.") },
    examples = { "describe id-gene5" },
    run = function(own)
      local data = session.data()
      return { value = data:describe(own.variables), returns = { N = data.size, k = #data.order } }
    end,
  },
  {
    name = "list",
    shortest = "l",
    summary = "Show the data's cells.",
    argument = VARIABLES,
    takes_rows = true,
    options = { { name = "all", type = "boolean", help = "Show everything, however long or wide." } },
    spellings = {
      spellings.without_effect("noobs", "Has no effect."),
      spellings.without_effect("clean", "Has no effect."),
      options.merge(spellings.without_effect("separator", "Has no effect."), { type = "integer" }),
      options.merge(spellings.without_effect("sepby", "Has no effect."), { type = "varlist" }),
      options.merge(spellings.without_effect("abbreviate", "Has no effect."), { type = "integer" }),
    },
    examples = { "list in 1/5", "list id age stage if age > 80" },
    run = list_data,
  },
  {
    name = "count",
    shortest = "cou",
    summary = "Count rows.",
    takes_rows = true,
    examples = { 'count if stage == "III" & !missing(wbc)' },
    run = function(own)
      local scope = expression.scope(session.data(), { where = own.where })
      local says = table.concat({ scope.size, scope:unknown_note "not counted" }, "\n")
      return { value = scope.size, says = says, returns = { N = scope.size } }
    end,
  },
  {
    name = "summarize",
    shortest = "su",
    summary = "Show means, standard deviations and ranges.",
    argument = VARIABLES,
    takes_rows = true,
    options = { { name = "meanonly", type = "boolean", help = "Print nothing, and only set r()." } },
    passes = summary.summarize_options,
    examples = { "summarize age wbc if relapse == 1, detail" },
    run = function(own, passed)
      local found = session.data():summarize(own.variables, passed)
      return {
        value = found,
        says = own.meanonly and "" or nil,
        returns = found.table.size > 0 and summary_returns(found.table, own) or {},
      }
    end,
  },
  {
    name = "tabulate",
    shortest = "ta",
    summary = "Count the levels of one variable, or of two together.",
    argument = { name = "variables", type = "varlist", required = true, help = "One or two variables." },
    takes_rows = true,
    passes = tabulate.options,
    options = list.append(
      list.map(SHARES, function(name)
        return { name = name, type = "boolean", help = ("The same as percent(%s)."):format(name) }
      end),
      { { name = "generate", type = "string", help = "Make a 0/1 variable for each level, named this and a number." } }
    ),
    examples = { "tabulate stage", "tabulate stage relapse, row col chi2" },
    run = tabulate_levels,
  },
  {
    name = "tab1",
    summary = "Count the levels of several variables, one after another.",
    argument = options.merge(VARIABLES, { required = true, help = "The variables." }),
    takes_rows = true,
    passes = tabulate.options,
    examples = { "tab1 stage arm, missing" },
    run = function(own, passed)
      local tables = list.map(varlist.names(session.data(), own.variables), function(name)
        return tostring(session.data():tabulate({ name }, passed))
      end)
      return { says = table.concat(tables, "\n\n") }
    end,
  },
  {
    name = "tabstat",
    summary = "Show chosen statistics, in all and by group.",
    argument = options.merge(VARIABLES, { required = true, help = "The variables." }),
    takes_rows = true,
    options = {
      {
        name = "statistics",
        type = "values",
        default = { "mean" },
        help = "Those of collapse, and n, q, range, variance.",
      },
      { name = "by", type = "variable", help = "The groups." },
    },
    spellings = {
      options.merge(spellings.without_effect("columns", "Has no effect."), { type = "string" }),
      {
        name = "stats",
        type = "values",
        help = "The same as statistics().",
        read = function(content)
          return { statistics = list.words(content or "") }
        end,
      },
    },
    examples = { "tabstat age wbc, by(arm) statistics(n mean sd q)" },
    run = tabstat,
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
