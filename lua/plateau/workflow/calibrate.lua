-- plateau.calibrate: the FDR and power to expect from a selection, by simulating outcomes on the user's own covariates.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local mle = require "plateau.model.mle"
local options = require "plateau.base.options"
local plans = require "plateau.workflow.select.plan"
local result = require "plateau.base.result"
local selection = require "plateau.workflow.select"
local simulate = require "plateau.workflow.simulate"
local specs = require "plateau.model.spec"
local survival = require "plateau.model.survival"
local trials = require "plateau.workflow.select.trials"

local M = {}

---@type plateau.Option[]
local OWN_OPTIONS = {
  { name = "signals", type = "integer", min = 0, help = "Candidates with an effect in each part; 10 by default." },
  {
    name = "amplitude",
    type = "numbers",
    default = { 1.4 },
    above = 0,
    max = 100,
    help = "Twice a signal's log odds or hazard ratio for one standard deviation; each value gets its own rows.",
  },
  { name = "replicates", type = "integer", default = 50, min = 2, max = 100000, help = "Outcomes for each amplitude." },
}

---@type plateau.Option[]
M.options = list.concat(selection.options, OWN_OPTIONS)

---What the simulated outcomes take from the real ones.
---@class plateau.Scenario
---@field cure number
---@field shape number
---@field rate number
---@field least_follow_up number
---@field follow_up number
---@field entry? number this and the rest are as in `simulate`
---@field background? number
---@field competing? number
---@field visits? number

---@param values plateau.Vector|number[]
---@return number
local function mean_of(values)
  return core.moments({ type(values) == "table" and core.vector(values) or values }, #values)[1]
end

---Late entry, background mortality, competing events and visits, each with the mean that it has in the data.
---@param seen plateau.Outcome
---@param followed number[] each row's time since entry
---@return table settings of `simulate`
local function observation_of(seen, followed)
  local function positive(value)
    return value and value > 0 and value or nil
  end
  local competing = seen.cause and list.map(seen.cause, function(cause)
    return cause > 1 and 1 or 0
  end)
  local widths = {}
  for row, lower in ipairs(seen.lower or {}) do
    widths[#widths + 1] = seen.event[row] == 1 and seen.time[row] - lower or nil
  end
  return {
    entry = positive(seen.entry and 2 * mean_of(seen.entry)),
    background = positive(seen.background and mean_of(seen.background)),
    competing = positive(competing and mean_of(competing) / mean_of(followed)),
    visits = positive(widths[1] and not competing and not seen.background and mean_of(widths)),
  }
end

---The ends of the uniform distribution with the mean and variance of the reverse Kaplan-Meier curve.
---@param seen plateau.Outcome
---@param followed number[]
---@return number shortest
---@return number longest
local function follow_up(seen, followed)
  local censored = list.map(seen.cause or seen.event, function(event)
    return event == 0 and 1 or 0
  end)
  local curve, left, mean, square = survival.curve(core.vector(followed), censored), 1, 0, 0
  for k, time in ipairs(curve.time) do
    local mass = left - (k < #curve.time and curve.survival[k] or 0)
    mean, square, left = mean + mass * time, square + mass * time ^ 2, left - mass
  end
  local shortest = math.max(0, mean - math.sqrt(3 * math.max(0, square - mean ^ 2)))
  return shortest, 2 * mean - shortest
end

---The Weibull model without covariates, and uniform censoring.
---@param design plateau.Design
---@param cure boolean|string
---@return plateau.Scenario
local function imitate(design, cure)
  local problem, none = design.problem, { forced = {}, candidates = {} }
  local bare = options.merge(design, {
    terms = { incidence = none, latency = none },
    problem = { outcome = problem.outcome, incidence = none, latency = none },
  })
  local estimate = mle.estimate(bare, specs.check({ cure = cure and true }, "calibrate"))
  local seen = problem.outcome
  local followed = list.map(seen.time, function(time, row)
    return time - (seen.entry and seen.entry[row] or 0)
  end)
  local shortest, longest = follow_up(seen, followed)
  return options.merge(observation_of(seen, followed), {
    cure = estimate.intercept and 1 / (1 + math.exp(estimate.intercept)) or 0,
    shape = estimate.baseline.shape,
    rate = estimate.baseline.rate,
    least_follow_up = shortest,
    follow_up = longest,
  })
end

---The settings of `simulate` that use the plan's columns, under names that cannot clash with its own.
---@param plan plateau.Plan
---@param signals table<plateau.Part, integer>
---@return table
---@return table<string, integer> gene_of
local function covariates_of(plan, signals)
  local genes = list.map(plan.columns, function(_, j)
    return "gene" .. j
  end)
  local forced, columns = {}, {}
  for _, part in ipairs(specs.PARTS) do
    for j, term in ipairs(plan.design.terms[part].forced) do
      columns["forced " .. term.name] = plan.design.problem[part].forced[j]
    end
  end
  local names = list.keys(columns)
  for j, name in ipairs(names) do
    forced[j] = columns[name]
  end
  return {
    data = frame.new(list.concat(names, genes), list.concat(forced, plan.columns)),
    forced = names[1] and names,
    candidates = genes,
    signals = signals,
    threads = plan.spec.threads,
  },
    list.positions(genes)
end

---@param plan plateau.Plan
---@param wanted integer?
---@return table<plateau.Part, integer>
local function signal_counts(plan, wanted)
  local counts = {}
  for _, part in ipairs(specs.PARTS) do
    local offered = #plan.genes[part]
    if offered > 0 and offered < #plan.terms then
      errors.raise "calibrate: the parts have different candidates; give both one list, or calibrate one part at a time"
    elseif offered > 0 and wanted and wanted > offered then
      errors.raise("calibrate: %d signals do not fit among %d candidates; lower 'signals'", wanted, offered)
    end
    counts[part] = math.min(wanted or 10, offered)
  end
  return counts
end

---@class plateau.Calibration
---@field table plateau.Frame amplitude, list, fdr, fdr_se, power, power_se, selected, empty
---@field fdr number the target
---@field signals table<plateau.Part, integer>
---@field replicates integer
---@field scenario plateau.Scenario
---@field spec plateau.SelectSpec
---@field n integer
---@field candidates integer
---@field groups? integer
---@field seed integer
local Calibration = result.class "calibration"

---@param d plateau.Frame with a declared outcome
---@param given table see `M.options`
---@return plateau.Calibration
function M.run(d, given)
  frame.check(d, "calibrate")
  local spec = selection.check(given, "calibrate", OWN_OPTIONS) --[[@as table]]
  if #spec.amplitude == 0 then
    errors.raise "calibrate: option 'amplitude' needs at least one number"
  end
  local bar <close> = core.progress "Calibrating"
  local plan = plans.build(d, spec, "calibrate")
  plan.design.problem.outcome:refuse_beyond({ "entry", "lower", "cause", "background" }, "calibrate")
  local signals, scenario = signal_counts(plan, spec.signals), imitate(plan.design, spec.cure)
  local covariates, gene_of = covariates_of(plan, signals)
  local records = {}
  for a, amplitude in ipairs(spec.amplitude) do
    local scores = list.map(list.range(spec.replicates), function(replicate)
      local seed = core.derive_seed(spec.seed, "calibrate", replicate)
      local cohort, truth = simulate.run(options.merge(covariates, scenario, { amplitude = amplitude, seed = seed }))
      bar:update((a - 1 + replicate / spec.replicates) / #spec.amplitude)
      return trials.score(plan, trials.run(plan, cohort, seed), truth, gene_of, spec.fdr)
    end)
    for _, record in ipairs(trials.summarize(scores)) do
      record.amplitude = amplitude
      records[#records + 1] = (record.list == "any" or #plan.genes[record.list] > 0) and record or nil
    end
  end
  return setmetatable({
    table = frame.from_records(list.concat({ "amplitude" }, trials.COLUMNS), records),
    fdr = spec.fdr,
    signals = signals,
    replicates = spec.replicates,
    scenario = scenario,
    spec = spec,
    n = plan.design.n,
    candidates = #plan.terms,
    groups = plan.facts.groups and plan.units,
    seed = spec.seed,
  }, Calibration)
end

return M
