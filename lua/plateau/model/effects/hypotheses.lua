-- Linear expressions in a model's coefficients as users type them, such as `[incidence]rx=Lev - 2*latency:age`.
-- A name may hold = or +, so at each place the longest known name is read.

local captions = require "plateau.data.captions"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local terms = require "plateau.data.terms"
local text = require "plateau.base.text"

---Weights by a coefficient's place in the list; the constant is at 0.
---@alias plateau.Linear table<integer, number>

---@class plateau.Token
---@field kind string an operator, or "number" or "name"
---@field value? number
---@field name? string
---@field part? string

local hypotheses = {}

local LONGEST, DEEPEST = 10000, 50

---@param coefficient plateau.Coefficient
---@return string[] groups the effect that it belongs to, however it may be written
local function groups_of(coefficient)
  local term = coefficient.term
  if not term then
    return {}
  end
  local groups, factors = { terms.effect(term) }, term.factors or { term }
  local names = list.pluck(factors, "variable")
  groups[#groups + 1] = table.concat(names, "#")
  groups[#groups + 1] = names[2] and not names[3] and names[2] .. "#" .. names[1] or nil
  for _, factor in ipairs(factors) do
    groups[#groups + 1] = factor.piece and ("nonlinear(%s)"):format(factor.variable)
    groups[#groups + 1] = ("all(%s)"):format(factor.variable)
  end
  return list.unique(groups)
end

---@param known plateau.Coefficient[]
---@return string[]
local function names_of(known)
  local names = list.pluck(known, "name")
  for _, coefficient in ipairs(known) do
    list.append(names, groups_of(coefficient))
  end
  return list.unique(names)
end

---@param source string
---@param names string[]
---@param owner string
---@return plateau.Token[]
local function tokens_of(source, names, owner)
  local tokens, part, at = {}, nil, source:find "%S"
  while at do
    local name = ""
    for _, known in ipairs(names) do
      local ends = source:sub(at, at + #known - 1) == known and not source:find("^[%w_.#]", at + #known)
      name = ends and #known > #name and known or name
    end
    local prefix = source:match("^%[%l+%]", at) or source:match("^%l+:", at)
    local read = name ~= "" and name
      or prefix
      or source:match("^[-+*/()=]", at)
      or source:match("^[%d.]+[eE][-+]?%d+", at)
      or source:match("^[^-+*/()%s]+", at)
    if read == name then
      tokens[#tokens + 1], part = { kind = "name", name = name, part = part }, nil
    elseif read == prefix then
      part = prefix:match "%l+"
    elseif tonumber(read) or read:find "^[-+*/()=]$" then
      tokens[#tokens + 1] = { kind = tonumber(read) and "number" or read, value = tonumber(read) }
    else
      local hint = errors.suggest(read, names)
      local others = hint ~= "" and hint
        or "; it has "
          .. text.some(
            list.filter(names, function(known)
              return not known:find "^all%("
            end),
            12
          )
      errors.raise("%s: the model has no term '%s'%s", owner, text.shorten(text.plain(read), 60), others)
    end
    at = source:find("%S", at + #read)
  end
  return list.append(tokens, { part and { kind = "name", name = "", part = part } })
end

---@param token plateau.Token
---@param known plateau.Coefficient[]
---@param with_groups boolean
---@param owner string
---@return integer[] places
local function places_of(token, known, with_groups, owner)
  local places = list.filter(list.range(#known), function(j)
    local named = known[j].name == token.name
      or with_groups and (token.name == "" and known[j].term or list.positions(groups_of(known[j]))[token.name])
    return named and (token.part or known[j].part) == known[j].part
  end)
  if #places == 0 then
    local what = token.part and ("the %s part"):format(token.part) or "the model"
    errors.raise("%s: %s has no %s '%s'", owner, what, with_groups and "term" or "single coefficient", token.name)
  elseif #places > 1 and not with_groups then
    errors.raise(
      "%s: both parts have '%s'; write [incidence]%s or [latency]%s",
      owner,
      token.name,
      token.name,
      token.name
    )
  end
  return places
end

---@param a plateau.Linear
---@param b plateau.Linear
---@param weight number
---@return plateau.Linear a with the weight times b added
local function add(a, b, weight)
  for place, value in pairs(b) do
    a[place] = (a[place] or 0) + weight * value
  end
  return a
end

---@param linear plateau.Linear
---@return number? nil if it has a coefficient
local function constant(linear)
  return #list.keys(linear) == 1 and linear[0] or nil
end

---The sides of `a = b = c`.
---@param tokens plateau.Token[]
---@param known plateau.Coefficient[]
---@param owner string
---@return plateau.Linear[]
local function sides_of(tokens, known, owner)
  local at = 1
  local sum ---@type fun(depth: integer): plateau.Linear
  ---@return any
  local function refuse()
    return errors.raise(
      "%s: write a sum of coefficients times numbers, such as [incidence]rx=Lev + 10*[incidence]age",
      owner
    )
  end
  ---@return any token
  local function take(...)
    local token = tokens[at] and list.positions({ ... })[tokens[at].kind] and tokens[at] or nil
    at = at + (token and 1 or 0)
    return token
  end
  local function operators(one, other)
    return function()
      return take(one, other)
    end
  end
  ---@return plateau.Linear
  local function operand(depth)
    local token = depth < DEEPEST and take("number", "name", "(", "-", "+") or refuse()
    if token.kind == "(" then
      local inner = sum(depth + 1)
      return take ")" and inner or refuse()
    end
    return token.value and { [0] = token.value }
      or token.name and { [places_of(token, known, false, owner)[1]] = 1 }
      or add({}, operand(depth + 1), token.kind == "-" and -1 or 1)
  end
  local function product(depth)
    local left = operand(depth)
    for operator in operators("*", "/") do
      local right = operand(depth)
      local factor = constant(right)
      left = operator.kind == "/" and add({}, left, factor and factor ~= 0 and 1 / factor or refuse())
        or factor and add({}, left, factor)
        or add({}, right, constant(left) or refuse())
    end
    return left
  end
  function sum(depth)
    local left = product(depth)
    for operator in operators("+", "-") do
      add(left, product(depth), operator.kind == "-" and -1 or 1)
    end
    return left
  end
  local sides = { sum(0) }
  while take "=" do
    sides[#sides + 1] = sum(0)
  end
  return at > #tokens and sides or refuse()
end

---@param source any
---@param known plateau.Coefficient[]
---@param owner string
---@return plateau.Token[]
local function read(source, known, owner)
  if type(source) ~= "string" or #source > LONGEST or not source:find "%S" then
    errors.raise("%s: name some terms in a text of up to %d characters", owner, LONGEST)
  end
  -- Stata's _b[age], i.rx and c.age say nothing that the names do not.
  local plain = source:gsub("_b(%b[])", function(inside)
    return " " .. inside:sub(2, -2) .. " "
  end)
  return tokens_of((plain:gsub("%f[%w_.][ic]%.", "")), names_of(known), owner)
end

---@param source string
---@param known plateau.Coefficient[]
---@param owner string
---@return plateau.Linear
function hypotheses.combination(source, known, owner)
  local sides = sides_of(read(source, known, owner), known, owner)
  if sides[2] or constant(sides[1]) then
    errors.raise("%s: give a sum of coefficients, with no equation", owner)
  end
  return sides[1]
end

---The hypotheses of `(a = b) (c)`, or else the only one.
---@param tokens plateau.Token[]
---@return plateau.Token[][]
local function bracketed(tokens)
  local all, depth = {}, 0
  for _, token in ipairs(tokens) do
    depth = depth - (token.kind == ")" and 1 or 0)
    if depth == 0 and token.kind == "(" then
      all[#all + 1] = {}
    elseif depth > 0 then
      table.insert(all[#all], token)
    elseif token.kind ~= ")" or depth < 0 then
      return { tokens }
    end
    depth = depth + (token.kind == "(" and 1 or 0)
  end
  return depth == 0 and all or { tokens }
end

---What is zero under a hypothesis. A list of names means all their coefficients, in both parts unless one is named.
---@param source string
---@param known plateau.Coefficient[]
---@param owner string
---@return plateau.Linear[]
function hypotheses.constraints(source, known, owner)
  local constraints = {}
  for _, tokens in ipairs(bracketed(read(source, known, owner))) do
    if #list.without(list.pluck(tokens, "kind"), { "name" }) == 0 then
      local part
      for _, token in ipairs(tokens) do
        part = token.part or part
        for _, place in ipairs(places_of({ kind = "name", name = token.name, part = part }, known, true, owner)) do
          constraints[#constraints + 1] = { [place] = 1 }
        end
      end
    else
      local sides = sides_of(tokens, known, owner)
      for k = 2, math.max(2, #sides) do
        constraints[#constraints + 1] = add(add({}, sides[1], 1), sides[k] or {}, -1)
      end
    end
  end
  return constraints
end

---As it could be typed, with what is added before what is taken away.
---@param linear plateau.Linear
---@param known plateau.Coefficient[]
---@param spell? fun(coefficient: plateau.Coefficient): string in place of its name
---@return string
function hypotheses.show(linear, known, spell)
  local added, taken = {}, {}
  for _, place in ipairs(list.concat(list.without(list.keys(linear), { 0 }), { linear[0] and 0 })) do
    local size, one = math.abs(linear[place]), known[place]
    local name = one and (spell and spell(one) or ("[%s]%s"):format(one.part, one.name))
    local shown = name and (size == 1 and name or text.number(size, 6) .. "*" .. name) or text.number(size, 6)
    list.append(linear[place] < 0 and taken or added, { size > 0 and shown or nil })
  end
  local sum = table.concat(list.concat({ table.concat(added, " + ") }, taken), " - ")
  return sum ~= "" and sum:match "^ ?(.*)" or "0"
end

---The same in a paper's words.
---@param linear plateau.Linear
---@param known plateau.Coefficient[]
---@param labels plateau.Labels?
---@return string
function hypotheses.caption(linear, known, labels)
  local places = list.without(list.keys(linear), { 0 })
  local parts = list.unique(list.map(places, function(place)
    return known[place].part
  end))
  local is_alone = #list.keys(linear) == 1 and linear[places[1]] == 1
  return hypotheses.show(linear, known, function(one)
    local term = captions.term(labels, one.name) .. (parts[2] and ", " .. one.part or "")
    return is_alone and term or "[" .. term .. "]"
  end) .. (#parts == 1 and ", " .. parts[1] or "")
end

return hypotheses
