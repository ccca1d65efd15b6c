-- The dense model: every gene has a small effect, on a scale that the evidence sets.

local linear = require "plateau.model.learn.linear"
local penalized = require "plateau.model.methods.em"

---@type plateau.Method
return {
  name = "ridge",
  title = "ridge",
  penalized = true,
  options = linear.options,
  fits = function(family, spec)
    return not family.preset and penalized.fits(family, spec)
  end,
  any_cure = true,
  honours = penalized.honours,
  estimate = linear.estimate,
  stored = linear.stored,
  report = "learned",
}
