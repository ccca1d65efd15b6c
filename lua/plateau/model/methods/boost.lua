-- Gradient boosting of both parts in turn.

local options = require "plateau.base.options"

---@type plateau.Method
return options.merge(require "plateau.model.methods.forest", { name = "boost", title = "boosted trees" })
