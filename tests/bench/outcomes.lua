-- How often a cure model's 95% intervals cover the truth, for each kind of outcome.
--   build/plateau tests/bench/outcomes.lua [replicates [pattern of the scenarios' names]]

local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local text = require "plateau.base.text"

local REPLICATES, PATIENTS = math.tointeger(tonumber(arg[1])) or 1000, 400
local INTERCEPT, INCIDENCE, LATENCY, SHAPE = 0.4, 0.7, 0.5, 1.3
local EXACT = { time = "t", event = "e" }

local function weibull(uniform, x)
  return (-math.log(uniform) / math.exp(LATENCY * x)) ^ (1 / SHAPE)
end

local function mixture(x, draw)
  return draw() < 1 / (1 + math.exp(-INTERCEPT - INCIDENCE * x)) and weibull(draw(), x) or math.huge
end

local function promotion(x, draw)
  local share = -math.log(draw()) / math.exp(INTERCEPT + INCIDENCE * x)
  return share < 1 and weibull(1 - share, x) or math.huge
end

local function censored(x, time, draw)
  local last = 2 + 6 * draw()
  return { x = x, t = math.min(time, last), e = time <= last and 1 or 0 }
end

local function plain(x, time, draw)
  return { censored(x, time, draw) }
end

-- Each `rows` gives what is seen of a patient, which may be nothing.
local SCENARIOS = {
  { "Right censoring" },
  { "Cox latency, bootstrap", spec = { model = "cox" }, share = 0.5 },
  { "Cox latency, profile likelihood", spec = { model = "cox", bootstrap = 0 } },
  { "Promotion time", spec = { cure = "promotion" }, times = promotion, cured = math.exp(-math.exp(INTERCEPT)) },
  { "Spline latency", spec = { model = "spline" } },
  {
    "Late entry",
    stset = options.merge(EXACT, { entry = "entry" }),
    rows = function(x, time, draw)
      local row = options.merge(censored(x, time, draw), { entry = draw() })
      return { row.entry < row.t and row or nil }
    end,
  },
  {
    "Intervals",
    stset = { left = "left", right = "right" },
    rows = function(x, time, draw)
      local gap, visits = 0.3 + 0.5 * draw(), 4 + math.floor(8 * draw())
      local before = math.min(time < math.huge and time // gap or visits, visits)
      return { { x = x, left = before * gap, right = before < visits and (before + 1) * gap or nil } }
    end,
  },
  {
    "Sampling weights",
    stset = options.merge(EXACT, { weight = "w" }),
    rows = function(x, time, draw)
      local row = censored(x, time, draw)
      row.w = row.e == 1 and 1 or 3
      return { draw() < 1 / row.w and row or nil }
    end,
  },
  {
    "Clusters of two",
    spec = { cluster = "pair" },
    rows = function(x, time, draw)
      local pair = { pair = draw() }
      local other = draw() < 0.7 and time or mixture(x, draw)
      return { options.merge(censored(x, time, draw), pair), options.merge(censored(x, other, draw), pair) }
    end,
  },
  {
    "Background mortality",
    stset = options.merge(EXACT, { background = "rate" }),
    rows = function(x, time, draw)
      local rate = 0.02 + 0.1 * draw()
      return { options.merge(censored(x, math.min(time, -math.log(draw()) / rate), draw), { rate = rate }) }
    end,
  },
  {
    "Competing risks",
    stset = options.merge(EXACT, { competing_values = 2 }),
    rows = function(x, time, draw)
      local other = -math.log(draw()) / (0.1 * math.exp(0.5 * x))
      local row = censored(x, math.min(time, other), draw)
      row.e = row.t == other and 2 or row.e
      return { row }
    end,
  },
}

local function cohort(scenario, seed)
  local uniforms, used, rows = core.uniform(100 * PATIENTS, seed), 0, {}
  local function draw()
    used = used + 1
    return uniforms[used]
  end
  while #rows < PATIENTS do
    local x = core.normal_quantile(draw())
    list.append(rows, (scenario.rows or plain)(x, (scenario.times or mixture)(x, draw), draw))
  end
  local names = list.unique(list.concat(list.keys(rows[1]), rows[1].left and { "right" } or {}))
  return require("plateau.data.frame").from_records(names, rows):stset(scenario.stset or EXACT)
end

local AT_ZERO = plateau.frame({ "x" }, { { 0 } })

local table_rows = {}
for _, scenario in ipairs(SCENARIOS) do
  local count, covered =
    scenario[1]:find(arg[2] or "") and math.ceil(REPLICATES * (scenario.share or 1)) or 0, { 0, 0, 0 }
  local cured = scenario.cured or 1 / (1 + math.exp(INTERCEPT))
  for seed = 1, count do
    local spec = options.merge({ incidence = "x", latency = "x", threads = 1 }, scenario.spec or {})
    local fit = plateau.fit(cohort(scenario, seed), spec)
    local predicted = fit:predict(AT_ZERO)
    for k, covers in ipairs {
      predicted:column("cured_lower")[1] <= cured and cured <= predicted:column("cured_upper")[1],
      math.abs(fit:coef("incidence").x - INCIDENCE) <= 1.959964 * fit:se("incidence").x,
      math.abs(fit:coef("latency").x - LATENCY) <= 1.959964 * fit:se("latency").x,
    } do
      covered[k] = covered[k] + (covers and 1 or 0)
    end
  end
  local shares = list.map(covered, function(hits)
    return text.fixed(hits / count, 3)
  end)
  local error = text.fixed(math.sqrt(0.95 * 0.05 / count), 3)
  table_rows[#table_rows + 1] = count > 0 and list.concat({ scenario[1], count }, shares, { error }) or nil
end
print(text.table({ "Outcome or model", "Cohorts", "Cure fraction", "Incidence", "Latency", "SE" }, table_rows))
