-- Penalized likelihood. It stops where EM would, and keeps that name.

local list = require "plateau.base.list"
local penalties = require "plateau.model.tuning.penalties"
local tuning_options = require "plateau.model.tuning.options"

local TITLES = { mcp = "MCP", scad = "SCAD" }

---@type plateau.Method
return {
  name = "em",
  title = function(fit)
    return ("the %s penalty"):format(TITLES[fit.spec.penalty] or fit.spec.penalty)
  end,
  penalized = true,
  options = list.concat(penalties.options, tuning_options),
  fits = function(family, spec)
    return not family.subdistribution and (type(spec.cure) ~= "string" or not (family.step_baseline or family.preset))
  end,
  any_cure = true,
  honours = function(family)
    local unpenalized = require(family.step_baseline and "plateau.model.methods.profile" or "plateau.model.methods.mle")
    return unpenalized.honours
  end,
  complete = function(spec, given, owner)
    tuning_options.complete(spec, given, owner)
    penalties.complete(spec, given, owner)
  end,
  engine = require "plateau.model.engines.penalized",
}
