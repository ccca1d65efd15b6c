-- Which of 40 sets of 25 genes are called associated, and which are said to stand out. The first is the planted one.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"

local SETS, SIZE, PATIENTS = 40, 25, 300

local sets, names = {}, list.map(list.range(SETS * SIZE), function(j)
  return "g" .. j
end)
for s = 1, SETS do
  sets["set" .. s] = table.move(names, (s - 1) * SIZE + 1, s * SIZE, 1, {})
end

-- The outcome follows x1. Each gene has a loading on x1, and on a factor of its set that has no effect.
local function cohort(seed, loading, within)
  local d =
    plateau.simulate { n = PATIENTS, p = 1, signals = 1, same_signs = true, amplitude = 1.4, forced = 0, seed = seed }
  local uniform = core.uniform(#names, core.derive_seed(seed, "loadings"))
  local columns = list.map(names, function(_, j)
    local set = (j - 1) // SIZE + 1
    local parts = {
      d.columns.x1.values,
      core.normal(PATIENTS, core.derive_seed(seed, "set", set)),
      core.normal(PATIENTS, core.derive_seed(seed, j)),
    }
    return core.combine(parts, PATIENTS, core.vector { loading(set, uniform[j]), within, 1 })
  end)
  return common.with(d, names, columns)
end

local function planted(strength, elsewhere)
  return function(set, uniform)
    return set == 1 and strength or uniform < 1 / 3 and elsewhere or 0
  end
end

local function a_third(_, uniform)
  return uniform < 1 / 3 and 1.2 or 0
end

common.header(
  "Associated genes",
  "Correlation within sets",
  "First associated",
  "First stands out",
  "Others associated",
  "Any other stands out"
)
for _, cell in ipairs {
  { "the first set's, weakly", planted(0.4, 0), 0 },
  { "the first set's", planted(1.2, 0), 1 },
  { "a random third", a_third, 0 },
  { "a random third", a_third, 1 },
  { "a random third, and the first set's more", planted(2.5, 1.2), 1 },
} do
  local mean = common.repeated(200, function(seed)
    local found = plateau.discover(
      cohort(seed, cell[2], cell[3]),
      { candidates = "g*", sets = sets, cure = false, select = false, threads = 1 }
    ).sets
    local others, standing = list.without(found.any, { "set1" }), list.without(found.stand_out.any, { "set1" })
    return {
      first = #others < #found.any,
      stands = #standing < #found.stand_out.any,
      others = #others / (SETS - 1),
      wrong = #standing > 0,
    }
  end)
  common.row(cell[1], cell[3] / 2, mean "first", mean "stands", mean "others", mean "wrong")
end
