-- Generalized monotone incremental forward stagewise, the method of Fu et al. (2022).

local list = require "plateau.base.list"
local tuning_options = require "plateau.model.tuning.options"

local MOST_STEPS = 1000000

---@type plateau.Method
return {
  name = "gmifs",
  title = "GMIFS",
  penalized = true,
  options = list.concat({
    {
      name = "steps",
      type = "integer",
      min = 0,
      max = MOST_STEPS,
      help = "Take this many GMIFS steps, without tuning.",
    },
    {
      name = "max_steps",
      type = "integer",
      min = 1,
      max = MOST_STEPS,
      default = 10000,
      help = "The length of the GMIFS path that tuning searches.",
    },
  }, tuning_options),
  fits = function(family)
    return not family.step_baseline and not family.preset
  end,
  any_cure = true,
  honours = require("plateau.model.methods.mle").honours,
  complete = tuning_options.complete,
  engine = require "plateau.model.engines.gmifs",
}
