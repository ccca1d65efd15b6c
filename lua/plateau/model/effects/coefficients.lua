-- A model's coefficients on their variables' own scales, as values that can be combined and tested.

local covariance = require "plateau.model.covariance"
local estimates = require "plateau.model.effects.estimates"
local families = require "plateau.model.families"
local fitted = require "plateau.model.fitted"
local inference = require "plateau.model.inference"
local list = require "plateau.base.list"
local terms = require "plateau.data.terms"

---@class plateau.Coefficient: plateau.Value
---@field part string
---@field name string
---@field term? plateau.FittedTerm none for a base level, the intercept or the baseline
---@field is_base boolean

local coefficients = {}

---@param model plateau.Fit
---@param owner string
---@return plateau.Coefficient[]
function coefficients.of(model, owner)
  local known = fitted.inference(model, owner)
  return list.map(inference.lines(model), function(line)
    local own = model.terms[line.part] or {}
    local term = own[list.positions(list.pluck(own, "name"))[line.term]]
    -- Coefficients that run off together have no values of their own, but their difference may have one.
    local has_value = line.status == "estimated"
      or line.status == "base"
      or term and line.gradient and not terms.open_cells(own)[line.term]
    return {
      part = line.part,
      name = line.term,
      term = term,
      is_base = line.status == "base",
      value = line.coefficient or term and fitted.slope(term) or 0,
      gradient = line.gradient or {},
      known = known,
      open = not has_value and line.status or nil,
    }
  end)
end

---What a part's ratio is of, as `inference.ratio_kind` says; but without cure a hazard is everyone's.
---@param model plateau.Fit
---@param part plateau.Part
---@return string
function coefficients.ratio_kind(model, part)
  local kind = inference.ratio_kind(model, part)
  return families.of(model).subdistribution and "subhazard" or kind == "hazard" and not model.cure and "overall" or kind
end

---The logarithm of the odds, hazard or time ratio that a difference in a part's predictor stands for.
---@param model plateau.Fit
---@param part plateau.Part
---@param difference plateau.Value
---@return plateau.Value
function coefficients.log_ratio(model, part, difference)
  if inference.ratio_kind(model, part) ~= "time" then
    return difference
  end
  local scaled = estimates.sum({ difference }, { -1 / model.shape })
  local shape = covariance.position(model.inference, { name = "log_shape" }) -- none if it was held at a limit
  if shape then
    scaled.gradient[shape] = (scaled.gradient[shape] or 0) - scaled.value
  end
  return scaled
end

return coefficients
