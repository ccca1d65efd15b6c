-- Each kind of outcome at each step: it is honoured, or refused by name. docs/prepare/outcome.md has the table.
local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local N = 240

local function cohort(seed)
  local d = plateau
    .simulate({ n = N, p = 4, block_size = 2, signals = 1, amplitude = 1.2, seed = seed })
    :with({ "u" }, { column.numbers(core.uniform(N, seed + 4)) })
    :generate("start", "0.3 * (u > 0.5) * time")
    :generate("w", "0.5 + u")
    :generate("rate", "0.2 * u")
    :generate("left", "time * (1 - 0.5 * event * u)")
    :generate("right", "time", { where = "event == 1" })
    :generate("cause", "event + 2 * (event == 0 & u < 0.4)")
    :generate("patient", "_n")
  return d, d:replace("time", "time / 2"):replace("event", "0"):append(d:replace("z1", "z1 + u"))
end

local d, spells = cohort(5)
local elsewhere = cohort(6)

local EXACT = { time = "time", event = "event" }
local CENSORED = { time = "time", event = "cause", event_values = 1, censored_values = { 0, 2 } }
-- Each has its column's heading, what a refusal calls it, and its declaration. `blind` declares it away.
local OUTCOMES = {
  { "Late entry", "late entry", options.merge(EXACT, { entry = "start" }) },
  { "Intervals", "interval", { left = "left", right = "right" } },
  { "Weights", "weights", options.merge(EXACT, { weight = "w" }) },
  { "Background", "background", options.merge(EXACT, { background = "rate" }) },
  { "Competing", "competing", { time = "time", event = "cause", competing_values = 2 }, blind = CENSORED },
  { "Several rows", "cannot take", options.merge(EXACT, { id = "patient" }), rows = spells },
}

local function fit_with(spec)
  return function(data)
    return plateau.fit(data, options.merge({ latency = "z1" }, spec))
  end
end

local function run(name, given)
  return function(data)
    return plateau[name](data, given)
  end
end

local GENES = { latency = "z1", candidates = "x*" }

local function trained(data)
  return plateau.fit(elsewhere:stset(data.outcome), { latency = "z1 x4" })
end

local STEPS = {
  ["`km`"] = run "km",
  ["`curetest`"] = run("curetest", { replicates = 20 }),
  ["Parametric, no candidates"] = fit_with {},
  ["Cox cure, no candidates"] = fit_with { model = "cox", bootstrap = 10 },
  ["Cox without cure"] = fit_with { model = "cox", cure = false },
  ["`families`"] = run("families", { latency = "z1", models = "weibull" }),
  ["`stepwise`"] = run("stepwise", { terms = "z2", latency = "z1" }),
  ["Blend and ridge"] = fit_with { candidates = "x*", method = "ridge" },
  ["Forest and boosting"] = fit_with { candidates = "x*", method = "forest" },
  ["GMIFS"] = fit_with { candidates = "x*", max_steps = 50, folds = 2 },
  ["Penalized, parametric"] = fit_with { candidates = "x*", lambdas = 3, folds = 2 },
  ["Penalized, Cox"] = fit_with { candidates = "x*", model = "cox", lambdas = 3, folds = 2 },
  ["Tuning by concordance"] = fit_with { candidates = "x*", lambdas = 3, folds = 2, criterion = "harrell_c" },
  ["Tuning by AIC or BIC"] = fit_with { candidates = "x*", lambdas = 3, criterion = "bic" },
  ["`scan`"] = run("scan", GENES),
  ["`discover`"] = run("discover", options.merge(GENES, { select = false })),
  ["`select`"] = run("select", options.merge(GENES, { fdr = 0.5 })),
  ["`score`"] = function(data)
    return trained(data):score(data)
  end,
  ["`validate`"] = function(data)
    return plateau.validate(trained(data), data, { bootstrap = 0 })
  end,
  ["`compare`"] = run("compare", { models = { Weibull = { latency = "z1" } }, clinical = false, splits = 2 }),
}

describe("the manual's table of pairings", function()
  local manual = support.read_file "docs/prepare/outcome.md"

  it("has these columns", function()
    assert.matches("| " .. table.concat(list.pluck(OUTCOMES, 1), " | ") .. " |", manual, 1, true)
  end)

  for _, name in ipairs(list.keys(STEPS)) do
    local _, last = manual:find("\n| " .. name .. " |", 1, true)
    local promised = list.words((manual:match("[^\n]*", last + 1):gsub("|", "")))
    for k, kind in ipairs(OUTCOMES) do
      it(("holds for %s and %s"):format(name, kind[1]), function()
        local data = (kind.rows or d):stset(kind[3])
        if promised[k] == "no" then
          return support.raises(function()
            STEPS[name](data)
          end, kind[2])
        end
        assert.equal("yes", promised[k])
        local blind = STEPS[name]((kind.rows or d):drop("patient"):stset(kind.blind or EXACT))
        assert.are_not.equal(tostring(blind), tostring(STEPS[name](data)))
      end)
    end
  end
end)

describe("splitting a patient's time", function()
  it("changes nothing while the covariates stay the same", function()
    local spec = { incidence = "z2", latency = "z1" }
    local later = d:replace("z2", "9 * u", { where = "u < 0.5" })
    local split = d:keep_if("u < 0.5"):replace("time", "time / 2"):replace("event", "0"):append(later)
    local whole, fit = plateau.fit(d, spec), plateau.fit(split:stset(OUTCOMES[6][3]), spec)
    support.near(
      { whole.loglik, whole:coef "incidence", whole:se "latency", whole.cure_fraction },
      { fit.loglik, fit:coef "incidence", fit:se "latency", fit.cure_fraction },
      1e-6
    )
  end)
end)

describe("a latency covariate that changes within a patient", function()
  local changing = spells:stset(OUTCOMES[6][3])

  it("adds up the hazard over the patient's history", function()
    local fit = plateau.fit(changing, { latency = "z1" })
    local time, event, z, u = d:column "time", d:column "event", d:column "z1", d:column "u"
    local beta, susceptible, loglik = fit:coef("latency").z1, 1 - fit.cure_fraction, 0
    for i = 1, N do
      local half, whole = (fit.rate * time[i] / 2) ^ fit.shape, (fit.rate * time[i]) ^ fit.shape
      local later = math.exp(beta * (z[i] + u[i]))
      local survival = math.exp(-half * math.exp(beta * z[i]) - (whole - half) * later)
      local density = fit.shape * whole / time[i] * later * survival
      loglik = loglik + math.log(event[i] == 1 and susceptible * density or 1 - susceptible + susceptible * survival)
    end
    support.near(loglik, fit.loglik, 1e-8)
  end)

  it("is refused where the history is unknown or cannot be used", function()
    local late = spells
      :replace("start", "time / 2", { where = "_n > " .. N })
      :stset(options.merge(OUTCOMES[6][3], { entry = "start" }))
    for message, fit in pairs {
      ["late entry or a gap"] = fit_with {},
      ["this kind of cure"] = fit_with { cure = "promotion" },
    } do
      support.raises(function()
        fit(late)
      end, message)
    end
  end)
end)

describe("the cumulative incidence with competing events", function()
  it("is given up, in so many words, if only one competes", function()
    local one = d:replace("cause", "cond(_n == 1, 2, event)"):replace("time", "21", { where = "_n == 1" })
    assert.matches("Too few competing events %(1%)", plateau.fit(one:stset(OUTCOMES[5][3])).warnings[1])
  end)

  it("is the integral of the event's density while nothing else has happened", function()
    local fit = plateau.fit(d:stset(OUTCOMES[5][3]), { model = "exponential" })
    local other, susceptible, sum = fit.competing.baseline, 1 - fit.cure_fraction, 0
    for step = 1, 20000 do
      local time = (step - 0.5) / 10000
      sum = sum + susceptible * fit.rate * math.exp(-fit.rate * time - (other.rate * time) ^ other.shape) / 10000
    end
    support.near(sum, fit:predict(d:take { 1 }, { times = 2 }):column("incidence_2")[1], 2e-5)
  end)
end)
