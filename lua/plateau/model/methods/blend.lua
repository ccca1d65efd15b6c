-- The dense model and a sparse one, each weighted by how well it predicts patients that it has not seen.

local options = require "plateau.base.options"

---@type plateau.Method
return options.merge(
  require "plateau.model.methods.ridge",
  { name = "blend", title = "a blend of dense and sparse models" }
)
