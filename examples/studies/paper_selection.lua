-- Selection in the simulations of Fu et al. (2022): Figure 3 and its appendix, with plateau's default added.
--   plateau study examples/studies/paper_selection.lua --out selection

local appendix = { amplitude = { 1.4 } }

-- The paper's selection: its knockoffs, and the tuned coefficient's size less its knockoff's.
local function as_in_paper(spec)
  spec.fdr, spec.knockoffs, spec.statistic = 0.2, "shrinkage", "coefficient"
  return spec
end

return {
  title = "Fu et al. (2022): selection",
  replicates = 100,
  scenarios = {
    { name = "main", vary = { amplitude = { 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8 } } },
    { name = "25% cured", simulate = { intercept = 1.5 }, vary = appendix },
    { name = "generalized gamma", simulate = { distribution = "gengamma" }, vary = appendix },
    { name = "same signs", simulate = { same_signs = true }, vary = appendix },
  },
  methods = {
    { name = "MCM (GMIFS)", select = as_in_paper { method = "gmifs", criterion = "cure_c", cutoff = 5 } },
    { name = "MCM (EM)", select = as_in_paper { method = "em", criterion = "cure_c", cutoff = 5 } },
    { name = "SCinCRM", select = as_in_paper { model = "scincrm", criterion = "loglik" } },
    {
      name = "C-Mix",
      select = as_in_paper { model = "cmix", lambdas = 15, lambda_ratio = 0.012, criterion = "harrell_c" },
    },
    {
      name = "Non-cure Weibull",
      select = as_in_paper { cure = false, method = "gmifs", criterion = "harrell_c" },
    },
    {
      name = "Non-cure Cox",
      select = as_in_paper {
        cure = false,
        model = "cox",
        criterion = "harrell_c",
        folds = 10,
      },
    },
    { name = "plateau's default", select = { fdr = 0.2 } },
  },
}
