-- Random numbers. The seed comes last, after Stata's parameters; the prompt supplies it.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local operands = require "plateau.data.expression.operands"
local vector = require "plateau.data.vector"

---@type table<string, plateau.Function>
local random = {}

local MOST_TRIALS = 1000

---@param name string
---@param counts integer[] how many parameters it may have
---@param build fun(draw: (fun(...: integer): plateau.Vector), ...: plateau.Formula): plateau.Formula
local function define(name, counts, build)
  random[name] = {
    signatures = "nn?n?>n",
    across_rows = true,
    parameters = list.positions(counts),
    whole = function(scope, arguments)
      local seed = random[name].parameters[#arguments - 1] and math.tointeger(operands.fixed(table.remove(arguments)))
      if not seed then
        errors.raise("%s takes %s parameters, and then a whole number as its seed", name, table.concat(counts, " or "))
      end
      local function draw(...)
        local kernel = name == "rnormal" and core.normal or core.uniform
        return kernel(scope.size, core.derive_seed(seed --[[@as integer]], name, ...))
      end
      return build(
        draw,
        table.unpack(list.map(arguments, function(argument)
          return scope:settled(argument.formula)
        end))
      )
    end,
  }
end

---@param is_valid plateau.Formula
---@param value plateau.Formula
---@return plateau.Formula
local function only_if(is_valid, value)
  return { "choose", is_valid, value, 0 / 0 }
end

define("runiform", { 0, 2 }, function(draw, low, high)
  return low and { "add", low, { "multiply", draw(), { "subtract", high, low } } } or draw()
end)
define("rnormal", { 0, 2 }, function(draw, mean, sd)
  return mean and { "add", mean, { "multiply", draw(), sd } } or draw()
end)
define("runiformint", { 2 }, function(draw, low, high)
  local count = { "add", { "subtract", high, low }, 1 }
  return only_if({ "above", count, 0 }, { "add", low, { "floor", { "multiply", draw(), count } } })
end)
define("rexponential", { 1 }, function(draw, mean)
  return only_if({ "above", mean, 0 }, { "multiply", mean, { "negate", { "log", draw() } } })
end)
define("rweibull", { 2 }, function(draw, shape, scale)
  local drawn = { "multiply", scale, { "power", { "negate", { "log", draw() } }, { "divide", 1, shape } } }
  return only_if({ "both", { "above", shape, 0 }, { "above", scale, 0 } }, drawn)
end)
define("rbinomial", { 2 }, function(draw, trials, chance)
  if type(trials) ~= "number" or trials % 1 ~= 0 or trials < 1 or trials > MOST_TRIALS then
    errors.raise("rbinomial takes one whole number of trials, up to %d", MOST_TRIALS)
  end
  local successes = 0 ---@type plateau.Formula
  for trial = 1, math.floor(trials) do
    local drawn = draw(trial)
    successes = vector.of({ "add", successes, { "below", drawn, chance } }, #drawn)
  end
  return only_if({ "both", { "at_least", chance, 0 }, { "at_most", chance, 1 } }, successes)
end)

return random
