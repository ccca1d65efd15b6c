-- What the user must be told about a point chosen from a path, whichever engine fitted it.

local designs = require "plateau.model.design"
local list = require "plateau.base.list"
local text = require "plateau.base.text"

local PARTS = require("plateau.model.spec").PARTS

local cautions = {}

---A model that cures fewer has no cure fraction to speak of.
cautions.LEAST_CURE = 0.01

local MOST_NAMED = 8

---The design has its own warnings about forced-in terms.
---@param design plateau.Design
---@param part plateau.Part
---@param number integer
---@return boolean
local function is_already_named(design, part, number)
  local name = designs.column(design, part, number).name
  return #list.filter(design.warnings or {}, function(warning)
    local names = warning:match("do not identify (.-) in " .. part)
    return names and (", " .. names .. ","):find(", " .. name .. ",", 1, true)
  end) > 0
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param estimate plateau.Estimate
---@return string[]
function cautions.about(design, spec, estimate)
  local found = {}
  local at_boundary = spec.cure and designs.mean_cure(design, estimate) < cautions.LEAST_CURE
  if at_boundary then
    found[1] = "The cure fraction has drifted to its boundary of zero, so the incidence estimates mean nothing. "
      .. "Run curetest, and compare with the model without cure."
  end
  for _, part in ipairs(PARTS) do
    local loose = list.filter(list.keys(estimate.unidentified and estimate.unidentified[part] or {}), function(number)
      return not is_already_named(design, part, number)
    end)
    if #loose > 0 and not (at_boundary and part == "incidence") then
      local names = list.map(loose, function(number)
        return (designs.column(design, part, number)).name
      end)
      found[#found + 1] = ("The data do not identify %s in %s: "):format(text.some(names, MOST_NAMED), part)
        .. "the terms are collinear, or they separate the outcomes. Drop terms or merge levels."
    end
  end
  return found
end

return cautions
