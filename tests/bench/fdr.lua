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
local rules = require "plateau.workflow.select.rules"
local selection = require "plateau.workflow.select"
local trials = require "plateau.workflow.select.trials"

local FOLDER = assert(arg[1], "name a folder for the results")
local SHARED = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/"
local TARGETS = { 0.2, 0.1 }
local SEED = 20220901 -- the defaults were chosen on other seeds

-- A brief stable selection has one run of its chains, in place of 3 to 24.
local METHODS = {
  default = {},
  stable = { stable = true },
  brief = { stable = true, draws = 1 },
  paper = { statistic = "coefficient", knockoffs = "shrinkage" },
  single = { copies = 1 },
  noise = { noise = true, copies = 1 },
  gaussian = { knockoffs = "gaussian" },
  groups = { groups = 0.6 },
  raw = { raw = true },
  matched = { matched = true },
}
local ORDER = list.words "default stable brief matched paper single groups gaussian noise raw"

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
      list.map(core.gather(data:vectors { "time", "event" }, data.size, rows), column.numbers)
    )
  end
  return { "permuted-" .. name, { signals = 0, candidates = "g_*" }, { brief = 60 }, covariates = read, change = deal }
end

-- Times of a second kind of event, on which ten other genes act. They have no effect on the event of interest.
local function other_times(cohort, seed, rate)
  local settings = { data = cohort, candidates = "x*", signals = { latency = 10 }, cure = 0, rate = rate }
  local other, truth = plateau.simulate(options.merge(settings, { follow_up = 1e9, seed = core.derive_seed(seed, 2) }))
  local slopes = list.map(truth.signals.latency, function(name)
    return truth.coefficients.latency[name]
  end)
  local columns = cohort:vectors(truth.signals.latency)
  return other:column "time",
    core.combine(columns, cohort.size, core.vector(slopes), (core.moments(columns, cohort.size)))
end

local function with_other_events(code, rate)
  return function(cohort, _, seed)
    local time, event, hazard = cohort:column "time", cohort:column "event", {}
    local other, risk = other_times(cohort, seed, rate)
    for row = 1, #time do
      time[row], event[row] = math.min(time[row], other[row]), other[row] < time[row] and code or event[row]
      hazard[row] = rate * math.exp(risk[row])
    end
    local names = { "time", "event", "hazard" }
    local changed = cohort:with(names, list.map(list.map({ time, event, hazard }, core.vector), column.numbers))
    local kind = code == 1 and { background = "hazard" } or { event_values = 1, competing_values = 2 }
    return changed:stset(options.merge(kind, { time = "time", event = "event" }))
  end
end

-- The time of the visit that saw the event, declared as if it were exact.
local function as_recorded(cohort)
  return cohort:stset { time = "time", event = "event" }
end

local USUAL = { default = 60, brief = 50 }
local function usual_and(more)
  return options.merge(USUAL, more)
end

local YEARLY = { visits = 1, rate = 0.5, least_follow_up = 2, follow_up = 10 }
local LAW, SLOW = usual_and { matched = 30 }, { default = 50, brief = 30 }

-- A name, the options of simulate, and each method's replicates. Unless it says otherwise, a cell is the paper's design
-- with 300 patients and amplitude 1.4. With `covariates`, only the outcome and the knockoffs are drawn afresh.
local CELLS = {
  { "paper-1.0", { amplitude = 1 }, { default = 400, stable = 150, paper = 60 } },
  { "paper-1.4", {}, usual_and { default = 120 } },
  { "no-signals", { signals = 0 } },
  { "3-signals", { signals = 3 } },
  { "30-signals", { signals = 30 } },
  { "same-genes", { same_signs = true } },
  { "mixed-sizes", { amplitude = { 0.4, 0.8, 1.2, 1.6, 2 } } },
  { "correlation-0.8", { correlation = 0.8 }, usual_and { noise = 30 } },
  { "genome", { amplitude = 2, candidates = "x*", forced = "z*" }, { default = 50, brief = 20 }, covariates = genome },
  { "counts", { margin = "counts", correlation = 0.5 } },
  { "heavy-tails", { margin = "heavy", correlation = 0.5 } },
  { "confounded", { confounded = 50, forced_effect = 1 } },
  { "incidence-only", { signals = { incidence = 10 } } },
  { "latency-only", { signals = { latency = 10 } } },
  { "lognormal", { distribution = "lognormal" }, LAW },
  { "loglogistic", { distribution = "loglogistic" }, LAW },
  { "gengamma", { distribution = "gengamma" }, usual_and { matched = 15 } },
  { "late-entry", { entry = 0.5 }, SLOW },
  { "background", {}, SLOW, change = with_other_events(1, 0.03) },
  { "competing", {}, change = with_other_events(2, 0.1) },
  { "case-cohort", { n = 450, cure = 0.6, sampling = 0.4 }, { default = 100, brief = 150 } },
  { "yearly-visits", YEARLY, { default = 100, brief = 30 }, change = as_recorded },
  { "wild-4", {}, change = spoiled(eight_true, one_value(4)) },
  { "wild-25", {}, usual_and { raw = 60 }, change = spoiled(eight_true, one_value(25)) },
  { "code-999", {}, change = spoiled(every_gene, share_of_values(0.003, -999)) },
  { "missing", { correlation = 0.5 }, change = spoiled(every_gene, share_of_values(0.05, 0 / 0)) },
  { "mutations", { signals = 5 }, covariates = mutations },
  permuted "dlbcl_rchop",
  permuted "aml_pediatric_flt3",
  { "aml", { candidates = "ENSG*" }, { default = 150, brief = 80, groups = 40 }, covariates = real "aml/train.csv" },
  { "dlbcl", { signals = 5, amplitude = 2.4, candidates = "g_*" }, covariates = real "cohorts/dlbcl_chop.csv.gz" },
  { "breast", { candidates = "g_*" }, { default = 40, brief = 40 }, covariates = real "cohorts/breast_hatzis.csv.gz" },
  {
    "tcga",
    { signals = 5, amplitude = 2.4 },
    { default = 150, brief = 80, gaussian = 100 },
    covariates = real "aml/tcga_expression.csv",
  },
  {
    "all",
    { signals = 3, amplitude = 3 },
    { default = 30, brief = 30 },
    covariates = real("all/expression.tsv.gz", { transpose = true }),
  },
}

-- Independent columns in place of knockoffs, which ignore the genes' correlation.
local function draw_noise(plan)
  return function(_, seed, visit)
    visit(list.map(plan.columns, function(_, j)
      return core.normal(plan.design.n, core.derive_seed(seed, j))
    end))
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
  given.model, given.matched = method.matched and truth.distribution, nil
  local plan = (method.raw and build_raw or plans.build)(cohort, selection.check(given, "select"), "select")
  plan.samplers = method.noise and { { each = draw_noise(plan) } } or plan.samplers
  return plan
end

local function measure(cell, method, replicates)
  local settings = options.merge(cell.covariates and { data = cell.covariates() } or { n = 300 }, { amplitude = 1.4 })
  local scores, plan, gene_of, started = { {}, {} }, nil, nil, os.clock()
  for replicate = 1, replicates do
    local seed = core.derive_seed(SEED, cell[1], replicate)
    local cohort, truth = plateau.simulate(options.merge(settings, cell[2], { seed = seed, threads = 1 }))
    cohort = cell.change and cell.change(cohort, truth, seed, settings.data) or cohort
    if not (plan and cell.covariates) then
      plan = plan_for(cohort, truth, method, seed)
      gene_of = list.positions(list.map(plan.terms, function(term)
        return term.name
      end))
    end
    local verdicts = cell.covariates and trials.run(plan, cohort, seed) or rules.judge(plan, seed)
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
    plateau.write(measure(cell, METHODS[name], (cell[3] or USUAL)[name]), path)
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
  local names = list.filter(ORDER, function(name)
    return (cell[3] or USUAL)[name]
  end)
  for _, name in ipairs(names) do
    if #arg == 1 or wanted[cell[1]] or wanted[cell[1] .. ":" .. name] then
      local found = result_of(cell, name)
      for t, target in ipairs(TARGETS) do
        local row =
          list.concat({ name == names[1] and cell[1] or "", name, (cell[3] or USUAL)[name] }, cells_at(found, target))
        table.insert(lines[t], "| " .. table.concat(row, " | ") .. " |")
      end
    end
  end
end
for t, target in ipairs(TARGETS) do
  print(("\n### Target %s\n"):format(target))
  print "| Design | Method | Runs | Incidence FDR | Power | Latency FDR | Power | Any effect FDR | Power |"
  print("|---|---|---|---|---|---|---|---|---|\n" .. table.concat(lines[t], "\n"))
end
