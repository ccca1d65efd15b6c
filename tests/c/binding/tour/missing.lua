local core = require "plateau.core"

core.count_missing({ core.vector { 1, 0 / 0 } }, 2)
