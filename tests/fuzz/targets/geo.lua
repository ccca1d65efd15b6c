-- GEO series matrices, DataSets and platforms.
local geo = require "tests.support.geo"
local plateau = require "plateau"

return {
  seeds = { geo.SERIES, geo.PLATFORM, geo.DATASET },
  run = function(_, path)
    tostring(plateau.read(path))
  end,
}
