-- From effects to terms: which levels, knots and products these rows give.

local column = require "plateau.data.column"
local core = require "plateau.core"
local effects = require "plateau.data.terms.effects"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local vector = require "plateau.data.vector"

local coding = {}

local MOST_LEVELS, MOST_PRODUCTS = 100, 1000
local USUAL_KNOTS, MOST_KNOTS = 4, 12
-- Harrell's quantiles for the outer knots, by the count of knots. The others are evenly spaced between them.
local OUTER_SHARE = { [3] = 0.1, [4] = 0.05, [5] = 0.05, [6] = 0.05 }

---@param source plateau.Column
---@param variable plateau.Variable
---@param rows? integer[]
---@return string[] the base first
function coding.levels(source, variable, rows)
  local name, base = variable.name, variable.base
  local levels = list.unique(list.map(column.distinct(source, rows), function(value)
    return column.show(source, value)
  end))
  if #levels > MOST_LEVELS then
    errors.raise("'%s' has %d levels, and a factor may have %d; group them or leave it out", name, #levels, MOST_LEVELS)
  elseif #levels < 2 then
    errors.raise("'%s' has %s in the rows used; leave it out", name, levels[1] and "only one level" or "no values")
  elseif not base then
    return levels
  end
  local known, code = list.positions(levels), source.type == "number" and column.parse_number(base --[[@as string]])
  base = not known[base] and code and column.show(source, code) or base
  base = not known[base] and ({ first = levels[1], last = levels[#levels] })[base] or base
  if not known[base] then
    errors.raise("'%s' has no level '%s' to be the base; it has %s", name, text.plain(base), text.some(levels, 10))
  end
  return list.unique(list.concat({ base }, levels))
end

---@param values plateau.Vector
---@param spline plateau.EffectOf
---@return number[] ascending
function coding.knots(values, spline)
  local knots = spline.knots[1] and spline.knots or { USUAL_KNOTS } --[[@as number[] ]]
  local count = #knots == 1 and math.tointeger(knots[1]) or #knots
  if count < 3 or count > MOST_KNOTS then
    errors.raise("rcs: the spline of '%s' needs 3 to %d knots", spline.name, MOST_KNOTS)
  elseif #knots == 1 then
    local outer = OUTER_SHARE[count] or 0.025
    local shares = list.map(list.range(count), function(k)
      return outer + (1 - 2 * outer) * (k - 1) / (count - 1)
    end)
    knots = list.map(core.percentiles(values, nil, core.vector(shares)), function(percentile)
      return percentile[1]
    end)
  end
  knots = list.unique(knots)
  table.sort(knots)
  if #knots < count then
    local message = "rcs: only %d of the %d knots of '%s' differ; use fewer, or give their places as in rcs(%s, 1 2 5)"
    errors.raise(message, #knots, count, spline.name, spline.name)
  end
  return knots
end

---Each combination followed by each item.
---@param combinations any[][]
---@param items any[]
---@return any[][]
local function extended(combinations, items)
  local longer = {}
  for _, combination in ipairs(combinations) do
    for _, item in ipairs(items) do
      longer[#longer + 1] = list.concat(combination, { item })
    end
  end
  return longer
end

---The combinations of some factors' levels that no row has.
---@param factors { variable: string, levels: string[], codes: plateau.Vector }[]
---@return string[][]?
local function empty_cells(factors)
  local cells, codes, seen = { {} }, list.pluck(factors, "codes"), {}
  for _, row in ipairs(vector.integers(core.group_rows(codes, #codes[1]).first)) do
    local cell = list.map(factors, function(factor)
      return factor.levels[factor.codes[row]] or ""
    end)
    seen[table.concat(cell, "\0")] = true
  end
  for _, factor in ipairs(factors) do
    cells = extended(cells, factor.levels)
  end
  cells = list.filter(cells, function(cell)
    return not seen[table.concat(cell, "\0")]
  end)
  return cells[1] and cells
end

---Whether an effect of the list already spans what is left of a product without some of its factors.
---@param rest plateau.Term[][] each remaining factor's terms
---@param all plateau.Term[][][] the same of every effect
---@return boolean
local function is_spanned(rest, all)
  local function spans(own, other)
    return own[1].variable == other[1].variable and #own <= #other
  end
  return not rest[1]
    or list.filter(all, function(other)
        return #other == #rest and effects.paired(rest, other, spans)
      end)[1]
      ~= nil
end

---A factor's base level gets terms of its own only if the model lacks the product without that factor. So
---`i.rx#c.age` has a slope for every arm, and `c.age i.rx#c.age` has differences from the base arm's.
---@param effect plateau.EffectOf
---@param own plateau.Term[][] each factor's terms
---@param all plateau.Term[][][] the same of every effect
---@param codes_of fun(term: plateau.Term): plateau.Vector each row's place among a factor's levels
---@return plateau.Term[]
function coding.products(effect, own, all, codes_of)
  local combinations, crossed, slopes, every_cell, size = { {} }, {}, {}, true, 1
  for k, some in ipairs(own) do
    local first = some[1]
    size = size * #(first.levels or some)
    if size > MOST_PRODUCTS then
      errors.raise("%s makes more than %d terms; group the levels of its factors", effect.name, MOST_PRODUCTS)
    elseif not first.levels then
      slopes[#slopes + 1] = some
    else
      crossed[#crossed + 1] = { levels = first.levels, codes = codes_of(first) }
      local rest = list.concat(own)
      table.remove(rest, k)
      local base = options.merge(first, { level = first.levels[1], name = first.variable .. "=" .. first.levels[1] })
      local spanned = is_spanned(rest, all)
      some, every_cell = spanned and some or list.concat({ base }, some), every_cell and not spanned
    end
    combinations = extended(combinations, some)
  end
  if crossed[1] and every_cell and not slopes[1] then
    table.remove(combinations, 1) -- the cells add up to the intercept
  end
  local products = list.map(combinations, function(factors)
    local name = table.concat(list.pluck(factors, "name"), "#")
    return { name = name, variable = factors[1].variable, factors = factors, effect = effect.name }
  end)
  products[1].empty = crossed[2] and empty_cells(crossed) or nil
  return products
end

return coding
