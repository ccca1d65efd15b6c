-- The forced-in terms as users write them: a variable list that may also hold interactions in Stata's syntax, such as
-- `i.rx##c.(age wbc)`, and restricted cubic splines, such as `rcs(age, 4)` and `rcs(age, 40 55 70)`.

local column = require "plateau.data.column"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

---What enters or leaves a model whole: a variable, its spline, or a product of those.
---@class plateau.EffectOf: plateau.Variable
---@field knots? number[] of a spline: their places, one count, or none for the usual count
---@field factors? plateau.EffectOf[] of a product

local effects = {}

local MOST_FACTORS, MOST_EFFECTS, MOST_DEPTH = 8, 1000, 4
-- Stata takes a bare name in a product for a factor. With more values than this, that is seldom what was meant.
local MOST_IMPLIED_LEVELS = 12

---@param source string
---@return boolean
local function is_compound(source)
  return source:find("#", 1, true) ~= nil or source:find "%f[%w]rcs%(" ~= nil or source:find "%f[%w][ic]%.%(" ~= nil
end

---Cuts a text at a pattern, wherever that is outside quotes and parentheses.
---@param source string
---@param separator string
---@return string[] pieces
---@return string[] marks the separators that were found
local function cut(source, separator)
  local pieces, marks, start, at, depth = {}, {}, 1, 1, 0
  while at <= #source do
    local character, mark = source:sub(at, at), depth == 0 and source:match("^" .. separator, at)
    if mark then
      pieces[#pieces + 1], marks[#marks + 1] = source:sub(start, at - 1), mark
      start, at = at + #mark, at + #mark
    elseif character:find "[\"'`]" and (at == 1 or source:find("^[%s(.#]", at - 1)) then
      at = select(2, varlist.read_quoted(source, at))
    else
      depth, at = math.max(0, depth + (character == "(" and 1 or character == ")" and -1 or 0)), at + 1
    end
  end
  return list.append(pieces, { source:sub(start) }), marks
end

---@param effect plateau.EffectOf
---@return plateau.EffectOf[]
function effects.factors(effect)
  return effect.factors or { effect }
end

---Such as "age", "rcs(age)" or "rx#rcs(age)".
---@param effect plateau.EffectOf
---@return string
function effects.label(effect)
  return effect.factors and effect.name or effect.knots and ("rcs(%s)"):format(effect.name) or effect.name
end

---@param factors plateau.EffectOf[]
---@return plateau.EffectOf
local function product(factors)
  local once, seen = {}, {}
  for _, factor in ipairs(factors) do
    -- An indicator times itself is itself, but a number times itself is its square.
    once[#once + 1] = not (factor.factor and seen[factor.name]) and factor or nil
    seen[factor.name] = factor.factor
  end
  return once[2] and { name = table.concat(list.map(once, effects.label), "#"), factors = once, wildcard = false }
    or once[1]
end

---@param d plateau.Frame
---@param inside string what stands within rcs( )
---@return plateau.EffectOf[]
local function read_spline(d, inside)
  local pieces = cut(inside, ",")
  local names, words = table.remove(pieces, 1), list.words(table.concat(pieces, " "))
  local knots = list.map(words, function(word)
    return column.parse_number(word)
      or errors.raise("rcs: '%s' is not a number; write rcs(age, 4) or rcs(age, 40 55 70)", text.shorten(word, 40))
  end)
  local found = list.map(varlist.expand(d, names), function(variable)
    if variable.factor or column.is_words(d:find(variable.name)) then
      errors.raise("rcs: '%s' is a factor, and a spline needs numbers", variable.name)
    end
    return { name = variable.name, knots = knots, wildcard = false }
  end)
  return found[1] and found or errors.raise "rcs: name a variable, as in rcs(age, 4)"
end

local read_list

---What one side of a # stands for.
---@param d plateau.Frame
---@param piece string
---@param context { prefix: string?, crossed: boolean?, depth: integer }
---@return plateau.EffectOf[]
local function read_piece(d, piece, context)
  local spline = not d.columns[piece] and piece:match "^rcs(%b())$"
  local prefix, group = piece:match "^([ic]?%.?)(%b())$"
  if spline then
    return read_spline(d, spline:sub(2, -2))
  elseif group and #prefix ~= 1 and not d.columns[piece] then
    local inner = { prefix = prefix ~= "" and prefix or context.prefix, depth = context.depth + 1 }
    return read_list(d, { group:sub(2, -2) }, options.merge(context, inner))
  end
  local own = not d.columns[piece] and piece:match "^[ic]%." or context.prefix
  return list.map(varlist.expand(d, piece), function(variable)
    local source = d:find(variable.name)
    local is_words = column.is_words(source)
    if context.crossed and not (own or variable.factor or is_words or source.value_labels) then
      if #column.distinct(source) > MOST_IMPLIED_LEVELS then
        local message = "in an interaction '%s' would be a factor of many levels; write c.%s for a slope, or i.%s"
        errors.raise(message, variable.name, variable.name, variable.name)
      end
    end
    variable.factor = variable.factor or is_words or own == "i." or context.crossed and not own or false
    return variable
  end)
end

---`a#b` is the product alone, and `a##b` is `a b a#b`. As in Stata, # binds more tightly than ##.
---@param d plateau.Frame
---@param word string
---@param context table
---@return plateau.EffectOf[]
local function read_word(d, word, context)
  local function times(left, right)
    local all = {}
    if #left * #right > MOST_EFFECTS then
      errors.raise("%s makes more than %d interactions; cross fewer variables", text.shorten(word, 60), MOST_EFFECTS)
    end
    for _, b in ipairs(right) do
      for _, a in ipairs(left) do
        all[#all + 1] = product(list.concat(effects.factors(a), effects.factors(b)))
      end
    end
    return all
  end
  local pieces, marks = cut(word, "##?")
  if d.columns[word] or d.columns[word:match "^[ic]%.(.*)"] then
    pieces, marks = { word }, {}
  elseif list.positions(pieces)[""] or #pieces > MOST_FACTORS or context.depth > MOST_DEPTH then
    errors.raise("cannot read '%s'; join 2 to %d variables as in i.arm##c.age", text.shorten(word, 60), MOST_FACTORS)
  end
  context = options.merge(context, { crossed = marks[1] and true })
  local all, current = {}, nil
  for k, piece in ipairs(pieces) do
    local found = read_piece(d, piece, context)
    current = current and times(current, found) or found
    if marks[k] ~= "#" then
      all, current = list.concat(all, current, times(all, current)), nil
    end
  end
  return all
end

---@param d plateau.Frame
---@param sources string[]
---@param context table
---@return plateau.EffectOf[]
function read_list(d, sources, context)
  local all = {}
  for _, source in ipairs(sources) do
    if context.exact and not is_compound(source) then
      list.append(all, varlist.expand(d, { source }))
    else
      for _, word in ipairs(d.columns[source] and { source } or cut(source, "%s+")) do
        list.append(all, word ~= "" and read_word(d, word, options.merge(context, { exact = false })) or {})
      end
    end
  end
  return all
end

---A variable has one base level and one set of knots throughout a list, wherever they were given.
---@param all plateau.EffectOf[]
local function share_settings(all)
  local factors, bases, knots = {}, {}, {}
  for _, effect in ipairs(all) do
    list.append(factors, effects.factors(effect))
  end
  for _, factor in ipairs(factors) do
    local name, own = factor.name, factor.knots and factor.knots[1] and factor.knots
    if own and knots[name] and table.concat(own, " ") ~= table.concat(knots[name], " ") then
      errors.raise("rcs: '%s' has two sets of knots; give them once", name)
    end
    bases[name], knots[name] = bases[name] or factor.base, knots[name] or own
  end
  for _, factor in ipairs(factors) do
    factor.base = factor.factor and bases[factor.name] or nil
    factor.knots = factor.knots and (knots[factor.name] or factor.knots)
  end
end

---The same for `a#b` and `b#a`.
---@param effect plateau.EffectOf
---@return string
function effects.key(effect)
  local labels = list.map(effects.factors(effect), function(factor)
    return (effect.factors and factor.factor and "i." or "") .. effects.label(factor)
  end)
  table.sort(labels)
  return table.concat(labels, "\0")
end

---The effects of a list, each once, in order of first mention.
---@param d plateau.Frame
---@param source string|string[]|nil
---@return plateau.EffectOf[]
function effects.expand(d, source)
  local entries = type(source) == "table" and source or { source }
  local texts = list.filter(entries, function(entry)
    return type(entry) == "string"
  end)
  if #texts < #entries or not is_compound(table.concat(texts, " ")) then
    return varlist.expand(d, source)
  end
  local all, first = read_list(d, entries, { exact = entries == source, depth = 0 }), {}
  share_settings(all)
  return list.filter(all, function(effect)
    local key = effects.key(effect)
    local known = first[key] or effect
    first[key], known.factor, known.base = known, known.factor or effect.factor, known.base or effect.base
    return known == effect
  end)
end

---The variables that some effects are made of, each once.
---@param some plateau.EffectOf[]
---@return plateau.Variable[]
function effects.variables(some)
  local all, seen = {}, {}
  for _, effect in ipairs(some) do
    for _, factor in ipairs(effects.factors(effect)) do
      all[#all + 1] = not seen[factor.name] and options.merge(factor) or nil
      all[#all].knots, seen[factor.name] = nil, true
    end
  end
  return all
end

---An effect as an entry of an array of names.
---@param effect plateau.EffectOf
---@return string
function effects.spell(effect)
  if not (effect.factors or effect.knots) then
    return varlist.spell(effect)
  end
  local spelled = list.map(effects.factors(effect), function(factor)
    local name = factor.name:find "^[%w_]+$" and factor.name or '"' .. factor.name:gsub('"', '""') .. '"'
    if factor.knots then
      local knots = table.concat(list.map(factor.knots, column.digits), " ")
      return ("rcs(%s)"):format(factor.knots[1] and name .. ", " .. knots or name)
    end
    return factor.factor and varlist.spell(options.merge(factor, { name = name })) or "c." .. name
  end)
  return table.concat(spelled, "#")
end

---A list of effects as an array of names, in which no wildcard or ## is left.
---@param d plateau.Frame
---@param source? string|string[]
---@return string[]
function effects.spelled(d, source)
  return list.map(effects.expand(d, source), effects.spell)
end

---Whether each of some factors can be paired with one of the others, by a test.
---@generic T
---@param some T[]
---@param others T[]
---@param matches fun(one: T, other: T): any
---@return boolean
function effects.paired(some, others, matches)
  for k, other in ipairs(some[1] and others or {}) do
    if matches(some[1], other) then
      local rest = list.concat(others)
      table.remove(rest, k)
      return effects.paired({ table.unpack(some, 2) }, rest, matches)
    end
  end
  return not some[1]
end

---Whether a model with the larger effect should also have the smaller: `age` is a margin of `rx#age` and of `rcs(age)`.
---@param small plateau.EffectOf
---@param large plateau.EffectOf
---@return boolean
function effects.is_margin(small, large)
  local a, b = effects.factors(small), effects.factors(large)
  local function covers(one, other)
    return one.name == other.name and (other.knots or not one.knots)
  end
  return effects.paired(a, b, covers) and not effects.paired(b, a, covers)
end

return effects
