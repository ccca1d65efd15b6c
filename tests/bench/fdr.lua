-- The false discovery rate and power of `select`, on designs whose truth is known.
--   build/plateau tests/bench/fdr.lua FOLDER [CELL | CELL:METHOD]...
-- Each result goes to a file in FOLDER and is not computed again, so processes can share the work.

local column = require "plateau.data.column"
local core = require "plateau.core"
local frame = require "plateau.data.frame"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plans = require "plateau.workflow.select.plan"
local plateau = require "plateau"
local selection = require "plateau.workflow.select"
local trials = require "plateau.workflow.select.trials"

local FOLDER = assert(arg[1], "name a folder for the results")
local SHARED = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/"
local TARGETS = { 0.2, 0.1 }
local SEED = 20220901 -- the defaults were chosen on other seeds
local STABLE_REPLICATES, BRIEF_REPLICATES = 150, 40

local METHODS = {
  default = {},
  paper = { statistic = "coefficient", knockoffs = "shrinkage" },
  single = { copies = 1 },
  noise = { noise = true, copies = 1 },
  gaussian = { knockoffs = "gaussian" },
  groups = { groups = 0.6 },
  draws = { draws = 4 },
  stable = { stable = true },
  brief = { stable = true, draws = 1 },
  raw = { raw = true },
}

local function real(path, reading)
  return function()
    return plateau.read(SHARED .. path, reading)
  end
end

local function genome()
  local blocks = { factors = 10, block_size = 10, blocks = "equal", correlation = 0.5 }
  return plateau.simulate(options.merge(blocks, { n = 452, p = 20000, seed = SEED }))
end

-- The cohort with some values of its candidates replaced, after the outcome has been drawn from the true ones.
local function spoiled(choose, spoil)
  return function(cohort, truth, seed)
    local names = choose(truth)
    return cohort:with(
      names,
      list.map(names, function(name)
        local values = cohort:column(name)
        spoil(values, core.uniform(#values, core.derive_seed(seed, "spoil", name)))
        return column.from(values, name)
      end)
    )
  end
end

local function eight_true(truth)
  return list.unique(list.concat(list.first(truth.signals.incidence, 4), list.first(truth.signals.latency, 4)))
end

local function every_gene(truth)
  return truth.candidates
end

local function one_value(wild)
  return function(values, chance)
    values[math.ceil(chance[1] * #values)] = wild
  end
end

local function share_of_values(share, replacement)
  return function(values, chance)
    for row = 1, #values do
      values[row] = chance[row] < share and replacement or values[row]
    end
  end
end

-- Each of 500 genes is mutated in 3% of the patients.
local function mutations()
  local names = list.map(list.range(500), function(j)
    return "m" .. j
  end)
  return plateau.frame(
    names,
    list.map(names, function(name)
      return list.map(core.uniform(300, core.derive_seed(SEED, name)), function(chance)
        return chance < 0.03 and 1 or 0
      end)
    end)
  )
end

-- The real outcomes of a cohort, dealt to its patients at random.
local function permuted(name)
  local function read()
    return plateau.read(SHARED .. "cohorts/" .. name .. ".csv.gz"):stset { time = "time", event = "event" }
  end
  local function deal(cohort, _, seed, data)
    local rows = core.sort_rows({ core.uniform(data.size, seed) }, data.size, list.range(data.size))
    return cohort:with(
      { "time", "event" },
      list.map(core.take(data:vectors { "time", "event" }, data.size, rows), column.numbers)
    )
  end
  return { "permuted-" .. name, { signals = 0, candidates = "g_*" }, covariates = read, change = deal, only = "brief" }
end

-- Unless it says otherwise, a cell is the paper's design with 300 patients and amplitude 1.4. With `covariates`, only
-- the outcome and the knockoffs are drawn afresh.
local CELLS = {
  { "paper-1.0", { amplitude = 1 }, also = { "stable", "paper", "single" }, default_replicates = 600 },
  { "paper-1.4", {}, also = { "paper", "draws" } },
  { "no-signals", { signals = 0 } },
  { "3-signals", { signals = 3 }, also = { "single" } },
  { "30-signals", { signals = 30 }, default_replicates = 600 },
  { "same-genes", { same_signs = true }, also = { "paper" } },
  { "mixed-sizes", { amplitude = { 0.4, 0.8, 1.2, 1.6, 2 } } },
  { "correlation-0.8", { correlation = 0.8 }, also = { "noise", "groups" } },
  { "genome", { amplitude = 2, candidates = "x*", forced = "z*" }, covariates = genome, replicates = 50 },
  { "counts", { margin = "counts", correlation = 0.5 }, also = { "gaussian" } },
  { "heavy-tails", { margin = "heavy", correlation = 0.5 }, replicates = 100 },
  { "confounded", { confounded = 50, forced_effect = 1 } },
  { "incidence-only", { signals = { incidence = 10 } } },
  { "latency-only", { signals = { latency = 10 } } },
  { "gengamma", { distribution = "gengamma" } },
  { "wild-4", {}, change = spoiled(eight_true, one_value(4)), replicates = 100 },
  { "wild-25", {}, change = spoiled(eight_true, one_value(25)), also = { "raw" }, replicates = 100 },
  { "code-999", {}, change = spoiled(every_gene, share_of_values(0.003, -999)), replicates = 100 },
  { "missing", { correlation = 0.5 }, change = spoiled(every_gene, share_of_values(0.05, 0 / 0)), replicates = 100 },
  { "mutations", { signals = 5 }, covariates = mutations, replicates = 100 },
  permuted "dlbcl_rchop",
  permuted "aml_pediatric_flt3",
  {
    "aml",
    { candidates = "ENSG*" },
    covariates = real "aml/train.csv",
    also = { "paper", "groups" },
    default_replicates = 600,
  },
  {
    "tcga",
    { signals = 5, amplitude = 2.4 },
    covariates = real "aml/tcga_expression.csv",
    also = { "gaussian" },
    default_replicates = 1000,
  },
  {
    "all",
    { signals = 3, amplitude = 3 },
    covariates = real("all/expression.tsv.gz", { transpose = true }),
    replicates = 50,
  },
}

-- Independent columns in place of knockoffs, which ignore the genes' correlation.
local function draw_noise(plan)
  return function(_, seed)
    return {
      list.map(plan.columns, function(_, j)
        return core.normal(plan.design.n, core.derive_seed(seed, j))
      end),
    }
  end
end

-- Builds a plan that leaves wild values as they are, to show what they would do.
local function build_raw(...)
  local winsorize = core.winsorize_wild
  function core.winsorize_wild(columns)
    return columns, {}, 0
  end
  local plan = plans.build(...)
  core.winsorize_wild = winsorize
  return plan
end

local function plan_for(cohort, truth, method, seed)
  local forced = #truth.forced > 0 and truth.forced or nil
  local given = options.merge(method, { incidence = forced, latency = forced, candidates = truth.candidates })
  given.seed, given.threads, given.noise, given.raw = seed, 1, nil, nil
  local plan = (method.raw and build_raw or plans.build)(cohort, selection.check(given, "select"), "select")
  plan.samplers = method.noise and { { draw = draw_noise(plan) } } or plan.samplers
  return plan
end

local function measure(cell, method)
  local settings = options.merge(cell.covariates and { data = cell.covariates() } or { n = 300 }, { amplitude = 1.4 })
  local scores, plan, gene_of, started = { {}, {} }, nil, nil, os.clock()
  local usual = method == METHODS.default and cell.default_replicates or cell.replicates or 200
  for replicate = 1, method == METHODS.brief and BRIEF_REPLICATES or method.stable and STABLE_REPLICATES or usual do
    local seed = core.derive_seed(SEED, cell[1], replicate)
    local cohort, truth = plateau.simulate(options.merge(settings, cell[2], { seed = seed, threads = 1 }))
    cohort = cell.change and cell.change(cohort, truth, seed, settings.data) or cohort
    if not (plan and cell.covariates) then
      plan = plan_for(cohort, truth, method, seed)
      gene_of = list.positions(list.map(plan.terms, function(term)
        return term.name
      end))
    end
    local verdicts = trials.run(plan, cohort, seed)
    for t, target in ipairs(TARGETS) do
      scores[t][replicate] = trials.score(plan, verdicts, truth, gene_of, target)
    end
  end
  local records = {}
  for t, target in ipairs(TARGETS) do
    for _, record in ipairs(trials.summarize(scores[t])) do
      records[#records + 1] = options.merge(record, { target = target, seconds = (os.clock() - started) / #scores[t] })
    end
  end
  return frame.from_records(list.concat({ "target" }, trials.COLUMNS, { "seconds" }), records)
end

local function result_of(cell, name)
  local path = ("%s/%s.%s.csv"):format(FOLDER, cell[1], name)
  local earlier <close> = io.open(path)
  if not earlier then
    plateau.write(measure(cell, METHODS[name]), path)
  end
  return plateau.read(path)
end

-- FDR and power with standard errors in thousandths; bold if the FDR is over the target by more than two of them.
local function cells_at(found, target)
  local shown = {}
  for row = 1, found:nrow() do
    local function value(name)
      return found:column(name)[row]
    end
    local function with_error(name)
      local known = type(value(name)) == "number" and value(name) == value(name)
      return known and ("%.3f (%.0f)"):format(value(name), 1000 * value(name .. "_se")) or "-"
    end
    if value "target" == target then
      local failed = value "fdr" > target + 2 * value "fdr_se"
      list.append(shown, { (failed and "**%s**" or "%s"):format(with_error "fdr"), with_error "power" })
    end
  end
  return shown
end

local wanted, lines = list.positions(table.move(arg, 2, #arg, 1, {})), { {}, {} }
for _, cell in ipairs(CELLS) do
  for _, name in ipairs(cell.only and { cell.only } or list.concat({ "default", "brief" }, cell.also or {})) do
    if #arg == 1 or wanted[cell[1]] or wanted[cell[1] .. ":" .. name] then
      local found = result_of(cell, name)
      for t, target in ipairs(TARGETS) do
        local row = list.concat({ name == (cell.only or "default") and cell[1] or "", name }, cells_at(found, target))
        table.insert(lines[t], "| " .. table.concat(row, " | ") .. " |")
      end
    end
  end
end
for t, target in ipairs(TARGETS) do
  print(("\n### Target %s\n"):format(target))
  print "| Design | Method | Incidence FDR | Power | Latency FDR | Power | Any effect FDR | Power |"
  print("|---|---|---|---|---|---|---|---|\n" .. table.concat(lines[t], "\n"))
end
