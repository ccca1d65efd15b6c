-- Maximum likelihood for a parametric model.

---@type plateau.Method
return {
  name = "mle",
  title = "maximum likelihood",
  options = {},
  fits = function(family)
    return family.law
  end,
  estimate = require("plateau.model.mle").estimate,
}
