-- The fields and methods of a model: each call, its meaning, and the module and field that declare its options.
return {
  { "fit.n", "The rows used. Other fields are `events`, `loglik`, `cure_fraction`, `shape`, `rate` and `tuning`." },
  {
    "fit:coef(part, options)",
    'The non-zero coefficients of `"incidence"` or `"latency"` by name; the intercept is `_cons`.',
    "model.fitted",
    "coef_options",
  },
  { "fit:se(part, options)", "Their standard errors, if unpenalized.", "model.fitted", "coef_options" },
  { "fit:path(part, options)", "A frame of the coefficients along the path.", "model.fit", "path_options" },
  { "fit:predict(d, options)", "A frame with one row for each row of `d`.", "model.predict" },
  { "fit:score(d, options)", "`cure_c`, `harrell_c` and `auc`.", "model.evaluation.score" },
  {
    "fit:margins(d, options)",
    "Standardized means, their differences and ratios, in `.table`.",
    "model.effects.margins",
  },
  { "fit:contrast(d, options)", "A variable's ratios against its base, and joint tests.", "model.effects.contrast" },
  { "fit:test(hypothesis)", "Wald's test of terms or equations: `.chi2`, `.df`, `.p`." },
  { "fit:lincom(expression, options)", "A sum of coefficients.", "model.effects.wald", "lincom_options" },
  { "fit:vce(options)", "The coefficients' covariance matrix, as a frame.", "model.effects.wald", "vce_options" },
  { "fit:subgroups(d, options)", "A treatment's ratios in subgroups, in `.table`.", "workflow.subgroups" },
  { "fit:save(path, options)", "Writes JSON that holds no patient's record.", "model.store" },
}
