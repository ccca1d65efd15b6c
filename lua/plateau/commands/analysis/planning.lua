-- Commands that plan a trial.

local list = require "plateau.base.list"
local options = require "plateau.base.options"
local power = require "plateau.workflow.power"

---@param test string
---@param summary string
---@param example string
---@return plateau.Command
local function command(test, summary, example)
  return {
    name = "power " .. test,
    summary = summary,
    details = "Give n() for the power, or power() for the size. Afterwards, graph draws the one against the other.",
    passes = list.filter(power.options, function(option)
      return option.name ~= "test"
    end),
    examples = { example, "graph" },
    run = function(_, passed)
      local plan = power.run(options.merge(passed, { test = test }))
      return { value = plan, returns = { N = plan.n, N1 = plan.n1, N2 = plan.n2, E = plan.events, power = plan.power } }
    end,
  }
end

---@type plateau.CommandGroup
return {
  title = "Planning",
  families = { power = "The power or size of a trial" },
  command(
    "logrank",
    "The power or size of a two-arm trial with cure, for the log-rank test.",
    "power logrank, cured(0.3 0.4) hratio(0.8) median(1.5) aperiod(3) fperiod(2) power(0.8 0.9)"
  ),
  command(
    "cure",
    "The same for the test of the cure fractions in a Weibull cure model.",
    "power cure, cured(0.3 0.45) median(1) aperiod(3) fperiod(4) n(300 400)"
  ),
}
