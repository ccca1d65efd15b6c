-- The dense model: every gene has a small effect, on a scale that the evidence sets.

local linear = require "plateau.model.learn.linear"

---@type plateau.Method
return {
  title = "ridge",
  penalized = true,
  options = linear.options,
  fits = function(family)
    return family.takes_candidates and not family.preset
  end,
  estimate = linear.estimate,
  stored = linear.stored,
  report = "fit_learned",
}
