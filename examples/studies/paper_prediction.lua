-- Prediction and estimation in the simulations of Fu et al. (2022): Figures 1 and 2, and their appendix.
--   plateau study examples/studies/paper_prediction.lua --out prediction
-- Each method has the paper's tuning criterion. The defaults of simulate are the paper's design.

local appendix = { amplitude = { 1.4 } }

return {
  title = "Fu et al. (2022): prediction and estimation",
  replicates = 100,
  scenarios = {
    { name = "main", vary = { amplitude = { 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8 } } },
    { name = "25% cured", simulate = { intercept = 1.5 }, vary = appendix },
    { name = "generalized gamma", simulate = { distribution = "gengamma" }, vary = appendix },
    { name = "same signs", simulate = { same_signs = true }, vary = appendix },
  },
  methods = {
    { name = "MCM (GMIFS)", fit = { method = "gmifs", criterion = "cure_c", cutoff = 5 } },
    { name = "MCM (EM)", fit = { method = "em", criterion = "cure_c", cutoff = 5 } },
    { name = "SCinCRM", fit = { model = "scincrm", cutoff = 5 } },
    { name = "C-Mix", fit = { model = "cmix", lambdas = 15, lambda_ratio = 0.012, cutoff = 5 } },
    { name = "Non-cure Weibull", fit = { cure = false, method = "gmifs", criterion = "harrell_c" } },
    {
      name = "Non-cure Cox",
      fit = { cure = false, model = "cox", criterion = "harrell_c", folds = 10 },
    },
  },
}
