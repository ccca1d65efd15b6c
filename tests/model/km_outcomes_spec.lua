local cohorts = require "support.cohorts"
local core = require "plateau.core"
local list = require "plateau.base.list"
local load_case = require "support.cases"
local plateau = require "plateau"
local support = require "support"

local near, it_shared = support.near, support.needs_shared(it, pending)

local function rows_of(frame, name, wanted)
  local labels = frame:column(name)
  return frame:take(list.filter(list.range(frame:nrow()), function(row)
    return labels[row] == wanted
  end))
end

local function declare(columns, declared)
  local names = list.keys(columns)
  return plateau
    .frame(
      names,
      list.map(names, function(name)
        return columns[name]
      end)
    )
    :stset(declared)
end

describe("km with other outcomes", function()
  for _, name in ipairs { "12a_km_late_entry", "12b_km_rmst" } do
    it_shared("matches " .. name, function()
      local case, d = load_case(name)
      local km = plateau.km(d, { by = case.columns.by, times = case.times, rmst = case.rmst_horizon })
      for g, group in ipairs(km.groups) do
        local expected, found = case.groups[group.label], rows_of(km.table, "group", group.label)
        for _, field in ipairs { "at_risk", "survival", "se", "lower", "upper" } do
          near(expected[field], found:column(field), 1e-9)
        end
        near(expected.nelson_aalen, found:column "hazard", 1e-9)
        for _, field in ipairs { "median", "median_lower", "median_upper" } do
          near(expected[field] or -1, group.curve[field] or -1, 1e-9)
        end
        near({ expected.rmst, expected.rmst_se }, {
          km.rmst.table:column("estimate")[g],
          km.rmst.table:column("se")[g],
        }, 1e-7)
        near(case.logrank.expected[group.label], km.logrank.expected[g], 1e-7)
      end
      near(case.logrank.chi2, km.logrank.chi2, 1e-8)
      local difference = case.rmst_difference.from1980
      if difference then
        near(difference.p, rows_of(km.rmst.table, "name", "from1980 - before1980"):column("p")[1], 1e-12)
      end
    end)
  end

  it_shared("matches cumulative incidences and Gray's test", function()
    local case, d =
      load_case("13_competing_risks", { time = "months", event = "cause", event_values = 1, competing_values = 2 })
    local km = plateau.km(d, { by = "sex", times = case.times })
    for cause = 1, 2 do
      for sex, expected in pairs(case.aalen_johansen) do
        local found = rows_of(rows_of(km.incidence, "cause", tostring(cause)), "group", sex)
        near(expected["cause" .. cause].incidence, found:column "incidence", 1e-9)
        near(expected["cause" .. cause].se_survfit, found:column "se", 1e-9)
      end
      near(case.gray["cause" .. cause].chi2, km.gray[cause].chi2, 1e-8)
    end
    assert.matches("Gray's chi2(1) = 11.65", tostring(km), 1, true)
  end)

  it_shared("counts events at time 0, and ties times that differ by rounding", function()
    local seer = plateau.read(support.shared "inputs/seer.csv", { missing = "Unknown" }):stset {
      time = "Survival months",
      event = "SEER cause-specific death classification",
      event_values = "Dead (attributable to this cancer dx)",
      censored_values = "Alive or dead of other cause",
    }
    local km = plateau.km(seer, { times = { 0, 12 }, rmst = 12 })
    near({ 0.8, 0.5 }, km.table:column "survival", 1e-12)
    near(0.8 * 3 + 0.7 * 4 + 0.6 * 5, km.rmst.table:column("estimate")[1], 1e-12)
    local ties = plateau.read(support.shared "inputs/near_ties.csv"):generate("t", "exit - entry")
    near(0.0532, plateau.km(ties:stset { time = "t", event = "event" }, { by = "arm" }).logrank.p, 5e-5)
  end)

  it("gives weighted curves the error that comes from moving each weight", function()
    local columns = cohorts.draw { n = 40 }
    columns.w = core.array(core.uniform(40, 2))
    columns.from = list.map(columns.t, function(time, i)
      return i % 3 == 0 and time / 2 or 0
    end)
    local function estimates()
      local d = declare(columns, { time = "t", event = "d", weight = "w", entry = "from" })
      local km = plateau.km(d, { times = 1, rmst = 2 })
      return { km.table:column("survival")[1], km.rmst.table:column("estimate")[1] }, {
        km.table:column("se")[1] ^ 2,
        km.rmst.table:column("se")[1] ^ 2,
      }
    end
    local values, variances = estimates()
    local summed = { 0, 0 }
    for i, weight in ipairs(columns.w) do
      columns.w[i] = weight * (1 + 1e-6)
      for k, moved in ipairs((estimates())) do
        summed[k] = summed[k] + ((moved - values[k]) * 1e6) ^ 2
      end
      columns.w[i] = weight
    end
    near(summed, variances, 1e-6)
  end)

  it("does not take weights for counts in the log-rank test", function()
    local columns = cohorts.draw {}
    local function chi2(weight)
      local d = cohorts.of(columns):generate("w", weight):generate("arm", "z > 0")
      return plateau.km(d:stset { time = "t", event = "d", weight = "w" }, { by = "arm" }).logrank.chi2
    end
    near(chi2 "exp(x / 3)", chi2 "1000 * exp(x / 3)", 1e-8)
  end)

  it("adds up strata, and tests a trend", function()
    local one = { t = { 1, 2, 3, 4, 1, 2, 3, 4 }, d = { 1, 1, 0, 0, 1, 1, 0, 0 }, arm = { 0, 0, 5, 5, 0, 0, 5, 5 } }
    one.site = { 1, 1, 1, 1, 2, 2, 2, 2 }
    local test = plateau.km(cohorts.of(one), { by = "arm", strata = "site", trend = true }).logrank
    -- Each stratum has 2 observed against 1/2 + 1/3 expected, with variance 1/4 + 2/9.
    near({ 2 * (7 / 6) ^ 2 / (17 / 36), test.chi2 }, { test.chi2, test.trend.chi2 }, 1e-12)
  end)

  it("finds Turnbull's estimate, which is Kaplan and Meier's when intervals do not overlap", function()
    -- The likelihood p (p + q)^2 q^2 of the masses on (1, 2] and (3, 4] is highest at p = 1/3.
    local d = declare({ l = { 0, 1, 1, 3, 3 }, r = { 2, 4, 4, 5, 4 } }, { left = "l", right = "r" })
    near({ 1, 2 / 3, 0 }, plateau.km(d, { times = { 1, 2.5, 4 } }).table:column "survival", 1e-7)
    local exact = cohorts.of(cohorts.draw {}):generate("arm", "z > 0")
    local narrow = exact:generate("l", "cond(d, t * (1 - 1e-7), t)"):generate("r", "cond(d, t, .)")
    local settings = { by = "arm", times = { 0.5, 1, 2 } }
    local expected, found = plateau.km(exact, settings), plateau.km(narrow:stset { left = "l", right = "r" }, settings)
    near(expected.table:column "survival", found.table:column "survival", 1e-6)
    near(expected.logrank.expected, found.logrank.expected, 1e-4)
    assert.matches("Turnbull", tostring(found), 1, true)
  end)

  it("warns when the first to enter drag the curve down", function()
    local columns = cohorts.draw {}
    columns.from = list.map(columns.t, function(time)
      return math.min(time / 2, 0.01)
    end)
    columns.from[1], columns.t[1], columns.d[1] = 0, 1e-9, 1
    local km = plateau.km(declare(columns, { time = "t", event = "d", entry = "from" }))
    assert.equal("km.thin_start", km.warning_records[1].code)
  end)

  it("refuses a restricted mean beyond follow-up", function()
    support.raises(function()
      plateau.km(cohorts.of { t = { 1, 2 }, d = { 1, 0 } }, { rmst = 3 })
    end, "followed only to 2")
  end)
end)
