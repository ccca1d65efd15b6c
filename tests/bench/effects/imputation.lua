-- The bias and coverage of pooled estimates beside those of complete cases, when x is missing at random given the
-- outcome.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local options = require "plateau.base.options"
local plateau = require "plateau"
local trials = require "tests.bench.effects.trials"

local PATIENTS, SPEC = 400, options.merge(trials.SPEC, { incidence = "arm x i.site" })

-- Most often in the treated who had an early event; about a third in all.
local function lost(row)
  return row.e and row.t < 1.5 and 0.3 + 0.5 * row.arm or 0.15
end

local SHAPES = {
  {
    "normal",
    function(random, site)
      return 0.4 * (site - 1) + core.normal_quantile(random.uniform())
    end,
  },
  {
    "skewed",
    function(random, site)
      return -math.log(random.uniform()) * (0.6 + 0.3 * site) - 1
    end,
  },
  {
    "binary",
    function(random, site)
      return random.uniform() < 0.3 + 0.2 * site and 1 or 0
    end,
  },
}
local ESTIMATES = { "incidence:arm", "incidence:x", "latency:arm", "latency:x", "difference in cure" }

local function replicate(draw, seed)
  local uniforms = core.array(core.uniform(6 * PATIENTS, seed))
  local function uniform()
    return table.remove(uniforms)
  end
  local d = trials.cohort({ uniform = uniform }, PATIENTS, draw, lost)
  local cured, measured = trials.means(d, "cured"), {}
  local pooled = plateau.impute(d, options.merge(SPEC, { imputations = 5, seed = seed }))
  for method, fit in pairs { pooled = pooled, complete = plateau.fit(d, SPEC) } do
    for _, name in ipairs(ESTIMATES) do
      local part, term = name:match "(%l+):(%l+)"
      local found = part and fit:lincom(name) or fit:margins(d, { by = "arm" }).rows[3]
      local truth = part and trials[part][term] or cured[2] - cured[1]
      measured[method .. " bias " .. name] = found.estimate - truth
      measured[method .. " covers " .. name] = found.lower < truth and truth < found.upper
    end
  end
  return options.merge(measured, { rejects = pooled:test("site").p < 0.05 })
end

common.header("x", "Estimate", "Bias, complete cases", "Bias, imputed", "Coverage, complete cases", "Imputed")
for _, shape in ipairs(SHAPES) do
  local mean = common.repeated(400, function(k)
    return replicate(shape[2], core.derive_seed(k, shape[1]))
  end)
  for _, name in ipairs(ESTIMATES) do
    local biases = { mean("complete bias " .. name), mean("pooled bias " .. name, true) }
    common.row(shape[1], name, biases[1], biases[2], mean("complete covers " .. name), mean("pooled covers " .. name))
  end
  common.row(shape[1], "size of the test of a factor", "", "", "", mean "rejects")
end
