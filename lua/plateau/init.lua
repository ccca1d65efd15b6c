-- The public interface.

---Where each function lives. Modules load on first use, so a script pays only for what it calls.
local FUNCTIONS = {
  frame = { "data.frame", "new" },
  recipe = { "data.recipe", "new" },
  read = { "io.read", "read" },
  write = { "io.write", "write" },
  load = { "model.store", "load" },
  fit = { "model.fit", "run" },
  impute = { "model.impute", "run" },
  families = { "workflow.families", "run" },
  knockoffs = { "model.knockoffs", "run" },
  scan = { "workflow.scan", "run" },
  discover = { "workflow.discover", "run" },
  select = { "workflow.select", "run" },
  calibrate = { "workflow.calibrate", "run" },
  km = { "model.km", "run" },
  stsplit = { "data.verbs.episodes", "split" },
  landmark = { "data.verbs.episodes", "landmark" },
  lifetable = { "model.population", "attach" },
  life_lost = { "model.population", "life_lost" },
  curetest = { "workflow.curetest", "run" },
  phtest = { "workflow.phtest", "run" },
  residuals = { "workflow.residuals", "run" },
  gof = { "workflow.gof", "run" },
  influence = { "workflow.influence", "run" },
  power = { "workflow.power", "run" },
  lrtest = { "workflow.lrtest", "run" },
  stepwise = { "workflow.stepwise", "run" },
  compare = { "workflow.compare", "run" },
  validate = { "workflow.validate", "run" },
  analyze = { "workflow.analyze", "run" },
  simulate = { "workflow.simulate", "run" },
  study = { "workflow.study", "run" },
  graph = { "report.graph", "run" },
  export = { "report.export", "run" },
}

---Frames lie below the file layer, so they get this method here.
require("plateau.base.result").delegate(require("plateau.data.frame").Frame, "io", { write = { "write", "write" } })

return setmetatable({ version = require "plateau.base.version" }, {
  __index = function(_, name)
    local home = FUNCTIONS[name]
    return home and require("plateau." .. home[1])[home[2]]
  end,
})
