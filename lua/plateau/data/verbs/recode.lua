-- Mapping numbers to other numbers: by rules, by quantiles, or to missing.

local arrange = require "plateau.data.verbs.arrange"
local column = require "plateau.data.column"
local compute = require "plateau.data.verbs.compute"
local core = require "plateau.core"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local recode = {}

local MISSING = 0 / 0
local MOST_RULES = 1000

---@alias plateau.Rule { from: string[], to: string, label: string? }

---@param written string
local function refuse_rules(written)
  local message = [[recode: cannot read '%s'; write rules as in (1 2 = 0) (3/max = 1 "High") (missing = 9) (else = .)]]
  errors.raise(message, text.shorten(text.plain(written), 40))
end

---@param written string
---@return plateau.Rule[]
local function read_rules(written)
  local labels, rules = {}, {}
  local bare = written:gsub('`("[^"]*")\'', "%1"):gsub('"([^"]*)"', function(label)
    labels[#labels + 1] = label
    return (" #%d "):format(#labels)
  end)
  bare = bare:gsub("%s+", " "):gsub(" ?/ ?", "/")
  bare = bare:find "%(" and bare or bare:gsub("[^=]+= ?[^%s=]+", "(%0)")
  local rest = bare:gsub("%b()", function(rule)
    local from, to, label = rule:match "^%(([^=]+)= ?([^%s#]+) ?#?(%d*) ?%)$"
    if not from then
      from, to, labels[#labels + 1] = rule:match "^%(([^=]+)= ?([^%s#]+) ([%a_][%w_]*) ?%)$"
      label = #labels
    end
    if not from or #rules == MOST_RULES then
      refuse_rules(written)
    end
    rules[#rules + 1] = { from = list.words((from:gsub(",", " "))), to = to, label = labels[tonumber(label)] }
    return ""
  end)
  return not rest:find "%S" and rules[1] and rules or refuse_rules(written) --[[@as any]]
end

---@param word string
---@param values plateau.Vector
---@return number
local function limit(word, values)
  if word == "min" or word == "max" then
    return core.aggregate(values, nil, word)[1]
  end
  return word:find "^%.%l?$" and MISSING or column.parse_number(word) or refuse_rules(word) --[[@as any]]
end

---Whether each value is among those that a word of a rule stands for.
---@param word string
---@param values plateau.Vector
---@return plateau.Formula
local function is_covered(word, values)
  local low, high = word:match "^([^/]+)/([^/]+)$"
  if word == "else" or word == "*" then
    return 1
  elseif word == "." or #word >= 3 and ("missing"):sub(1, #word) == word then
    return { "missing", values }
  elseif #word >= 4 and ("nonmissing"):sub(1, #word) == word then
    return { "untrue", { "missing", values } }
  elseif word:find "%.%l?$" and not tonumber(high or word) then
    refuse_rules(word)
  end
  local inside =
    { "both", { "at_least", values, limit(low or word, values) }, { "at_most", values, limit(high or word, values) } }
  return { "otherwise", inside, 0 }
end

---The first rule that covers a value decides.
---@param rules plateau.Rule[]
---@param values plateau.Vector
---@return plateau.Vector
local function applied(rules, values)
  local result = values
  for k = #rules, 1, -1 do
    local tests = list.map(rules[k].from, function(word)
      return is_covered(word, values)
    end)
    local to = rules[k].to == "copy" and values or limit(rules[k].to, values)
    result = vector.of({ "choose", vector.fold("either", list.concat({ 0 }, tests)), to, result }, #values)
  end
  return result
end

---@type plateau.Option[]
recode.options = {
  expression.where,
  { name = "generate", type = "varlist", help = "Put the results in new variables of these names." },
  { name = "prefix", type = "string", help = "Put them in new variables whose names begin with this." },
  {
    name = "copyrest",
    type = "boolean",
    default = false,
    help = "Copy the rows that `if` leaves out to the new ones.",
  },
  { name = "label", type = "string", help = "The name of the set of labels that the rules define." },
}

---@param d plateau.Frame
---@param variables string|string[]
---@param written string such as '(1 2 = 0 "Low") (3/max = 1 "High") (else = .)'
---@param given? table see `recode.options`
---@return plateau.Frame
function recode.run(d, variables, written, given)
  local settings, names = options.check(recode.options, given, "recode"), varlist.required(d, variables, "recode")
  local rules, scope, notes, labels = read_rules(tostring(written)), expression.scope(d, settings), {}, {}
  local targets = type(settings.generate) == "string" and list.words(settings.generate) or settings.generate
  targets = targets or settings.prefix and list.map(names, function(name)
    return settings.prefix .. name
  end)
  if targets and #targets ~= #names then
    errors.raise("recode: generate() needs %s", text.count(#names, "name"))
  elseif targets then
    arrange.check_new(d, targets, "recode")
  end
  for _, rule in ipairs(rules) do
    labels[tonumber(rule.to) or 1] = rule.label or labels[tonumber(rule.to) or 1]
  end
  local made = list.map(names, function(name, j)
    local source = d.columns[name]
    if source.type ~= "number" then
      errors.raise("recode: '%s' is of type %s, and only numbers can be recoded", name, source.type)
    end
    local before = scope:chosen(source.values)
    local after = applied(rules, before)
    local changed = #vector.where(vector.differ(before, after), #after)
    if changed > 0 or targets or #names == 1 then
      notes[#notes + 1] = ("%s: %s changed."):format(targets and targets[j] or name, text.count(changed, "value"))
    end
    local values = scope:spread(after, (not targets or settings.copyrest) and source.values or nil)
    local result = targets and column.numbers(values) or options.merge(source, { values = values })
    if next(labels) then
      result.value_labels, result.label_set = labels, settings.label or targets and targets[j]
    end
    return result
  end)
  return d:with(targets or names, made)
    :derive { notes = list.append(notes, { scope:unknown_note "skipped" }), differs = scope.differs }
end

---@type plateau.Option[]
recode.xtile_options = {
  { name = "nquantiles", type = "integer", min = 2, max = 1000, default = 2, help = "The number of groups." },
  expression.where,
  expression.by,
}

---A new variable that says in which quantile, from 1, an expression lies. A value on a limit belongs below it.
---@param d plateau.Frame
---@param name string
---@param source string
---@param given? table see `recode.xtile_options`
---@return plateau.Frame
function recode.xtile(d, name, source, given)
  local settings = options.check(recode.xtile_options, given, "xtile")
  arrange.check_new(d, { name }, "xtile")
  local scope = expression.scope(d, settings)
  local found = expression.evaluate(scope, source)
  if found.type == "text" then
    errors.raise "xtile: text has no quantiles"
  end
  local values, place = scope:vector(found.formula), 1 ---@type plateau.Vector, plateau.Formula
  local shares = list.map(list.range(settings.nquantiles - 1), function(k)
    return k / settings.nquantiles
  end)
  for _, limits in ipairs(core.percentiles(values, scope:groups(), core.vector(shares))) do
    place = scope:vector { "add", place, { "above", values, scope:each_row(limits) } }
  end
  return compute.adding(scope, name, column.numbers(scope:spread(place)), {})
end

---@param d plateau.Frame
---@param variables string|string[]
---@param owner string
---@return string[]
local function numbers_among(d, variables, owner)
  return list.filter(varlist.required(d, variables, owner), function(name)
    return d.columns[name].type == "number"
  end)
end

---@type plateau.Option[]
recode.mvdecode_options = {
  { name = "mv", type = "numbers", required = true, help = "The codes that mean a missing value." },
  expression.where,
}

---Makes codes such as 999 missing. Text and dates are passed over.
---@param d plateau.Frame
---@param variables string|string[]
---@param given table see `recode.mvdecode_options`
---@return plateau.Frame
function recode.mvdecode(d, variables, given)
  local settings = options.check(recode.mvdecode_options, given, "mvdecode")
  local names = numbers_among(d, variables, "mvdecode")
  local rule = ("(%s = .)"):format(table.concat(list.map(settings.mv, column.digits), " "))
  return recode.run(d, names, rule, { where = settings.where })
end

---@type plateau.Option[]
recode.mvencode_options = {
  { name = "mv", type = "number", required = true, help = "The code." },
  { name = "override", type = "boolean", help = "Go ahead even if a variable has that value already." },
  expression.where,
}

---Gives missing numbers a code. Text and dates are passed over.
---@param d plateau.Frame
---@param variables string|string[]
---@param given table see `recode.mvencode_options`
---@return plateau.Frame
function recode.mvencode(d, variables, given)
  local settings = options.check(recode.mvencode_options, given, "mvencode")
  local names, scope = numbers_among(d, variables, "mvencode"), expression.scope(d, settings)
  for _, name in ipairs(settings.override and {} or names) do
    if #vector.where({ "equal", scope:chosen(d.columns[name].values), settings.mv }, scope.size) > 0 then
      errors.raise("mvencode: '%s' has the value %s already; add override", name, column.digits(settings.mv))
    end
  end
  return recode.run(d, names, ("(. = %s)"):format(column.digits(settings.mv)), { where = settings.where })
end

return recode
