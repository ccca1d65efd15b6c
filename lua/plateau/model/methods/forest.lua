-- A random forest for each part.

local list = require "plateau.base.list"
local ridge = require "plateau.model.methods.ridge"
local trees = require "plateau.model.learn.trees"

---@type plateau.Method
return {
  name = "forest",
  title = "a random forest",
  penalized = true,
  options = trees.options,
  fits = ridge.fits,
  any_cure = true,
  -- A tree's draws and leaves count rows, which must then be patients.
  honours = function(family)
    return list.without(ridge.honours(family), { "subject" })
  end,
  estimate = trees.estimate,
  predictors = trees.predictors,
  importance = trees.importance,
  stored = trees.stored,
  report = "trees",
}
