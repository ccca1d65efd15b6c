-- What the user must be told about a point chosen from a path, whichever engine fitted it.

local designs = require "plateau.model.design"
local list = require "plateau.base.list"
local warnings = require "plateau.base.warnings"

local PARTS = require "plateau.model.parts"

local cautions = {}

---A model that cures fewer has no cure fraction to speak of.
cautions.LEAST_CURE = 0.01

---The design has its own warnings about forced-in terms.
---@param design plateau.Design
---@param part plateau.Part
---@param number integer
---@return boolean
local function is_already_named(design, part, number)
  local name = designs.column(design, part, number).name
  return #list.filter(design.warning_records, function(warning)
    return warning.code == "fit.not_identified" and warning.part == part and list.positions(warning.names)[name]
  end) > 0
end

---@param design plateau.Design
---@param spec plateau.Spec
---@param estimate plateau.Estimate
---@return plateau.Warning[]
function cautions.about(design, spec, estimate)
  local found = {}
  local at_boundary = spec.cure and designs.mean_cure(design, estimate) < cautions.LEAST_CURE
  if at_boundary then
    found[1] = warnings.new "fit.drifted"
  end
  for _, part in ipairs(PARTS) do
    local loose = list.filter(list.keys(estimate.unidentified and estimate.unidentified[part] or {}), function(number)
      return not is_already_named(design, part, number)
    end)
    if #loose > 0 and not (at_boundary and part == "incidence") then
      local names = list.map(loose, function(number)
        return (designs.column(design, part, number)).name
      end)
      found[#found + 1] = warnings.new("fit.not_identified", { names = names, part = part, penalized = true })
    end
  end
  return found
end

return cautions
