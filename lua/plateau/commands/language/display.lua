-- The arguments of Stata's display: texts, expressions, formats and directives, one after another.

local errors = require "plateau.base.errors"
local format = require "plateau.data.format"
local list = require "plateau.base.list"
local stored = require "plateau.commands.language.stored"
local text = require "plateau.base.text"
local words = require "plateau.commands.words"

local display = {}

local WIDEST = 10000

---Where the expression that starts here ends: after an operand that no operator follows.
---@param masked string
---@param at integer
---@return integer? after
local function expression_end(masked, at)
  while true do
    at = masked:match("^[-+!~%s]*()", at)
    local after = masked:match('^"_*"()', at)
      or masked:match("^'_*'()", at)
      or masked:match("^`_*`()", at)
      or masked:match("^[%d.]+[eE][-+]%d+()", at)
      or masked:match("^[%w_.\x80-\xFF]*()", at)
    after = masked:match("^%b()()", after) or masked:match("^%b[]()", after) or after
    local next_operand = masked:match("^%s*[-+*/^<>&|]+=?()", after) or masked:match("^%s*[=!~]=()", after)
    if after == at or not next_operand then
      return after > at and after or nil
    end
    at = next_operand
  end
end

local DIRECTIVES = { "^as%s+%l+()", "^in%s+%l+()", "^,+()", "^%%[-~]?[%w.]*t[%w_./:-]*()", "^%%[-~]?[%w.]+()" }
local NAMED = list.positions(list.words "_n _newline _col _column _s _skip _d _dup _c _continue")

---@param source string
---@return { directive: string?, expression: string? }[]? items nil if the text is not of this form
function display.items(source)
  source = require("plateau.commands.language.macros").plain_quotes(source)
  local masked, open = words.mask(source)
  local items, at = {}, masked:find "%S"
  while at and not open do
    local after = NAMED[masked:match("^_%l+%f[^%w_]", at)]
      and not masked:find("^_%l+%s*[-+*/^<>=]", at)
      and (masked:match("^_%l+%b()()", at) or masked:match("^_%l+()", at))
    for _, pattern in ipairs(DIRECTIVES) do
      after = after or masked:match(pattern, at)
    end
    local kind = after and "directive" or "expression"
    after = after or expression_end(masked, at)
    if not after then
      return nil
    end
    items[#items + 1], at = { [kind] = source:sub(at, after - 1) }, masked:find("%S", after)
  end
  return not open and items or nil
end

---@param value plateau.Scalar
---@param written string?
---@return string
local function formatted(value, written)
  value = type(value) == "table" and value.days + format.DAYS_FROM_1960 or value
  if written and (type(value) ~= "string" or written:find "s$") then
    return format.apply(written, value --[[@as number]])
  elseif type(value) == "string" then
    return (
      value:gsub("{hline ?(%d?%d?%d?)}", function(width)
        return ("-"):rep(tonumber(width) or text.width)
      end)
    )
  end
  return value ~= value and "." or ("%.14g"):format(value)
end

---@param source string
---@return string
function display.shown(source)
  local items = display.items(source) or errors.raise("display: cannot read '%s'", text.shorten(text.plain(source), 40))
  local shown, written, copies = "", nil, 1
  for _, item in ipairs(items or {}) do
    local directive = item.directive or ""
    local count = math.min(tonumber(directive:match "%((%d+)%)") or 1, WIDEST)
    if item.expression then
      shown, written, copies = shown .. formatted(stored.value(item.expression), written):rep(copies), nil, 1
    elseif directive:find "^%%" then
      written = directive
    elseif directive:find "^_d" then
      copies = count
    elseif directive:find "^_n" then
      shown = shown .. ("\n"):rep(count)
    elseif directive:find "^_col" then
      shown = shown .. (" "):rep(count - 1 - text.length(shown:match "[^\n]*$"))
    elseif directive:find "^_s" or directive == "," then
      shown = shown .. (" "):rep(count)
    end
  end
  return (shown:gsub("[^\n]+", text.plain))
end

return display
