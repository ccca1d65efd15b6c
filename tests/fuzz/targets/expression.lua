-- Expressions, on a frame with every type and with extreme and missing values.
local core = require "plateau.core"
local functions = require "plateau.data.expression.functions"
local list = require "plateau.base.list"
local plateau = require "plateau"

local d = plateau.frame({ "x", "s", "d", "k", "a b" }, {
  { -1.5, 1e308, 0 / 0 },
  { "4 March 2020", "%1\0*", "" },
  { type = "date", values = core.vector { 18321.5, -1e300, 0 / 0 } },
  { type = "number", values = core.vector { 1, 2, 0 }, value_labels = { "no", "yes" } },
  { 0, math.huge, 3 },
})

local seeds = {
  "-x^2 + 3 * (`a b` - .5e1) / _n >= _N | !mi(s, x) & k != 'yes'",
  "cond(d > '2020-01-01', d + 1, td(01jan2020), .) - mdy(1, k, 2000)",
  'subinstr(substr(s, -3, .), "a", s + string(x), 2) == word(s, k)',
  "date(s, 'DMY')",
  "inlist(k, 'no', 2) + inrange(x, 0, 1) + round(x, .1) + mod(x, k) + max(x, k) + strmatch(s, '*a?') + strpos(s, s)",
}
for _, name in ipairs(list.keys(functions)) do
  for _, argument in ipairs(name:find "^%w+$" and { "x", "s", "d", "`a b`, x" } or {}) do
    seeds[#seeds + 1] = ("%s(%s)"):format(name, argument)
  end
end

return {
  seeds = seeds,
  run = function(input)
    tostring(d:generate("y", input))
    d:generate("y", input, { where = "0" })
    tostring(d:replace(d.order[#input % 4 + 1], input, { where = "_n > 1" }))
    d:keep_if(input)
  end,
}
