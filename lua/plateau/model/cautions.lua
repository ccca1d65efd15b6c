-- What the user must be told about a point chosen from a path, whichever engine fitted it.

local core = require "plateau.core"
local designs = require "plateau.model.design"
local list = require "plateau.base.list"

local PARTS = require("plateau.model.spec").PARTS

local cautions = {}

local LEAST_CURE = 0.01
local MOST_NAMED = 8

---@param design plateau.Design
---@param estimate plateau.Estimate
---@return number
local function mean_cure(design, estimate)
  local coefficients = estimate.coefficients.incidence
  local numbers = list.keys(coefficients)
  local columns = list.map(numbers, function(number)
    return (select(2, designs.column(design, "incidence", number)))
  end)
  local means, sds = core.moments(columns, design.n)
  local slopes = list.map(numbers, function(number, j)
    return coefficients[number] / sds[j]
  end)
  local sum = 0
  for _, eta in ipairs(core.combine(columns, design.n, core.vector(slopes), means, estimate.intercept)) do
    sum = sum + 1 / (1 + math.exp(eta))
  end
  return sum / design.n
end

---@param design plateau.Design
---@param part plateau.Part
---@param numbers integer[]
---@return string
local function named(design, part, numbers)
  local names = list.map(table.move(numbers, 1, MOST_NAMED, 1, {}), function(number)
    return (designs.column(design, part, number)).name
  end)
  return table.concat(names, ", ") .. (#numbers > MOST_NAMED and (" and %d more"):format(#numbers - MOST_NAMED) or "")
end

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
  local at_boundary = spec.cure and mean_cure(design, estimate) < LEAST_CURE
  if at_boundary then
    found[1] = "The cure fraction has drifted to its boundary of zero, so the incidence estimates mean nothing. "
      .. "Run curetest, and compare with cure = false."
  end
  for _, part in ipairs(PARTS) do
    local loose = list.filter(list.keys(estimate.unidentified and estimate.unidentified[part] or {}), function(number)
      return not is_already_named(design, part, number)
    end)
    if #loose > 0 and not (at_boundary and part == "incidence") then
      found[#found + 1] = ("The data do not identify %s in %s: "):format(named(design, part, loose), part)
        .. "the terms are collinear, or they separate the outcomes. Drop terms or merge levels."
    end
  end
  return found
end

return cautions
