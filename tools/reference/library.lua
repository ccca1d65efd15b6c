-- The functions of the library: each call, its meaning, and the module and field that declare its options.
return {
  { "plateau.read(path, options)", "A frame from a file.", "io.read" },
  { "plateau.write(d, path, options)", "Writes a frame; so does `d:write`.", "io.write" },
  {
    "plateau.export(result, path, options)",
    "Writes a result, a frame or an array of them as tables.",
    "report.export",
  },
  { "plateau.frame(names, columns)", "A frame from an array of names and an array of arrays." },
  { "plateau.recipe(steps)", "A checked recipe: one table of steps, or an array of them in order.", "data.recipe" },
  { "plateau.km(d, options)", "Kaplan-Meier curves and the log-rank test.", "model.km" },
  { "plateau.curetest(d, options)", "Tests for cure, with `.verdict` and `.supported`.", "workflow.curetest" },
  { "plateau.fit(d, options)", "A model.", "model.fit" },
  { "plateau.load(path)", "A saved model." },
  { "plateau.lrtest(small, large)", "The likelihood-ratio test of two models: `.chi2`, `.df`, `.p`." },
  {
    "plateau.stepwise(d, options)",
    "A screening `s`, with `.incidence`, `.latency`, `.trace`, `.model`, `s:fit(d, more)` and `s:select(d, more)`.",
    "workflow.stepwise",
  },
  {
    "plateau.scan(d, options)",
    "One test a gene: `.any`, `.incidence` and `.latency` are arrays of names, and `.table` has every gene.",
    "workflow.scan",
  },
  {
    "plateau.discover(d, options)",
    "A discovery `r`, with `.global`, `.scan`, `.modules`, `.sets`, `.genes`, `.confounding` and `r:replicate(d2)`.",
    "workflow.discover",
  },
  {
    "plateau.select(d, options)",
    "A selection: `.incidence`, `.latency` and `.any` are arrays of names, and `.table` has every candidate.",
    "workflow.select",
  },
  { "plateau.calibrate(d, options)", "The FDR and power to expect of a selection.", "workflow.calibrate" },
  { "plateau.knockoffs(d, options)", "Knockoffs as `.frame`, with `.diagnostics`.", "model.knockoffs" },
  { "plateau.compare(d, options)", "Scores for each split in `.table`, and their `.summary`.", "workflow.compare" },
  {
    "plateau.validate(source, d, options)",
    "Validates a model, a selection, an array of genes, or several of these by name.",
    "workflow.validate",
  },
  { "plateau.analyze(data, options)", "The whole study on a frame or a file, with a report.", "workflow.analyze" },
  { "plateau.simulate(options)", "A frame with its outcome declared, and the truth.", "workflow.simulate" },
  { "plateau.study(definition, options)", "Runs a study file, or the table that one returns.", "workflow.study" },
  { "plateau.graph(result, options)", "A picture as text, or the name of the file written.", "report.graph" },
}
