-- False alarms on the real cohorts with permuted outcomes.
local common = require "tests.bench.discovery.common"
local gmt = require "plateau.io.formats.gmt"
local plateau = require "plateau"

-- Every fifth pathway, since their eigenvalues are most of the time.
local sets = {}
for k, set in ipairs(gmt.read(common.REACTOME)) do
  sets[set.name] = k % 5 == 0 and set.genes or nil
end

common.alarm_header "Cohort"
for _, name in ipairs(common.COHORTS) do
  if common.wanted(name) then
    local d, genes = common.cohort(name)
    local settings = { candidates = genes, sets = name ~= "aml" and sets or nil, select = false, threads = 1 }
    local mean = common.repeated(200, function(seed)
      return common.alarms(plateau.discover(common.permuted(d, seed), settings))
    end)
    common.alarm_row(name, mean)
  end
end
