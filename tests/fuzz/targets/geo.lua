-- GEO series matrices and platforms.
local geo = require "tests.support.geo"
local plateau = require "plateau"

return {
  seeds = { geo.SERIES, geo.PLATFORM },
  run = function(_, path)
    tostring(plateau.read(path))
  end,
}
