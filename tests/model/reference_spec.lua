-- Parametric models on every kind of outcome, against flexsurvcure and survreg.
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support"

local it_shared = support.needs_shared(it, pending)

local CASES = {
  ["01_interactions"] = { incidence = "ib(Obs).rx##(sex c.age) node4", latency = "sex##c.age node4" },
  ["02_delayed_entry"] = {},
  ["03a_weights"] = {},
  ["03b_cluster"] = {},
  ["03c_weights_cluster"] = {},
  ["03d_weights_cluster_nocure"] = { cure = false },
  ["04a_interval"] = {},
  ["04b_interval_mixed"] = {},
  ["05a_relative_survival"] = {},
  ["05b_relative_survival_period"] = {},
  ["06a_promotion_time"] = { cure = "promotion" },
  ["06b_promotion_time_latency"] = { cure = "promotion" },
  ["06c_nonmixture_logit"] = { cure = "nonmixture" },
  ["07_spline_latency"] = { model = "spline" },
  ["08a_gompertz"] = { model = "gompertz" },
  ["08b_generalized_f"] = { model = "genf" },
  ["09_spline_covariate"] = { incidence = "ib(Obs).rx rcs(age, 38 56 66 77)", latency = "node4 rcs(age, 38 56 66 77)" },
}

local function fitted(case, spec)
  local columns = case.columns
  local function spelled(names)
    return names
      and names[1]
      and list.map(names, function(name)
        local levels = case.factor_levels and case.factor_levels[name]
        return levels and ("ib(%s).%s"):format(levels[1], name) or name
      end)
  end
  local declared = options.merge(columns, { background = columns.background_hazard })
  declared.cluster, declared.background_hazard = nil, nil
  local d = plateau.read(support.shared("reference/survival/" .. case.data)):stset(declared)
  local terms = { incidence = spelled(case.incidence_terms), latency = spelled(case.latency_terms) }
  return plateau.fit(d, options.merge(terms, spec, { cluster = columns.cluster, knots = case.knots_in_time }))
end

describe("the reference case", function()
  for _, name in ipairs(list.keys(CASES)) do
    it_shared(name, function()
      local case = support.reference("survival/" .. name)
      local fit = fitted(case, CASES[name])
      assert.same({ case.n, case.events }, { fit.n, fit.events })
      support.near(case.loglik, fit.loglik, 1e-6)

      local robust = case.robust or case
      local errors = robust.se_by_cluster or robust.se_by_row or case.se
      local table = fit:estimates()
      local compared = 0
      for row, term in ipairs(table:column "term") do
        local part = table:column("part")[row]
        if table:column("status")[row] ~= "base" then
          local se = errors[part][term]
          support.near(case.coef[part][term], table:column("coefficient")[row], 1e-4 * case.se[part][term], term)
          support.near(se, table:column("se")[row], 1e-3 * se, term .. "'s error")
          compared = compared + 1
        end
      end
      assert.equal(case.parameters or fit.parameters, compared)

      for _, expected in ipairs(case.predictions or {}) do
        local names = list.keys(expected.row)
        local patient = plateau.frame(
          names,
          list.map(names, function(variable)
            return { expected.row[variable] }
          end)
        )
        local found = fit:predict(patient, { times = case.times, hazard = true })
        support.near(expected.cured, found:column("cured")[1], 1e-5)
        for k, time in ipairs(case.times) do
          support.near(expected.survival[k], found:column(("survival_%g"):format(time))[1], 1e-5)
          support.near(expected.hazard[k], found:column(("hazard_%g"):format(time))[1], 1e-5)
        end
      end
    end)
  end
end)
