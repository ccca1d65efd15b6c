-- How many patients does a study need? Power against sample size, when 30% are cured and follow-up is 2 to 8 years.
--   plateau study examples/studies/planning.lua --out planning

local plateau = require "plateau"

local ODDS_RATIO_PER_SD = 1.65

-- Simulated covariates have a standard deviation of 0.5.
local amplitude = math.log(ODDS_RATIO_PER_SD) / 0.5

local function wald_test(trial)
  local fit = plateau.fit(trial.data, { incidence = "x1", latency = "x1" })
  local z = fit:coef("incidence").x1 / fit:se("incidence").x1
  return { power = math.abs(z) > 1.96 }
end

return {
  title = "Power against sample size",
  simulate = { cure = 0.3, amplitude = amplitude, rate = 0.8, least_follow_up = 2, follow_up = 8, forced = 0 },
  test = 0,
  scenarios = {
    {
      name = "one marker",
      simulate = { p = 1, signals = { incidence = 1 } },
      vary = { n = { 100, 150, 200, 250, 300, 400 } },
      methods = { "Wald test at 5%" },
      replicates = 1000,
    },
    {
      name = "10 signals in 500 genes",
      simulate = { p = 500, signals = 10 },
      vary = { n = { 200, 400, 600, 800 } },
      methods = { "select at FDR 0.2" },
      replicates = 50,
    },
  },
  methods = {
    { name = "Wald test at 5%", run = wald_test },
    { name = "select at FDR 0.2", select = { fdr = 0.2 } },
  },
}
