-- The promotion-time simulation of Fu et al. (2022), in which no mixture cure model is true.
--   plateau study examples/studies/paper_promotion.lua --out promotion

return {
  title = "Fu et al. (2022): promotion time",
  replicates = 100,
  simulate = { distribution = "promotion" },
  methods = {
    { name = "MCM (GMIFS)", fit = { method = "gmifs", criterion = "cure_c", cutoff = 5 } },
    { name = "Non-cure Weibull", fit = { cure = false, method = "gmifs", criterion = "harrell_c" } },
    -- What the authors' published script fits, since it ends the final path after two steps.
    { name = "Non-cure Weibull, 2 steps", fit = { cure = false, method = "gmifs", steps = 2 } },
  },
}
