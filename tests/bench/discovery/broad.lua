-- The wrong part, on real genes. The leading component of breast_hatzis acts on one part alone, under that cohort's
-- censoring, so a list for the other part is false whenever it is not empty.
local common = require "tests.bench.discovery.common"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"

local d, genes = common.cohort "breast_hatzis"
local columns = d:vectors(d:keep(genes):names())
local scored <close> = core.score_genes(columns, {}, d.size, {})
local signal = core.array(core.leading_components(scored, 1)[1])
local follow_up = d:keep_if("event == 0"):column "time"

-- A quarter are not cured, and `median` is their median time.
local function cohort(seed, incidence, latency, median)
  local uniform, event = core.uniform(3 * d.size, seed), {}
  local time = list.map(signal, function(x, i)
    local susceptible = uniform[3 * i] < 1 / (1 + math.exp(1.1 - incidence * x))
    local failure = median * (-math.log(uniform[3 * i - 1], 2) / math.exp(latency * x)) ^ (1 / 1.6)
    local last = follow_up[math.ceil(uniform[3 * i - 2] * #follow_up)]
    event[i] = susceptible and failure < last and 1 or 0
    return event[i] == 1 and failure or last
  end)
  return common.with(d, { "time", "event" }, { time, event })
end

common.header(
  "Acts on",
  "Median time",
  "Parts given",
  "Genes, right part",
  "Wrong list not empty",
  "If parts are given"
)
for _, cell in ipairs {
  { "incidence", 0.8, 0, 1.5 },
  { "incidence", 0.8, 0, 2.5 },
  { "latency", 0, 0.8, 1.5 },
  { "latency", 0, 0.8, 2.5 },
} do
  local mean = common.repeated(150, function(seed)
    local found = plateau.scan(cohort(seed, table.unpack(cell, 2)), { candidates = genes, threads = 1 })
    local wrong, given = #found[cell[1] == "latency" and "incidence" or "latency"] > 0, found.parts.supported
    local measured = { given = given, right = #found[cell[1]], wrong = wrong }
    measured.wrong_if_given = given and (wrong and 1 or 0) or nil
    return measured
  end)
  common.row(cell[1], cell[4], mean "given", mean "right", mean("wrong", true), mean("wrong_if_given", true))
end
