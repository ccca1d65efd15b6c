-- One row for each group of rows.

local column = require "plateau.data.column"
local declared = require "plateau.data.declared"
local errors = require "plateau.base.errors"
local expression = require "plateau.data.expression"
local groups = require "plateau.data.groups"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local statistics = require "plateau.data.verbs.statistics"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"
local vector = require "plateau.data.vector"

local collapse = {}

---@type plateau.Option[]
collapse.options = {
  { name = "by", type = "varlist", help = "Make a row for each combination of these variables; by default one row." },
  expression.where,
  { name = "cw", type = "boolean", default = false, help = "Leave out the rows that lack any of the variables." },
  { name = "fast", type = "boolean", help = "Has no effect." },
}

---@alias plateau.Request { name: string, source: string, statistic: string }

---@param d plateau.Frame
---@param wanted string such as "age (max) last=day (count) n=id"
---@return plateau.Request[]
local function requests_in(d, wanted)
  local requests, statistic = {}, "mean"
  if type(wanted) ~= "string" or wanted:find "%[%s*%l*w%l*%s*=" then
    errors.raise 'collapse: write statistics and variables, without weights, as in "(mean) age (max) last=day"'
  end
  for _, word in ipairs(list.words((wanted:gsub("%s*=%s*", "="):gsub("%f[^%s\0]%(%s*(%w+)%s*%)", "(%1) ")))) do
    local name, source = word:match "^([^=]+)=(.+)$"
    if word:find "^%(%w+%)$" then
      statistic = word:sub(2, -2)
      if not statistics.named(statistic) then
        errors.raise("collapse: there is no statistic '%s'; see 'help collapse'", statistic)
      end
    else
      for _, each in ipairs(varlist.required(d, name and { source } or word, "collapse")) do
        requests[#requests + 1] = { name = name or each, source = each, statistic = statistic }
      end
    end
  end
  return requests[1] and requests or errors.raise "collapse: name at least one variable"
end

---@param d plateau.Frame
---@param by string[]
---@param rows plateau.Vector?
---@param names string[]
---@param made fun(found: plateau.Groups, chosen: plateau.Frame): plateau.Column[]
---@param owner string
---@return plateau.Frame
local function grouped(d, by, rows, names, made, owner)
  local chosen = rows and d:take(rows) or d
  if chosen.size == 0 then
    errors.raise("%s: there are no rows", owner)
  end
  local order = list.concat(by, names)
  for j, name in ipairs(#list.unique(order) < #order and order or {}) do
    if list.positions(order)[name] ~= j then
      errors.raise("%s: two variables would be named '%s'; write NEW=%s for one", owner, name, name)
    end
  end
  local found = groups.sorted(chosen, by)
  local result = d:rebuilt(order, list.concat(chosen:gather(by, found.first), made(found, chosen)), found.count)
  result.notes, result.outcome, result.keys =
    { ("%s from %d."):format(text.count(found.count, "row"), chosen.size) }, nil, nil
  return result
end

---The rows come in the order of `by`. Statistics pass over missing values, but `first` and `last` do not.
---@param d plateau.Frame
---@param wanted string
---@param given? table see `collapse.options`
---@return plateau.Frame
function collapse.run(d, wanted, given)
  local settings = options.check(collapse.options, given, "collapse")
  d = declared.including(d, wanted)
  local requests, by = requests_in(d, wanted), varlist.names(d, settings.by or {})
  local scope, sources = expression.scope(d, { where = settings.where }), list.pluck(requests, "source")
  local rows = scope.rows
  if settings.cw then
    rows = vector.where({ "both", scope:spread(1), { "untrue", groups.incomplete(d:vectors(sources)) } }, d.size)
  end
  local needed = d:derive { order = list.unique(list.concat(by, sources)) }
  local result = grouped(needed, by, rows, list.pluck(requests, "name"), function(found, chosen)
    return list.map(requests, function(request)
      local made =
        statistics.column(statistics.named(request.statistic) --[[@as any]], chosen.columns[request.source], found)
      if not made then
        errors.raise(
          "collapse: '%s' is text, which has no %s; use (first) or (firstnm)",
          request.source,
          request.statistic
        )
      end
      return options.merge(made, { label = ("(%s) %s"):format(request.statistic, request.source) })
    end)
  end, "collapse")
  result.differs = scope.differs
  return result
end

---@type plateau.Option[]
collapse.contract_options = {
  expression.where,
  { name = "freq", type = "string", default = "_freq", help = "The name of the count." },
}

---Each combination of these variables once, with its count.
---@param d plateau.Frame
---@param variables string|string[]
---@param given? table see `collapse.contract_options`
---@return plateau.Frame
function collapse.contract(d, variables, given)
  local settings, by =
    options.check(collapse.contract_options, given, "contract"), varlist.required(d, variables, "contract")
  local scope = expression.scope(d, settings)
  local result = grouped(d:derive { order = by }, by, scope.rows, { settings.freq }, function(found)
    return { column.numbers(vector.sizes(found)) }
  end, "contract")
  result.differs = scope.differs
  return result
end

return collapse
