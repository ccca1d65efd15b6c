-- The operators and functions of expressions, by name.

---A signature gives the arguments' types and the result's: n is a number, t text, d a date, ? an argument that may be
---left out and + one that may repeat.
---@class plateau.Function
---@field signatures string such as "nn>n dd>n"
---@field whole? fun(scope: plateau.Scope, arguments: plateau.Operand[]): plateau.Formula?, string[]?
---@field each? fun(...): any one row's result, if `whole` gives none; a boolean becomes 1 or 0, and nil missing
---@field lenient? boolean `each` is also called for a missing number or date
---@field alike_from? integer from this argument on, a constant takes the others' type
---@field decides? boolean Stata's answer for a missing value is not ours
---@field searches? boolean a search of empty text is missing, unless it chooses rows
---@field across_rows? boolean constant arguments do not make the result constant
---@field gives_day? boolean the result has no time of day
---@field format? string that of the result
---@field parameters? table<integer, any> how many a random function may have before its seed

---@type table<string, plateau.Function>
local functions = {}

for _, defined in ipairs {
  require "plateau.data.expression.texts",
  require "plateau.data.expression.numbers",
  require "plateau.data.expression.logic",
  require "plateau.data.expression.random",
  require "plateau.data.expression.patterns",
  (require "plateau.data.expression.dates"),
} do
  for names, definition in pairs(defined) do
    for name in names:gmatch "[^,]+" do
      functions[name] = definition
    end
  end
end

return functions
