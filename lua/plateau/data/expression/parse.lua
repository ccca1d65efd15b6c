-- Turns an expression into instructions for a stack, operands first. The operators and their order are Stata's.

local errors = require "plateau.base.errors"
local text = require "plateau.base.text"
local varlist = require "plateau.data.varlist"

---@class plateau.Instruction
---@field kind "number"|"text"|"name"|"call"|"subscript"|"symbol"|"end" the last two are tokens only
---@field value any the constant, the variable's name, or the function or operator
---@field at integer its place in the source
---@field count? integer a call's arguments

local LONGEST, DEEPEST = 100000, 100

local COMPARISON, NEGATION, POWER = 3, 6, 7
local STRENGTH = { ["|"] = 1, ["&"] = 2, ["+"] = 4, ["-"] = 4, ["*"] = 5, ["/"] = 5, ["^"] = POWER }
for symbol in ("== != < <= > >="):gmatch "%S+" do
  STRENGTH[symbol] = COMPARISON
end

local SPELLINGS = { ["~="] = "!=", ["~"] = "!", ["&&"] = "&", ["||"] = "|" }
local NAME = "^[%a_\x80-\xFF][%w_.\x80-\xFF]*"
local NUMBERS = { "^%d+%.?%d*[eE][-+]?%d+", "^%.%d+[eE][-+]?%d+", "^%d+%.?%d*", "^%.%d*" }
local ODD_NAMES = "an unusual name goes in backticks, as in `HLA-A`"

---@param source string
---@param at integer
---@param problem string
local function refuse(source, at, problem)
  local rest = text.shorten(text.plain(source:sub(at)), 30)
  errors.raise("cannot read the expression at %s: %s", at > #source and "its end" or "'" .. rest .. "'", problem)
end

---@param source string
---@param at integer
---@return string kind
---@return any value
---@return integer after
local function read_token(source, at)
  local compound, past = source:match('^`"(.-)"\'()', at)
  if compound then
    return "text", compound, past
  elseif source:find("^%.%l%f[^%w_]", at) then
    refuse(source, at, "Stata's .a to .z are plain missing values here; write . or missing(x)")
  elseif source:find("^[\"'`]", at) then
    local content, after = varlist.read_quoted(source, at)
    if not content then
      refuse(source, at, "the quote is not closed")
    end
    return source:sub(at, at) == "`" and "name" or "text", content, after
  end
  for _, pattern in ipairs(NUMBERS) do
    local digits = source:match(pattern, at)
    if digits and source:find("^[%w_.]", at + #digits) then
      refuse(source, at, "this is not a number; " .. ODD_NAMES)
    elseif digits then
      return "number", digits == "." and 0 / 0 or tonumber(digits) + 0.0, at + #digits
    end
  end
  local name = source:match(NAME, at)
  if name then
    return source:find("^%s*%(", at + #name) and "call" or "name", name, at + #name
  end
  local pair = source:sub(at, at + 1)
  local symbol = (STRENGTH[pair] or SPELLINGS[pair]) and pair or source:sub(at, at)
  if symbol == "=" then
    refuse(source, at, "compare with ==")
  elseif not (STRENGTH[symbol] or SPELLINGS[symbol] or symbol:find "[!(),%[%]]") then
    refuse(source, at, "this is no operator; " .. ODD_NAMES)
  end
  return "symbol", SPELLINGS[symbol] or symbol, at + #symbol
end

---@class plateau.Parser
---@field source string
---@field after integer where the next token starts
---@field token plateau.Instruction the token in hand
---@field program plateau.Instruction[]
local Parser = {}
Parser.__index = Parser

---@return plateau.Instruction passed the token that was in hand
function Parser:advance()
  local passed, at = self.token, self.source:find("%S", self.after)
  local kind, value, after = "end", nil, #self.source + 1
  if at then
    kind, value, after = read_token(self.source, at)
  end
  self.token, self.after = { kind = kind, value = value, at = at or after }, after
  return passed
end

---@param symbol string
---@return plateau.Instruction? token if the token in hand was this symbol
function Parser:accept(symbol)
  return self.token.kind == "symbol" and self.token.value == symbol and self:advance() or nil
end

---@param token plateau.Instruction
---@param name string
---@param count integer
function Parser:emit_call(token, name, count)
  table.insert(self.program, { kind = "call", value = name, count = count, at = token.at })
end

function Parser:close()
  if not self:accept ")" then
    refuse(self.source, self.token.at, "a closing parenthesis or an operator is needed")
  end
end

---@param depth integer
function Parser:call(depth)
  local token, count = self:advance(), 0
  -- Stata's td(04mar2020) holds a date without quotes.
  local day, after = self.source:match("^([%w%s/.-]+)()%)", self.after)
  if (token.value == "td" or token.value == "d") and day then
    table.insert(self.program, { kind = "text", value = day, at = token.at })
    self.after, count = after, 1
  end
  self:advance()
  if not self:accept ")" then
    repeat
      self:expression(1, depth + 1)
      count = count + 1
    until not self:accept ","
    self:close()
  end
  self:emit_call(token, token.value, count)
end

---@param weakest integer the strength of the weakest operator that the caller takes
---@param depth integer
function Parser:operand(weakest, depth)
  local token = self.token
  if depth > DEEPEST then
    refuse(self.source, token.at, ("it is nested more than %d deep"):format(DEEPEST))
  elseif token.kind == "call" then
    self:call(depth)
  elseif token.kind ~= "symbol" and token.kind ~= "end" then
    self:advance()
    if token.kind == "name" and self:accept "[" then
      self:expression(1, depth + 1)
      if not self:accept "]" then
        refuse(self.source, self.token.at, "a closing bracket is needed")
      end
      token.kind = "subscript"
    end
    table.insert(self.program, token)
  elseif self:accept "+" then
    self:operand(weakest, depth + 1)
  elseif self:accept "(" then
    self:expression(1, depth + 1)
    self:close()
  elseif self:accept "!" then
    self:operand(POWER + 1, depth + 1)
    self:emit_call(token, "!", 1)
  elseif self:accept "-" then
    self:expression(math.max(weakest, NEGATION), depth + 1)
    self:emit_call(token, "unary -", 1)
  else
    refuse(self.source, token.at, "a value is needed")
  end
end

---@param weakest integer
---@param depth integer
function Parser:expression(weakest, depth)
  self:operand(weakest, depth)
  local compared = false
  while self.token.kind == "symbol" and (STRENGTH[self.token.value] or 0) >= weakest do
    local token = self:advance()
    local strength = STRENGTH[token.value]
    if compared and strength == COMPARISON then
      refuse(self.source, token.at, "comparisons do not chain; join two with &, or use inrange")
    end
    compared = strength == COMPARISON
    self:expression(strength + 1, depth)
    self:emit_call(token, token.value, 2)
  end
end

---@param source string
---@return plateau.Instruction[]
return function(source)
  if #source > LONGEST then
    errors.raise("an expression may have %d characters, and this one has %d", LONGEST, #source)
  end
  local parser = setmetatable({ source = source, after = 1, program = {} }, Parser)
  parser:advance()
  parser:expression(1, 0)
  if parser.token.kind ~= "end" then
    refuse(source, parser.token.at, "an operator is needed; text goes in quotes, and " .. ODD_NAMES)
  end
  return parser.program
end
