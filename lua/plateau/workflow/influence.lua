-- plateau.influence: the patient who moves each coefficient most.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local examined = require "plateau.workflow.checks.examined"
local fitted = require "plateau.model.fitted"
local frame = require "plateau.data.frame"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local residuals = require "plateau.workflow.residuals"
local result = require "plateau.base.result"
local vector = require "plateau.data.vector"

---@class plateau.Influence
---@field table plateau.Frame `part`, `term`, `coefficient`, the `row`, the coefficient `without` it, `change` in SEs
---@field cure boolean
---@field labels? table<string, string>
local Influence = result.class "influence"

local influence = {}

---@type plateau.Option[]
influence.options = { examined.where }

---@param fit plateau.Fit
---@param d plateau.Frame
---@param given? table see `influence.options`
---@return plateau.Influence
function influence.run(fit, d, given)
  local own = examined.of(fit, d, options.check(influence.options, given, "influence").where, "influence")
  local records, errors_of = {}, {}
  for _, line in ipairs(inference.lines(fit)) do
    errors_of[line.part .. ":" .. line.term] = line.status == "estimated" and line.se or nil
  end
  for _, one in ipairs(residuals.dfbeta(own)) do
    local sizes, se = vector.of({ "abs", one.values }, own.seen.n), errors_of[one.part .. ":" .. one.term.name]
    local place = vector.first({ "equal", sizes, core.aggregate(sizes, nil, "max")[1] }, own.seen.n)
    local coefficient, added = fitted.slope(one.term), place and one.values[place]
    records[#records + 1] = se
      and added
      and {
        part = one.part,
        term = one.term.name,
        coefficient = coefficient,
        row = own.design.rows[place],
        without = coefficient - added,
        change = -added / se,
      }
  end
  if #records == 0 then
    errors.raise "influence: the model has no estimated coefficient"
  end
  local found = frame.from_records(list.words "part term coefficient row without change", records)
  return setmetatable({ table = found, cure = fit.cure, labels = fit.labels }, Influence)
end

return influence
