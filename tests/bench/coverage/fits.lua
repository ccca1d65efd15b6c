-- A cure model's intervals and likelihood-ratio test, for each kind of outcome and model.

local core = require "plateau.core"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local INTERCEPT, INCIDENCE, LATENCY, SHAPE, CHANGE = 0.4, 0.7, 0.5, 1.3, -0.7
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
  { "10 clusters", spec = { cluster = "centre" }, centres = 10 },
  { "20 clusters", spec = { cluster = "centre" }, centres = 20 },
  { "Covariate on the shape", spec = { shape = "x" } },
  { "Firth's penalty, 60 patients", spec = { firth = true }, patients = 60 },
  {
    "Time-varying covariate",
    also_cox = true,
    stset = options.merge(EXACT, { id = "id" }),
    spec = { latency = "x z" },
    rows = function(x, time, draw)
      local switch, id = -math.log(draw()), draw()
      local later = time > switch
        and (switch ^ SHAPE + (time ^ SHAPE - switch ^ SHAPE) / math.exp(CHANGE)) ^ (1 / SHAPE)
      local row = options.merge(censored(x, later or time, draw), { id = id })
      row.z = row.t > switch and 1 or 0
      return { row, row.t > switch and { id = id, x = x, z = 0, t = switch, e = 0 } or nil }
    end,
  },
  {
    "Half-yearly visits",
    rows = function(x, time, draw)
      local last = 2 + math.floor(6 * draw())
      return { { x = x, t = time <= last and math.ceil(2 * time) / 2 or last, e = time <= last and 1 or 0 } }
    end,
  },
  {
    "Late entry",
    also_cox = true,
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
    also_cox = true,
    stset = options.merge(EXACT, { weight = "w" }),
    rows = function(x, time, draw)
      local row = censored(x, time, draw)
      row.w = row.e == 1 and 1 or 3
      return { draw() < 1 / row.w and row or nil }
    end,
  },
  {
    "Clusters of two",
    also_cox = true,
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

for _, scenario in ipairs(list.concat(SCENARIOS)) do
  if scenario.also_cox then
    local spec = options.merge(scenario.spec or {}, { model = "cox" })
    SCENARIOS[#SCENARIOS + 1] = options.merge(scenario, { scenario[1] .. ", Cox latency", spec = spec, share = 0.4 })
  end
end

-- A centre's patients share a part of each of their draws, which leaves each patient's own law as it was.
local SHARED = 0.2

local function cohort(scenario, trial)
  local rows, patients, effects = {}, 0, {}
  while patients < (scenario.patients or 400) do
    local centre, drawn = scenario.centres and patients % scenario.centres, 0
    local function normal()
      drawn = drawn + 1
      local key = centre and 10 * centre + drawn
      if key then
        effects[key] = effects[key] or trial.normal()
      end
      return key and SHARED ^ 0.5 * effects[key] + (1 - SHARED) ^ 0.5 * trial.normal() or trial.normal()
    end
    local function uniform()
      return centre and core.normal_cdf(normal()) or trial.uniform()
    end
    local x, noise = normal(), trial.normal()
    local seen = (scenario.rows or plain)(x, (scenario.times or mixture)(x, uniform), trial.uniform)
    for _, row in ipairs(seen) do
      rows[#rows + 1] = options.merge(row, { noise = noise, centre = centre })
    end
    patients = patients + math.min(#seen, 1)
  end
  local names = list.unique(list.concat(list.keys(rows[1]), rows[1].left and { "right" } or {}))
  return frame.from_records(names, rows):stset(scenario.stset or EXACT)
end

local AT_ZERO = plateau.frame({ "x", "z" }, { { 0 }, { 0 } })
local TRUTHS = { incidence = { x = INCIDENCE }, latency = { x = LATENCY, z = CHANGE }, shape = { x = 0 } }

local function check_predictions(scenario, trial, fit)
  local predicted = fit:predict(AT_ZERO, { times = 1, time_to_cure = true })
  local function covers(what, name, truth)
    if predicted.columns[name .. "_lower"] then
      trial.covers(what, truth, predicted:column(name .. "_lower")[1], predicted:column(name .. "_upper")[1])
    end
  end
  local cured = scenario.cured or 1 / (1 + math.exp(INTERCEPT))
  covers("cure fraction", "cured", cured)
  if not scenario.times then
    covers("survival", "survival_1", cured + (1 - cured) * math.exp(-1))
    covers("cure if event-free", "cured_1", cured / (cured + (1 - cured) * math.exp(-1)))
    covers("time to cure", "time_to_cure", (INTERCEPT + math.log(0.95 / 0.05)) ^ (1 / SHAPE))
  end
end

local function check_tests(trial, d, spec, fit)
  for _, terms in ipairs { { "interaction", "c.x##c.noise" }, { "spline", "rcs(x, 4)" } } do
    local larger = plateau.fit(d, options.merge(spec, { incidence = terms[2], latency = terms[2] }))
    trial.rejects("lrtest of " .. terms[1], plateau.lrtest(fit, larger).p)
  end
  local mean = 0
  for _, x in ipairs(d:column "x") do
    mean = mean + 1 / (1 + math.exp(INTERCEPT + INCIDENCE * x)) / d.size
  end
  local cured = plateau.families(d, options.merge(spec, { models = "weibull", cures = "mixture" })).rows[1].cured
  trial.covers("mean cure fraction in families", mean, cured.lower, cured.upper)
end

return list.map(SCENARIOS, function(scenario, k)
  local spec = options.merge({ incidence = "x", latency = "x", threads = 1 }, scenario.spec or {})
  local function run(trial)
    local d = cohort(scenario, trial)
    local fit = plateau.fit(d, spec)
    for _, line in ipairs(inference.lines(fit)) do
      local truth = (TRUTHS[line.part] or {})[line.term]
      if truth then
        trial.covers(line.part .. " " .. line.term, truth, line.lower, line.upper)
      end
    end
    check_predictions(scenario, trial, fit)
    if k == 1 then
      check_tests(trial, d, spec, fit)
    end
  end
  return { scenario[1], run = run, share = scenario.share }
end)
