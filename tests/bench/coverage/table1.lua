-- The size of Table 1's tests, where the groups are alike.
local list = require "plateau.base.list"
local plateau = require "plateau"

local function cell(name, sizes)
  return {
    name,
    run = function(trial)
      local arm, age, count, grade, rare = {}, {}, {}, {}, {}
      for g, size in ipairs(sizes) do
        for _ = 1, size do
          local i = #arm + 1
          arm[i], age[i], count[i] = g, g * trial.normal(), math.floor(math.exp(1 + trial.normal()))
          grade[i], rare[i] = math.ceil(3 * trial.uniform()), math.ceil(3 * trial.uniform() ^ 6)
        end
      end
      local d = plateau.frame({ "arm", "age", "count", "grade", "rare" }, { arm, age, count, grade, rare })
      local found = d:table1("age count i.grade i.rare", { by = "arm", median = "count", tests = true })
      for k, p in ipairs(list.pluck(found.variables, "p")) do
        trial.rejects(({ "means, unequal spread", "skewed counts", "three levels", "a rare level" })[k], p)
      end
    end,
  }
end

return { cell("table1, two groups", { 100, 40 }), cell("table1, three groups", { 60, 60, 30 }) }
