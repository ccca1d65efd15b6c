-- Variable lists, on a frame with awkward names.
local list = require "plateau.base.list"
local plateau = require "plateau"
local terms = require "plateau.data.terms"
local varlist = require "plateau.data.varlist"

local NAMES = { "t", "e", "g1", "g2", "g10", "HLA-A", "A", "HLA", "t(4;11)", "white cells", "i.x", "a*", "é%", '"' }
local d = plateau
  .frame(
    NAMES,
    list.map(NAMES, function(name)
      return name == "A" and { "x", "y" } or { 1, 0 }
    end)
  )
  :stset { time = "t", event = "e" }

return {
  seeds = { "g* i.A", 'g1-HLA-A ib(y).A "white cells"', "ib0.g1 c.g2 g?0 `t(4;11)` _all", "*a*? 'a*' ib(\"x\").'A'" },
  run = function(input)
    local variables = varlist.expand(d, input:sub(1, 1) == "\n" and { input:sub(2) } or input, { numeric_only = true })
    local seen = { t = true, e = true }
    for _, variable in ipairs(variables) do
      if seen[variable.name] or not d.columns[variable.name] then
        error("a repeat, a stranger or the outcome: " .. variable.name)
      end
      seen[variable.name] = true
    end
    terms.columns(d, terms.learn(d, variables))
  end,
}
