-- margins, test, lincom, contrast, vce and subgroups.
local cohorts = require "support.cohorts"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "support"

local it_shared = support.needs_shared(it, pending)

local function reference_fit(spec)
  local d = plateau.read(support.shared "reference/survival/colon.csv"):stset { time = "years", event = "recur" }
  return plateau.fit(d, spec), d
end

local function trial(settings)
  return cohorts.of(cohorts.draw(settings or { n = 500 })):generate("arm", "x > 0"):generate("site", "mod(_n, 3)")
end

local function mean(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  return sum / #values
end

describe("against R,", function()
  it_shared("margins gives the standardized cure fraction, survival and restricted mean", function()
    local case = support.reference("survival/10_standardized").standardized
    local fit, d = reference_fit { incidence = "ib(Obs).rx node4 age sex", latency = "ib(Obs).rx node4" }
    for quantity, time in pairs { cured = false, survival = case.survival_time, rmst = case.rmst_horizon } do
      local found = fit:margins(d, { by = "rx", quantity = quantity, time = time or nil })
      assert.same({ "Obs", "Lev", "Lev5FU", "Lev - Obs", "Lev5FU - Obs" }, found.table:column "name")
      for _, row in ipairs(found.rows) do
        support.near(case[quantity].estimate[row.name], row.estimate, 1e-6)
        support.near(1, row.se / case[quantity].se[row.name], 1e-4)
      end
    end
  end)

  local SPLINE = "rcs(age, 38 56 66 77)"
  for name, own in pairs {
    ["01_interactions"] = {
      { incidence = "ib(Obs).rx##(sex c.age) node4", latency = "sex##c.age node4" },
      { rx_by_sex = "i.sex#i.rx", rx_by_age = "[incidence] rx#c.age" },
    },
    ["09_spline_covariate"] = {
      { incidence = "ib(Obs).rx " .. SPLINE, latency = "node4 " .. SPLINE },
      {
        incidence_nonlinear = "incidence:nonlinear(age)",
        latency_nonlinear = "[latency]age_s1 age_s2",
        age_overall = "age",
      },
    },
  } do
    it_shared("test gives Wald's tests of " .. name, function()
      local fit = reference_fit(own[1])
      for test, expected in pairs(support.reference("survival/" .. name).wald_tests) do
        local found = fit:test(own[2][test])
        assert.equal(expected.df, found.df)
        support.near({ expected.chi2, expected.p }, { found.chi2, found.p }, 1e-3)
      end
    end)
  end
end)

describe("margins", function()
  local d = trial()
  local spec = { incidence = "i.arm##c.z", latency = "i.arm z" }
  local fit = plateau.fit(d, spec)

  it("averages the predictions of every kind of model", function()
    for _, more in ipairs {
      {},
      { model = "lognormal" },
      { cure = "promotion" },
      { shape = "z" },
      { model = "cox", bootstrap = 0 },
    } do
      local model = plateau.fit(d, options.merge(spec, more))
      local found = model:margins(d, { by = "arm", time = 1, bootstrap = 20 }).rows
      local treated = mean(model:predict(d:replace("arm", "1"), { times = 1 }):column "survival_1")
      support.near({ treated, treated / found[1].estimate }, { found[2].estimate, found[3].ratio }, 1e-12)
      assert.is_true(found[2].se > 0.015 and found[2].se < 0.045)
    end
  end)

  it("integrates a step function exactly", function()
    local cox = plateau.fit(d, { model = "cox", cure = false })
    local area, from, hazard = 0, 0, 0
    for k, time in ipairs(cox.baseline.times) do
      area, from, hazard =
        area + (math.min(time, 2) - from) * math.exp(-hazard), math.min(time, 2), cox.baseline.hazard[k]
    end
    support.near(area, cox:margins(d, { quantity = "rmst", time = 2, bootstrap = 20 }).rows[1].estimate, 1e-10)
  end)

  it("gives the same on many rows, which it condenses", function()
    local wanted = { by = "arm", quantity = "rmst", time = { 1, 3 } }
    local few, many = fit:margins(d, wanted).table, fit:margins(d:expand "12", wanted).table
    support.near(few:column "estimate", many:column "estimate", 1e-4)
    support.near(few:column "se", many:column "se", 1e-4)
  end)

  it("weights the patients as the fit did", function()
    local weighted = d:generate("w", "1 + site"):stset { time = "t", event = "d", weight = "w" }
    local model = plateau.fit(weighted, spec)
    support.near(model.cure_fraction, model:margins(weighted).rows[1].estimate, 1e-12)
  end)

  it("sets values and forms groups", function()
    local found = fit:margins(d, { by = "arm", at = { z = { -1, 1 } }, over = "site" })
    local row = found.rows[#found.rows - 1]
    assert.same({ 18, "1", { site = "2", z = "1" } }, { found.table:nrow(), row.name, row.where })
    support.near(fit:predict(d:replace("arm", "1"):replace("z", "1")):column("cured")[1], row.estimate, 1e-12)
    assert.matches("site=2", plateau.graph(found, { kind = "difference" }))
  end)

  it("names a time beyond follow-up", function()
    assert.same({ "estimated", "extrapolated" }, fit:margins(d, { time = { 1, 99 } }).table:column "status")
    local cox = plateau.fit(d, { model = "cox", cure = false }):margins(d, { time = 99, bootstrap = 20 })
    assert.same({ "beyond follow-up" }, { cox.rows[1].status, cox.rows[1].estimate })
  end)

  it("gives no number for an empty cell or an omitted term", function()
    local holed = d:drop_if "arm == 1 & site == 2"
    local found = plateau.fit(holed, { incidence = "i.arm##i.site" }):margins(holed, { by = "arm" })
    assert.same({ "estimated", "empty cell", "empty cell" }, found.table:column "status")
    local twinned = d:generate("twin", "arm")
    local twins = plateau.fit(twinned, { incidence = "arm twin" }):margins(twinned, { by = "arm" })
    assert.equal("not estimable", twins.rows[3].status)
  end)

  it("compares a level that nobody starts with, and says that it is held", function()
    local cut = plateau.stsplit(d:generate("id", "_n"):stset { time = "t", event = "d", id = "id" }, { at = 0.5 })
    cut = cut:generate("late", ("%s > 0 & site == 1"):format(cut.outcome.entry))
    local found = plateau.fit(cut, { latency = "late" }):margins(cut, { by = "i.late", time = 1 })
    assert.same({ 500, { "0", "1", "1 - 0" } }, { found.n, found.table:column "name" })
    assert.matches("throughout", found.warnings[1])
  end)

  it("takes Student's law after a bootstrap of few clusters", function()
    local centres = d:generate("centre", "mod(_n, 8)")
    local cox = plateau.fit(centres, { latency = "arm", model = "cox", cure = false, cluster = "centre" })
    assert.equal(7, cox:margins(centres, { by = "arm", time = 1, bootstrap = 20 }).rows[3].df)
  end)

  it("says what is wrong with a request", function()
    for cause, given in pairs {
      ["no variable 'site'"] = { by = "site" },
      ["has 500 values"] = { by = "z" },
      ["no value '7'"] = { at = { arm = 7 } },
      ["takes no time"] = { quantity = "cured", time = 1 },
      ["competing events"] = { quantity = "incidence" },
    } do
      support.raises(function()
        fit:margins(d, given)
      end, cause)
    end
  end)
end)

describe("test, lincom, contrast and vce", function()
  local d = trial()
  local fit = plateau.fit(d, { incidence = "i.arm##i.site z", latency = "i.arm z", model = "lognormal" })
  local b, vce = fit:coef "incidence", fit:vce()
  local function variance(one, other)
    return vce:column("incidence:" .. one)[list.positions(vce:column "name")["incidence:" .. other]]
  end

  it("agree with the coefficients and with each other", function()
    local sum = fit:lincom "[incidence]arm=1 + arm=1#site=2"
    local A, B = "arm=1", "arm=1#site=2"
    support.near(b[A] + b[B], sum.estimate, 1e-12)
    support.near(variance(A, A) + 2 * variance(A, B) + variance(B, B), sum.se ^ 2, 1e-12)
    support.near(fit:se("incidence")._cons ^ 2, variance("_cons", "_cons"), 1e-12)
    support.near(sum.p, fit:test("[incidence]arm=1 = -arm=1#site=2").p, 1e-10)
    local within = fit:contrast(d, { by = "arm", over = "site" })
    support.near({ sum.ratio, sum.ratio_lower }, { within.rows[3].ratio, within.rows[3].ratio_lower }, 1e-10)
    support.near(fit:test("arm#site").chi2, within.interaction.incidence.chi2, 1e-9)
    assert.is_nil(within.interaction.latency.p)
  end)

  it("give a time ratio as the table does", function()
    local table, found = fit:estimates(), fit:lincom "(4*_b[latency:z] - latency:z) / 3"
    local row = #list.without(table:column "part", { "baseline" })
    support.near(
      { table:column("ratio")[row], table:column("ratio_upper")[row] },
      { found.ratio, found.ratio_upper },
      1e-10
    )
  end)

  it("count a repeated constraint once, and name one that is contradicted", function()
    assert.equal(2, fit:test("(z) ([incidence]z = [latency]z)").df)
    assert.matches("contradicted", fit:test({ "[latency]z = 0", "[latency]z = 1" }).warnings[1])
  end)

  it("refuse what is not linear, unknown or ambiguous", function()
    for source, cause in pairs {
      ["latency:z * latency:z"] = "sum of",
      zz = "no term 'zz'",
      z = "both parts",
      ["(site=1"] = "sum of",
    } do
      support.raises(function()
        fit:lincom(source)
      end, cause)
    end
  end)
end)

describe("subgroups", function()
  local d = trial()
  local fit = plateau.fit(d, { incidence = "arm", latency = "arm" })

  it("are the contrasts of the crossed model, with counts", function()
    local found = fit:subgroups(d, { treatment = "arm", by = "site z" })
    local crossed = plateau.fit(d, { incidence = "i.arm##i.site", latency = "i.arm##i.site" })
    local sites, halves = table.unpack(found.comparisons[1].blocks, 2)
    support.near(crossed:test("[latency]arm#site").p, sites.interaction.latency, 1e-8)
    support.near(math.exp(crossed:coef("incidence")["arm=1"]), sites.groups[1].effects.incidence.ratio, 1e-8)
    local treated = d:keep_if "arm == 1 & site == 0"
    assert.same({ events = treated:keep_if("d == 1").size, patients = treated.size }, sites.groups[1].treated)
    assert.equal(250, halves.groups[1].treated.patients + halves.groups[1].control.patients)
    assert.matches("Interaction p", plateau.graph(found))
  end)

  it("name a subgroup without events", function()
    local found = fit:subgroups(d:replace("d", "d * !(arm == 1 & site == 2)"), { treatment = "arm", by = "site" })
    assert.same({ status = "no events" }, found.comparisons[1].blocks[2].groups[3].effects.incidence)
    assert.matches("no ratio for site = 2", found.warnings[1])
  end)
end)
