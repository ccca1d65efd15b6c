local cohorts = require "support.cohorts"
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local program = require "support.program"
local support = require "support"

local near, it_shared = support.near, support.needs_shared(it, pending)

local d = cohorts.of(cohorts.draw {})
local MIXTURE = { incidence = "x", latency = "z x" }
local MODELS = {
  ["Weibull cure"] = MIXTURE,
  ["Cox cure"] = options.merge(MIXTURE, { model = "cox", bootstrap = 0 }),
  Cox = { model = "cox", cure = false, latency = "z x" },
}

local function sum(values)
  local total = 0
  for _, value in ipairs(values) do
    total = total + (value == value and value or 0)
  end
  return total
end

local function residuals(fit, data, kind, name)
  return plateau.residuals(fit, data, { kind = kind }):column(name or kind)
end

describe("residuals", function()
  it("count the hazard of cured and susceptible together", function()
    local fit = plateau.fit(d, MIXTURE)
    for row = 1, 5 do
      local patient, time, event = d:take { row }, d:column("t")[row], d:column("d")[row]
      local hazard = -math.log(fit:predict(patient, { times = time }):column(("survival_%.14g"):format(time))[1])
      near(hazard, residuals(fit, d, "coxsnell")[row], 1e-12)
      near(event - hazard, residuals(fit, d, "martingale")[row], 1e-12)
      near(2 * (hazard - event - event * math.log(hazard)), residuals(fit, d, "deviance")[row] ^ 2, 1e-10)
    end
  end)

  it("take an event in an interval at its mean hazard there", function()
    local visits = d:generate("left", "cond(d, floor(t), t)"):generate("right", "floor(t) + 1", { where = "d" })
    visits = visits:stset { left = "left", right = "right" }
    -- The sum of these residuals is the score of an exponential law's rate.
    near(0, sum(residuals(plateau.fit(visits, { model = "exponential", cure = false }), visits, "martingale")), 1e-5)
  end)

  it("of Schoenfeld are each event's covariate less its risk set's mean", function()
    local tiny = cohorts.of { t = { 1, 2, 3 }, d = { 1, 1, 0 }, x = { 1, 0, 1 } }
    local fit = plateau.fit(tiny, { model = "cox", cure = false, latency = "x" })
    local ratio = math.sqrt(0.5)
    near({ 1 / (2 * ratio + 1), -ratio / (ratio + 1), 0 / 0 }, residuals(fit, tiny, "schoenfeld", "x"), 1e-8)
  end)

  it("of Schoenfeld add up to the score in a Cox cure model, and when scaled average to the coefficient", function()
    local fit = plateau.fit(d, MODELS["Cox cure"])
    near(0, sum(residuals(fit, d, "schoenfeld", "z")), 1e-3)
    near(fit:coef("latency").z, sum(residuals(fit, d, "scaled_schoenfeld", "z")) / fit.events, 1e-5)
  end)

  local function coefficient(fit, column)
    local part, term = column:match "^(%l+):(.*)"
    return fit:coef(part or "latency")[term or column]
  end

  for _, name in ipairs(list.keys(MODELS)) do
    it("tell how a fit moves without a patient: " .. name, function()
      local fit, missed, moved = plateau.fit(d, MODELS[name]), 0, 0
      local found = plateau.residuals(fit, d, { kind = "dfbeta" })
      for row = 1, 30 do
        local without = plateau.fit(d:take(list.without(list.range(d.size), { row })), MODELS[name])
        for _, column in ipairs(found:names()) do
          local change = coefficient(fit, column) - coefficient(without, column)
          missed, moved = missed + (change - found:column(column)[row]) ^ 2, moved + change ^ 2
        end
      end
      assert.is_true(missed < 0.05 * moved, missed / moved)
    end)

    it("are the slope in a patient's weight, with late entry: " .. name, function()
      local late = d:generate("start", "0.2 * mod(_n, 2)"):keep_if "start < t"
      local function fit_with(row, factor)
        local data = late:generate("w", ("(1 + mod(_n, 3) / 2) * cond(_n == %d, %g, 1)"):format(row, factor))
        data = data:stset { time = "t", event = "d", entry = "start", weight = "w" }
        return plateau.fit(data, options.merge(MODELS[name], { bootstrap = MODELS[name].bootstrap and 10 })), data
      end
      local fit, data = fit_with(1, 1)
      local found = plateau.residuals(fit, data, { kind = "dfbeta" })
      for row = 1, 8 do
        local more, less = fit_with(row, 1.05), fit_with(row, 0.95)
        for _, column in ipairs(found:names()) do
          near((coefficient(more, column) - coefficient(less, column)) / 0.1, found:column(column)[row], 2e-5)
        end
      end
    end)
  end

  it("are a patient's own, however the follow-up is split", function()
    local split = plateau.stsplit(d, { at = { 0.5, 1 } })
    for _, name in ipairs { "Cox", "Weibull cure" } do
      local function largest(data)
        return plateau.influence(plateau.fit(data, MODELS[name]), data).table:column "without"
      end
      near(largest(d), largest(split), 1e-6)
    end
  end)

  it_shared("tell it too in a Cox cure model whose tail is long", function()
    local colon = cohorts.colon()
    local spec = { incidence = "i.rx age node4", latency = "i.rx age node4", model = "cox", bootstrap = 0 }
    local found = plateau.influence(plateau.fit(colon, spec), colon).table
    assert.equal(8, found.size)
    for j, row in ipairs(found:column "row") do
      local without = plateau.fit(colon:take(list.without(list.range(colon.size), { row })), spec)
      local before, after =
        found:column("coefficient")[j], without:coef(found:column("part")[j])[found:column("term")[j]]
      near(1, (found:column("without")[j] - before) / (after - before), 0.5)
    end
  end)

  it("belong only to the patients that were fitted", function()
    support.raises(function()
      plateau.residuals(plateau.fit(d, MIXTURE), d:replace("z", "z + 1"))
    end, "not the 300 rows")
  end)
end)

describe("the test of proportional hazards", function()
  -- Among the susceptible, the hazards of the two arms cross.
  local falling = cohorts.of(cohorts.draw { shape = 0.7, follow_up = 10 }):generate("arm", "1")
  local crossing =
    falling:append(cohorts.of(cohorts.draw { shape = 2, follow_up = 100, seed = 2 }):generate("arm", "0"))

  for _, name in ipairs(list.keys(MODELS)) do
    it("finds the variable whose hazards cross: " .. name, function()
      local test = plateau.phtest(plateau.fit(crossing, options.merge(MODELS[name], { latency = "arm z" })), crossing)
      assert.is_true(test.table:column("p")[1] < 1e-3)
      assert.is_true(test.drifts[1].value[1] > test.drifts[1].value[#test.drifts[1].value])
    end)
  end

  it("prints the statistic and the degrees of freedom that give its p", function()
    local printed = tostring(plateau.phtest(plateau.fit(d, MIXTURE), d))
    local f, df, residual, p = printed:match "All together +([%d.]+) +(%d+), ([%d.]+) +([%d.]+)"
    near(tonumber(p), core.f_tail(tonumber(f), tonumber(df), tonumber(residual)), 0.01)
  end)

  it("does not count a copied cohort twice, given its clusters", function()
    local numbered = d:generate("family", "_n")
    local function chi2(data)
      local spec = options.merge(MODELS.Cox, { cluster = "family", ties = "breslow" })
      return plateau.phtest(plateau.fit(data, spec), data, { transform = "log" }).global.chi2
    end
    near(chi2(numbered), chi2(numbered:take(list.concat(list.range(d.size), list.range(d.size)))), 1e-8)
  end)

  it("refuses a law that does not assume them", function()
    support.raises(function()
      plateau.phtest(plateau.fit(d, { model = "lognormal", latency = "z" }), d)
    end, "time ratios")
  end)
end)

describe("the check of fit by group", function()
  it("shows a variable that the model lacks", function()
    local grouped = d:generate("high", "x > 0")
    local found = plateau.gof(plateau.fit(grouped, { latency = "z" }), grouped, { by = "high" }).table
    near(sum(d:column "d"), sum(found:column "observed"), 0)
    assert.is_true(found:column("observed")[2] > 1.2 * found:column("expected")[2])
  end)

  it("follows the diagonal under the true model", function()
    local large = cohorts.of(cohorts.draw { n = 20000 })
    local curve = plateau.gof(plateau.fit(large, MIXTURE), large).curves[1]
    near(core.vector(list.first(curve.residual, 25)), list.first(curve.hazard, 25), 0.04)
  end)
end)

describe("checks at the prompt", function()
  it("use the model's own rows, and name a row as the data number it", function()
    local output = program.lines [[
sysuse cohort
replace age = 400 in 420
replace relapse = 0 in 420
replace days = 5000 in 420
stcox age if _n > 100
estat influence
predict r*, dfbeta
count if missing(r1)
]]
    assert.matches("\nAge in years +%S+ +420 ", output)
    assert.matches("\n *100\n", output)
  end)
end)
