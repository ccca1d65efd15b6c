-- Each kind of outcome with each way of fitting: it is honoured, or refused by name. docs/outcomes.md has the table.
local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local N = 240
local plain = plateau.simulate { n = N, p = 4, block_size = 2, signals = 1, amplitude = 1.2, seed = 5 }
local d = plain
  :with({ "u" }, { column.numbers(core.uniform(N, 9)) })
  :generate("start", "0.3 * u * time")
  :generate("w", "0.5 + u")
  :generate("rate", "0.2 * u")
  :generate("left", "time * (1 - 0.5 * event * u)")
  :generate("right", "time", { where = "event == 1" })
  :generate("cause", "event + 2 * (event == 0 & u < 0.4)")
  :generate("patient", "_n")
local spells = d:replace("time", "time / 2"):replace("event", "0"):append(d:replace("z1", "z1 + u"))

local EXACT = { time = "time", event = "event" }
local OUTCOMES = {
  { "Late entry", "late entry", options.merge(EXACT, { entry = "start" }) },
  { "Intervals", "interval-censored times", { left = "left", right = "right" } },
  { "Weights", "sampling weights", options.merge(EXACT, { weight = "w" }) },
  { "Background", "background mortality", options.merge(EXACT, { background = "rate" }) },
  { "Competing", "competing risks", { time = "time", event = "cause", competing_values = 2 } },
  { "Several rows", "cannot take", options.merge(EXACT, { id = "patient" }), spells },
}

local function fit_with(spec)
  return function(data)
    return plateau.fit(data, options.merge({ latency = "z1" }, spec))
  end
end

local FITS = {
  ["Parametric, no candidates"] = fit_with {},
  ["GMIFS"] = fit_with { candidates = "x*", max_steps = 50, folds = 2 },
  ["Penalized, parametric"] = fit_with { candidates = "x*", lambdas = 3, folds = 2 },
  ["Penalized, Cox"] = fit_with { candidates = "x*", model = "cox", lambdas = 3, folds = 2 },
  ["Tuning by concordance"] = fit_with { candidates = "x*", lambdas = 3, folds = 2, criterion = "harrell_c" },
  ["Tuning by AIC or BIC"] = fit_with { candidates = "x*", lambdas = 3, criterion = "bic" },
  ["Cox cure, no candidates"] = fit_with { model = "cox", bootstrap = 10 },
  ["`stepwise`"] = function(data)
    return plateau.stepwise(data, { terms = "z2", latency = "z1" }).model
  end,
}

describe("the manual's table of pairings", function()
  local manual = support.read_file "docs/outcomes.md"

  it("has these columns", function()
    assert.matches("| " .. table.concat(list.pluck(OUTCOMES, 1), " | ") .. " |", manual, 1, true)
  end)

  for _, name in ipairs(list.keys(FITS)) do
    local _, last = manual:find("\n| " .. name .. " |", 1, true)
    local promised = list.words((manual:match("[^\n]*", last + 1):gsub("|", "")))
    for k, kind in ipairs(OUTCOMES) do
      it(("holds for %s and %s"):format(name, kind[1]), function()
        local data = (kind[4] or d):stset(kind[3])
        if promised[k] == "no" then
          return support.raises(function()
            FITS[name](data)
          end, kind[2])
        end
        local fit = FITS[name](data)
        assert.equal("yes", promised[k])
        assert.is_true(fit.competing ~= nil or math.abs(fit.loglik - FITS[name](plain).loglik) > 0.01)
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
    for message, run in pairs {
      ["late entry or a gap"] = fit_with {},
      ["this kind of cure"] = fit_with { cure = "promotion" },
    } do
      support.raises(function()
        run(late)
      end, message)
    end
  end)
end)

describe("the cumulative incidence with competing events", function()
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
