-- Arithmetic, and the functions of a whole column.

local core = require "plateau.core"
local date = require "plateau.data.date"
local errors = require "plateau.base.errors"
local list = require "plateau.base.list"
local texts = require "plateau.data.expression.texts"
local vector = require "plateau.data.vector"

---@type table<string, plateau.Function>
local numbers = {}

local MILLISECONDS = 86400000

---@param signatures string
---@param operation string
---@return plateau.Function
local function applying(signatures, operation)
  return {
    signatures = signatures,
    whole = function(_, arguments)
      return { operation, table.unpack(list.pluck(arguments, "formula")) }
    end,
  }
end

---A sum or a difference. Stata counts a clock time in milliseconds, where we store days.
---@param operation "add"|"subtract"
---@return fun(scope: plateau.Scope, arguments: plateau.Operand[]): plateau.Formula?
local function shifting(operation)
  return function(_, arguments)
    local a, b = arguments[1], arguments[2]
    if a.type == "text" then
      return nil
    elseif not (date.is_clock(a) or date.is_clock(b)) then
      return { operation, a.formula, b.formula }
    elseif a.type ~= b.type then
      local a_unit, b_unit = a.type == "date" and 1 or MILLISECONDS, b.type == "date" and 1 or MILLISECONDS
      return { operation, { "divide", a.formula, a_unit }, { "divide", b.formula, b_unit } }
    elseif date.is_clock(a) ~= date.is_clock(b) then
      errors.raise "one date counts milliseconds and the other days; take the day of the first with dofc()"
    end
    return { "round", { "multiply", { operation, a.formula, b.formula }, MILLISECONDS }, 1 }
  end
end

numbers["+"] = { signatures = "nn>n dn>d nd>d tt>t", whole = shifting "add", each = texts["+"].each }
numbers["-"] = { signatures = "nn>n dd>n dn>d", whole = shifting "subtract" }

for names, operation in pairs { ["*"] = "multiply", ["/"] = "divide", ["^"] = "power", mod = "mod" } do
  numbers[names] = applying("nn>n", operation)
end
for _, name in ipairs { "abs", "sqrt", "exp", "floor", "ceil", "log2", "log10" } do
  numbers[name] = applying("n>n", name)
end
for names, operation in pairs { ["unary -"] = "negate", ["ln,log"] = "log", ["int,trunc"] = "truncate" } do
  numbers[names] = applying("n>n", operation)
end

numbers.round = {
  signatures = "nn?>n",
  whole = function(_, arguments)
    return { "round", arguments[1].formula, arguments[2] and arguments[2].formula or 1 }
  end,
}

for _, name in ipairs { "min", "max" } do
  numbers[name] = {
    signatures = "nn+>n dd+>d",
    whole = function(_, arguments)
      return vector.fold(name, list.pluck(arguments, "formula"))
    end,
  }
end

for name, build in pairs {
  sign = function(x)
    return { "subtract", { "above", x, 0 }, { "below", x, 0 } }
  end,
  logit = function(p)
    return { "log", { "divide", p, { "subtract", 1, p } } }
  end,
  invlogit = function(x)
    return { "divide", 1, { "add", 1, { "exp", { "negate", { "choose", { "below", x, -700 }, -700, x } } } } }
  end,
} do
  numbers[name] = {
    signatures = "n>n",
    whole = function(scope, arguments)
      return build(scope:settled(arguments[1].formula))
    end,
  }
end

---@param name string
---@param signatures string
---@param build fun(x: plateau.Formula, others: plateau.Formula[]): plateau.Formula
local function comparing(name, signatures, build)
  numbers[name] = {
    signatures = signatures,
    whole = function(scope, arguments)
      local formulas = list.map(arguments, function(argument)
        return scope:settled(argument.formula)
      end)
      local x = table.remove(formulas, 1)
      return { "choose", { "missing", x }, 0 / 0, build(x, formulas) }
    end,
  }
end

comparing("clip", "nnn>n ddd>d", function(x, limits)
  return { "min", { "max", x, limits[1] }, limits[2] }
end)
comparing("irecode", "nn+>n", function(x, limits)
  return vector.fold(
    "add",
    list.map(limits, function(limit)
      return { "otherwise", { "above", x, limit }, 0 }
    end)
  )
end)
comparing("recode", "nn+>n", function(x, limits)
  local chosen = limits[#limits]
  for k = #limits - 1, 1, -1 do
    chosen = { "choose", { "otherwise", { "at_most", x, limits[k] }, 1 }, limits[k], chosen }
  end
  return chosen
end)
comparing("reldif", "nn>n", function(x, others)
  return { "divide", { "abs", { "subtract", x, others[1] } }, { "add", { "abs", others[1] }, 1 } }
end)

-- Stata stores single precision, so its users write `x == float(0.1)`. Here x is a double, and equals 0.1 itself.
numbers.float = {
  signatures = "n>n",
  whole = function(_, arguments)
    return arguments[1].formula
  end,
}

numbers.Ftail = {
  signatures = "nnn>n",
  each = function(df1, df2, x)
    return df1 > 0 and df1 < 1e6 and df2 > 0 and core.f_tail(x, df1, df2) or nil
  end,
}
numbers.ttail = {
  signatures = "nn>n",
  each = function(df, t)
    local half = df > 0 and core.f_tail(t ^ 2, 1, df) / 2 or nil
    return half and t < 0 and 1 - half or half
  end,
}
numbers.invttail = {
  signatures = "nn>n",
  each = function(df, p)
    return df > 0 and p > 0 and p < 1 and -core.t_quantile(p, df) or nil
  end,
}
numbers.normal = { signatures = "n>n", each = core.normal_cdf }
numbers.invnormal = {
  signatures = "n>n",
  each = function(p)
    return p > 0 and p < 1 and core.normal_quantile(p) or nil
  end,
}
numbers.chi2tail = {
  signatures = "nn>n",
  each = function(df, x)
    return df > 0 and df < 1e6 and x < math.huge and core.chi2_tail(math.max(x, 0), df) or nil
  end,
}

---@param name string
---@param statistic fun(scope: plateau.Scope, values: plateau.Vector): plateau.Formula
local function across_rows(name, statistic)
  numbers[name] = {
    signatures = "n>n",
    across_rows = true,
    whole = function(scope, arguments)
      return statistic(scope, scope:vector(arguments[1].formula))
    end,
  }
end

for _, name in ipairs { "mean", "sd" } do
  across_rows(name, function(scope, values)
    return scope:each_row(core.aggregate(values, scope:groups(), name))
  end)
end
across_rows("median", function(scope, values)
  return scope:each_row(core.percentiles(values, scope:groups(), core.vector { 0.5 })[1])
end)
across_rows("sum", function(scope, values)
  return core.running_sum(values, scope:groups())
end)

return numbers
