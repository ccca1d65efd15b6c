-- The options that fit an unpenalized model again, to other rows or with more terms.

local list = require "plateau.base.list"

local KEPT =
  list.words "incidence latency shape model cure knots firth robust cluster strata ties bootstrap seed threads"

---@param model plateau.Fit
---@return table
return function(model)
  local given = {}
  for _, name in ipairs(KEPT) do
    given[name] = model.spec[name]
  end
  return given
end
