local core = require "plateau.core"

local x, weight = core.vector { 1, 0, -1, 1, 0, 2 }, core.vector { 1, 2, 1, 0, 1, 1 }
core.regress_covariate(core.vector { 1, 0, 0, 1, 1, 0 }, { x }, weight, true)
