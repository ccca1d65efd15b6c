-- False alarms on simulated genes that are hard to test.
local common = require "tests.bench.discovery.common"
local designs = require "tests.bench.discovery.designs"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"

local GENES, sets = 300, {}
for s = 1, 60 do
  sets["set" .. s] = list.map(list.range(3 + s % 30), function(k)
    return "x" .. (5 * s + k) % GENES + 1
  end)
end

common.alarm_header "Genes without effect"
for _, design in ipairs(designs) do
  if common.wanted(design.name) then
    local mean = common.repeated(300, function(seed)
      local d, settings = design.draw(GENES, seed)
      return common.alarms(plateau.discover(d, options.merge(settings, { sets = sets, select = false })))
    end)
    common.alarm_row(design.name, mean)
  end
end
